// SPDX-License-Identifier: MIT
#include "commands/stat/reporter.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/log.h"
#include "base/memory.h"
#include "commands/stat/perf_mode.h"
#include "model/rows/accumulator.h"
#include "report/writer.h"

#define PERCENT 100.0

/* Headings, sums, the usual notes and a prompt. */
#define LINES_BESIDE_ROWS 16
#define FEWEST_ROWS 5

struct reporter {
	struct stat_settings *settings;
	struct report_output *output;
	const struct session_result *result; /* of the run in progress */

	struct accumulator *period;  /* an interval, a run, or all the runs of -r */
	struct accumulator *summary; /* NULL without --summary */
	bool has_runs;               /* in `period` */
	bool period_has_begun;
	bool has_reported;

	struct format_context context;
	struct writer *writer; /* from the first report on, when the start time is known */
	double lowest_coverage;
	size_t least_covered_event;
	double largest_margin;
	size_t least_certain_event;
};

/* The largest rows come first, and a build's are the answer: they must not scroll away. */
static size_t fit_limit_to_screen(const struct report_output *output, size_t limit)
{
	struct format_context context = { 0 };

	output_describe(output, &context);
	if (!context.height)
		return limit;
	return MIN(limit, MAX(context.height, LINES_BESIDE_ROWS + FEWEST_ROWS) - LINES_BESIDE_ROWS);
}

struct reporter *reporter_new(struct stat_settings *settings, struct report_output *output)
{
	const struct counting_options *counting = &settings->counting;
	const struct run_info *run = &counting->source->run;
	const bool has_one_cgroup = run->cgroup_count == 1 && settings->view.kind != VIEW_SUBTREES;
	struct reporter *reporter = xcalloc(1, sizeof(*reporter));
	struct view view = settings->view;

	reporter->settings = settings;
	reporter->output = output;
	reporter->lowest_coverage = 1;
	reporter->context = (struct format_context){
		.run = *run,
		.interval_ns = counting->session.interval_ns,
		.row_kind = view_row_kind(&settings->view),
		.labels = *view_labels(&view),
		.shows_states = counting->states,
		.shows_blame = counting->blame,
		.baseline = settings->baseline.recording.path,
		.repeat_option =
			counting->session.command && !counting->session.interval_ns ? "-r" : NULL,
		.separator = settings->format.separator,
		.cgroup_label = has_one_cgroup ? run->cgroups[0].label : NULL,
		.clears_screen = settings->clears_screen,
		.perf = settings->perf,
	};
	if (view.kind == VIEW_PROCESS && settings->limit == NOT_GIVEN && !counting->states)
		view.limit = fit_limit_to_screen(output, view.limit);
	view_take_run(&view, run);
	/* A comparison has its own order, by which it applies the limit. */
	if (settings->baseline.report)
		view.limit = 0;
	/* A row that is past the limit in one run may not be so in their sum. */
	view.packs_rows = settings->repeat <= 1;
	if (settings->summary && counting->session.interval_ns)
		reporter->summary = accumulator_new(&run->events, &view);
	/* Which rows a page draws is known only at the end. */
	if (settings->format.format->is_page)
		view.limit = 0;
	reporter->period = accumulator_new(&run->events, &view);
	return reporter;
}

void reporter_free(struct reporter *reporter)
{
	writer_free(reporter->writer);
	accumulator_free(reporter->summary);
	accumulator_free(reporter->period);
	free(reporter);
}

static void note_margin(struct reporter *reporter, const struct report *report)
{
	size_t event = 0;
	const double margin = report_largest_margin(report, &event);

	if (margin > reporter->largest_margin) {
		reporter->largest_margin = margin;
		reporter->least_certain_event = event;
	}
}

static void note_coverage(struct reporter *reporter, const struct report *report)
{
	size_t event = 0;
	const double coverage = report_lowest_coverage(report, &event);

	if (coverage < reporter->lowest_coverage) {
		reporter->lowest_coverage = coverage;
		reporter->least_covered_event = event;
	}
}

static struct writer *writer_of(struct reporter *reporter)
{
	if (!reporter->writer) {
		output_describe(reporter->output, &reporter->context);
		reporter->writer =
			writer_new(reporter->settings->format.format, &reporter->context);
	}
	return reporter->writer;
}

static int write_comparison(struct reporter *reporter, const struct report *report,
			    struct error *error)
{
	struct stat_settings *settings = reporter->settings;
	struct comparison *comparison =
		comparison_new(settings->baseline.report, report, settings->view.limit);
	const int result = writer_compare(writer_of(reporter), comparison, error);

	if (report->is_summary || !reporter->summary)
		gate_judge(&settings->gate, comparison);
	comparison_free(comparison);
	return result;
}

/* As in perf, only of a single run whose target is its COMMAND. */
static struct command_times command_times_of(const struct reporter *reporter)
{
	const struct stat_settings *settings = reporter->settings;
	const struct counting_options *counting = &settings->counting;
	const struct target *target = &counting->collector.target;
	const struct replaying *replaying = &counting->replaying;
	struct command_times times = reporter->result->command_times;

	times.are_known &= settings->repeat <= 1;
	times.are_known &= replaying->path ? replaying_is_one_command(replaying, target) :
					     target->kind == TARGET_COMMAND;
	return times;
}

static int write_report(struct reporter *reporter, struct accumulator *accumulator,
			struct error *error)
{
	struct report *report = accumulator_report(accumulator);
	int result;

	reporter->has_reported = true;
	reporter->period_has_begun = false;
	report->is_summary = reporter->settings->summary &&
			     (!reporter->summary || accumulator == reporter->summary);
	report->command_times = command_times_of(reporter);
	note_coverage(reporter, report);
	note_margin(reporter, report);
	result = reporter->settings->baseline.report ?
			 write_comparison(reporter, report, error) :
			 writer_report(writer_of(reporter), report, error);
	report_free(report);
	return result ? output_explain_failure(reporter->output, error) : 0;
}

static int on_started(void *context, struct error *error)
{
	const struct reporter *reporter = context;

	return output_commit(reporter->output, error);
}

static int on_snapshot(void *context, const struct snapshot *snapshot, enum snapshot_place place,
		       struct error *error)
{
	struct reporter *reporter = context;

	if ((place != SNAPSHOT_WITHIN_INTERVAL || snapshot->lapse.kind) &&
	    !reporter->context.run.started_ns)
		reporter->context.run.started_ns = reporter->result->started_ns;
	if (snapshot->lapse.kind && writer_lapse(writer_of(reporter), &snapshot->lapse, error))
		return output_explain_failure(reporter->output, error);
	if (reporter->summary)
		accumulator_add(reporter->summary, snapshot, place == SNAPSHOT_ENDS_RUN);
	/* A replay that stops, or comes to a hole, right after an interval has no other to end. */
	if (!snapshot->period_ns && !reporter->period_has_begun && reporter->has_reported &&
	    reporter->context.run.is_replay)
		return 0;
	reporter->period_has_begun = true;
	accumulator_add(reporter->period, snapshot, place != SNAPSHOT_WITHIN_INTERVAL);
	/* The last report waits until the COMMAND has ended, and has had its say. */
	return place == SNAPSHOT_ENDS_INTERVAL ? write_report(reporter, reporter->period, error) :
						 0;
}

int reporter_run(struct reporter *reporter, struct session_result *result, struct error *error)
{
	struct stat_settings *settings = reporter->settings;
	const struct session_client client = {
		.context = reporter,
		.started = on_started,
		.snapshot = on_snapshot,
	};

	reporter->result = result;
	if (counting_run(&settings->counting, &client, result, error))
		return -1;
	if (settings->as_perf)
		perf_mode_tell_of_death(settings, result);
	if (reporter->summary && settings->repeat != 1)
		accumulator_end_run(reporter->summary, !result->is_cut_short);
	if (settings->repeat <= 1 || reporter->context.interval_ns)
		return reporter->period_has_begun ?
			       write_report(reporter, reporter->period, error) :
			       0;
	accumulator_end_run(reporter->period, !result->is_cut_short);
	reporter->has_runs = true;
	return 0;
}

int reporter_finish(struct reporter *reporter, int command_status, struct error *error)
{
	if (reporter->has_runs && write_report(reporter, reporter->period, error))
		return -1;
	if (reporter->summary && write_report(reporter, reporter->summary, error))
		return -1;
	if (writer_finish(reporter->writer, command_status < 0 ? NULL : &command_status, error) ||
	    !output_close(reporter->output))
		return output_explain_failure(reporter->output, error);
	return 0;
}

static bool check_coverage(const struct reporter *reporter)
{
	const struct stat_settings *settings = reporter->settings;
	const double percent = reporter->lowest_coverage * PERCENT;

	if (percent >= settings->min_coverage)
		return true;
	/* Rounded down, so that it never reads as enough. */
	log_warning("'%s' was covered for %.2f%% of the time, less than --min-coverage %g",
		    reporter->context.run.events.infos[reporter->least_covered_event].key,
		    floor(percent * PERCENT) / PERCENT, settings->min_coverage);
	return false;
}

static bool check_margin(const struct reporter *reporter)
{
	const char *key = reporter->context.run.events.infos[reporter->least_certain_event].key;
	const double percent = reporter->largest_margin * PERCENT;
	const double limit = reporter->settings->max_margin;

	if (percent <= limit)
		return true;
	if (isinf(percent))
		log_warning("'%s' has no margin in percent to hold against --max-margin %g", key,
			    limit);
	else
		log_warning("'%s' has a margin of %.2f%%, more than --max-margin %g", key,
			    ceil(percent * PERCENT) / PERCENT, limit);
	return false;
}

bool reporter_check_trust(const struct reporter *reporter)
{
	const bool is_covered = check_coverage(reporter);

	return check_margin(reporter) && is_covered;
}
