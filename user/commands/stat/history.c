// SPDX-License-Identifier: MIT
#include "commands/stat/history.h"

#include <string.h>
#include <sys/param.h>

#include "commands/options/conflict.h"
#include "commands/options/same_file.h"

/* A few for each of a page's columns, so that it can show which was the busiest. */
#define PAGE_INTERVALS 2400

static bool is_dash(const char *path)
{
	return path && !strcmp(path, "-");
}

static const char *file_to_read(const char *path)
{
	return is_dash(path) ? "/dev/stdin" : path;
}

static int refuse_conflicts(const struct stat_settings *settings, struct error *error)
{
	const struct counting_options *counting = &settings->counting;
	const struct session_options *session = &counting->session;
	const char *record = counting->recording.path, *replay = counting->replaying.path;
	const char *baseline = settings->baseline.recording.path, *output = settings->output.path;
	const struct conflict conflicts[] = {
		{ replay && session->command, "--replay takes the place of a COMMAND",
		  "leave the COMMAND out. For several files, name their folder, or pipe them into --replay -" },
		{ replay && (settings->repeat != 1 || settings->warmup),
		  "--replay excludes -r and --warmup",
		  "a recording that was made with -r has its runs" },
		{ replay && (settings->perf.is_null_run || session->pre || session->post ||
			     session->syncs),
		  "--replay excludes -n, --pre, --post and --sync", "give them when recording" },
		{ replay && (session->delay_ns || session->start_paused || session->control),
		  "--replay excludes -D and --control", "choose the time with --from and --to" },
		{ replay && (settings->no_merge || counting->request.core_types.only),
		  "--replay excludes --no-merge and --cputype, since a recorded sum cannot be split",
		  "give them when recording, or use -A" },
		{ recording_uses_stdout(&counting->recording) &&
			  (names_stdout(output) || settings->output.fd == 1),
		  "the recording and the report cannot both go to standard output",
		  "name a file for one of them" },
		{ is_dash(replay) && is_dash(baseline),
		  "--replay and --baseline cannot both read standard input",
		  "name a file for one of them" },
		{ is_same_file(output, record) || is_same_file(output, file_to_read(replay)) ||
			  is_same_file(output, file_to_read(baseline)) ||
			  (output && !is_dash(output) && is_recording(output)),
		  "-o names a recording, which the report would overwrite", "name another file" },
		{ settings->gate.count && !baseline, "--fail-above needs --baseline",
		  "make one with --record, and name it" },
		{ settings->gate.count && is_same_file(record, baseline),
		  "--record would replace the baseline even if the gate fails, so that a second try passes",
		  "record to another file, and rename that once the gate has passed" },
		{ settings->warmup && !session->command, "--warmup needs a COMMAND to run",
		  "for a running target, wait with -D" },
	};

	return refuse_first(conflicts, ARRAY_SIZE(conflicts), error);
}

/* Then recorded runs simply follow each other, and have no mean. */
static bool asks_for_time(const struct stat_settings *settings)
{
	const struct counting_options *counting = &settings->counting;
	const struct format *format = settings->format.format;

	return counting->session.interval_ns || counting->session.duration_ns ||
	       settings->timeout_ns || counting->replaying.from.kind ||
	       counting->replaying.to.kind || (format && format->is_page);
}

/* Their sum is no match for the mean of a baseline. */
static bool adds_up_commands(const struct replaying *replaying)
{
	return replaying_is_of_command(replaying) && !replaying->keeps_runs &&
	       (replaying->survey->session_count > 1 ||
		replaying_description(replaying)->repeat != 1);
}

int history_resolve_options(struct stat_settings *settings, struct error *error)
{
	struct counting_options *counting = &settings->counting;

	if (refuse_conflicts(settings, error) || counting_options_open_replay(counting, error))
		return -1;
	if (counting->replaying.path && !asks_for_time(settings))
		settings->repeat = replaying_repeat(&counting->replaying);
	counting->replaying.keeps_runs = settings->repeat != 1;
	return 0;
}

int history_resolve_view(struct stat_settings *settings, struct error *error)
{
	struct counting_options *counting = &settings->counting;
	const struct view *view = &settings->view;
	const struct format *format = settings->format.format;
	const bool compares = settings->baseline.recording.path;
	const struct conflict conflicts[] = {
		{ counting->replaying.path && view_is_of_cpus(view) &&
			  replaying_selects(&counting->replaying, &counting->collector.target),
		  "a replay of some threads has no rows for CPUs, since threads are not kept per CPU",
		  "leave out -p, -t or -G, or choose another view" },
		{ compares && adds_up_commands(&counting->replaying),
		  "this replay adds up several runs of a COMMAND, which --baseline cannot compare",
		  "name one recording, and leave out -I, --from and --to" },
		{ compares && !format->compare, "this format has no place for --baseline",
		  "use the table, or --format jsonl or csv" },
		{ compares && (view->kind == VIEW_THREAD || view->kind == VIEW_PROCESS),
		  "--baseline needs rows that last from run to run, and threads and processes do not",
		  "use --by comm, cgroup, app or another label" },
		{ compares && format->for_people && counting->metrics.metric_only,
		  "the table of a comparison is of events, so it excludes --metric-only",
		  "leave it out: a note has each metric's total. Or use --format jsonl or csv" },
		{ compares && counting->blame && format->for_people,
		  "the table of a comparison has no place for --blame", "use --format jsonl" },
	};

	counting->recording.interval_ns =
		counting->session.interval_ns ? counting->session.interval_ns : NS_PER_SECOND;
	counting->recording.repeat = settings->repeat;
	counting->recording.feeds_client = true;
	return refuse_first(conflicts, ARRAY_SIZE(conflicts), error);
}

uint64_t history_page_interval_ns(const struct stat_settings *settings)
{
	const struct replaying *replaying = &settings->counting.replaying;
	uint64_t stored_ns, span_ns;

	if (!replaying->path)
		return NS_PER_SECOND;
	stored_ns = replaying_description(replaying)->interval_ns;
	span_ns = subtract_saturating(MIN(replaying->range.to_ns, replaying->span.to_ns),
				      MAX(replaying->range.from_ns, replaying->span.from_ns));
	return MIN((span_ns / PAGE_INTERVALS / stored_ns + 1) * stored_ns, TIME_LIMIT_NS);
}
