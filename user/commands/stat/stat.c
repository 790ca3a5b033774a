// SPDX-License-Identifier: MIT
/* bpfstat stat: counts a target, once or in intervals, and reports. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "commands/commands.h"
#include "commands/policy.h"
#include "commands/stat/hand_over.h"
#include "commands/stat/output.h"
#include "commands/stat/perf_mode.h"
#include "commands/stat/reporter.h"
#include "commands/stat/settings.h"
#include "session/child.h"
#include "session/session.h"

/* As for env and timeout, which also pass a command's status on. */
#define EXIT_FAILURE_WITH_COMMAND 125

struct stat_command {
	struct stat_settings settings;
	struct report_output output;
	struct session_result last_run;
	int command_status; /* the latest that was not 0; -1 if no run has had one */
	int exit_status;
	bool has_whole_run;
	bool may_decline; /* perf can still take over, since nothing has run or been written */
	struct error error;
};

static int failure_status(const struct stat_command *stat)
{
	if (stat->settings.as_perf)
		return PERF_EXIT_FAILURE;
	return stat->settings.counting.session.command ? EXIT_FAILURE_WITH_COMMAND : EXIT_FAILURE;
}

static int exit_status_of(const struct stat_command *stat, const struct session_result *run)
{
	if (run->post_failed && !stat->settings.as_perf)
		return failure_status(stat);
	if (!stat->settings.counting.session.command || run->end == SESSION_TIME_UP)
		return EXIT_SUCCESS;
	if (stat->settings.as_perf)
		return perf_mode_exit_status(run);
	return run->command_status < 0 ? STATUS_OF_SIGNAL(run->signal) : run->command_status;
}

static bool wants_another_run(const struct stat_command *stat, uint64_t runs)
{
	const uint64_t repeat = stat->settings.repeat;

	if (stat->last_run.signal || stat->last_run.running_command)
		return false;
	if (stat->settings.counting.replaying.path)
		return repeat != 1 && replay_has_more(stat->settings.counting.source);
	return repeat == REPEAT_FOREVER || runs < repeat;
}

static int ignore_snapshot(UNUSED void *context, UNUSED const struct snapshot *snapshot,
			   UNUSED enum snapshot_place place, UNUSED struct error *error)
{
	return 0;
}

/* Like any other run, so that it finds the same limits and --control, but nobody hears of it. */
static int warm_up(struct stat_command *stat)
{
	const struct counting_options *counting = &stat->settings.counting;
	const struct session_client client = { .snapshot = ignore_snapshot };
	struct session_result *run = &stat->last_run;

	for (uint64_t i = 0; i < stat->settings.warmup; i++) {
		if (session_run(counting->open_session, counting->source, &client, run,
				&stat->error))
			return -1;
		if (run->signal || run->running_command) {
			error_set(&stat->error, EINTR,
				  "stopped while warming up, so nothing was counted");
			return error_hint(&stat->error, "--warmup sets how many runs come first");
		}
	}
	return 0;
}

/* A part of a COMMAND's work says nothing of the whole. Other targets have no natural end. */
static bool compares_whole_runs(const struct stat_command *stat)
{
	const struct baseline *baseline = &stat->settings.baseline;
	const bool lacks_before =
		replaying_is_of_command(&baseline->recording) && !baseline->has_whole_run;
	const bool lacks_after = baseline->report && !stat->has_whole_run &&
				 replaying_is_of_command(&stat->settings.counting.replaying);

	if (lacks_before || lacks_after)
		log_warning(
			"the %s has no whole run of its command, so the comparison is of a part",
			lacks_before ? "baseline" : "replay");
	return !lacks_before && !lacks_after;
}

static int judge(struct stat_command *stat, const struct reporter *reporter)
{
	const bool is_trusted = reporter_check_trust(reporter);
	const bool can_judge = compares_whole_runs(stat) || !stat->settings.gate.count;
	const enum gate_result gate =
		can_judge ? gate_conclude(&stat->settings.gate) : GATE_UNJUDGED;

	if (gate == GATE_FAILED)
		return EXIT_GATE_FAILED;
	return is_trusted && gate == GATE_PASSED ? EXIT_SUCCESS : EXIT_UNTRUSTED;
}

static int count_and_report(struct stat_command *stat, struct reporter *reporter)
{
	struct session_result *run = &stat->last_run;
	uint64_t runs = 0;
	int verdict;

	if (warm_up(stat))
		return -1;
	do {
		if (reporter_run(reporter, run, &stat->error))
			return -1;
		stat->has_whole_run |= !run->is_cut_short;
		/* A later run's success does not hide a failure, except in perf's status. */
		if (run->command_status > 0 || stat->command_status < 0)
			stat->command_status = run->command_status;
		if (exit_status_of(stat, run) || stat->settings.as_perf)
			stat->exit_status = exit_status_of(stat, run);
	} while (wants_another_run(stat, ++runs));

	if (reporter_finish(reporter, stat->command_status, &stat->error))
		return -1;
	verdict = judge(stat, reporter);
	if (!stat->exit_status)
		stat->exit_status = verdict;
	return recording_finish(&stat->settings.counting.recording, &stat->error);
}

static int find_event(void *events, const char *name)
{
	return event_list_find(events, name);
}

/* Only now is it known which of the default events this machine has. */
static int resolve_events(struct stat_command *stat)
{
	struct stat_settings *settings = &stat->settings;
	struct counting_options *counting = &settings->counting;

	if (stat_settings_find_sort_event(settings, &stat->error))
		return -1;
	if (!settings->gate.count)
		return 0;
	return gate_resolve(&settings->gate, &counting->source->run.events,
			    &settings->baseline.report->events, find_event, &counting->events,
			    &stat->error);
}

static int run_session(struct stat_command *stat, source_opener *open_source)
{
	struct counting_options *counting = &stat->settings.counting;
	int result = -1;

	if (!counting_open(counting, open_source, &stat->error) && !resolve_events(stat)) {
		struct reporter *reporter = reporter_new(&stat->settings, &stat->output);

		stat->may_decline = false;
		result = count_and_report(stat, reporter);
		reporter_free(reporter);
	}
	/* Closing the session swallows such a signal, so perf would never hear of it. */
	stat->may_decline = stat->may_decline && !signals_stop_is_pending();
	if (stat->may_decline)
		hand_over_fifos(&stat->output, counting->session.control);
	output_close(&stat->output);
	counting_close(counting);
	return result;
}

static int check_output(struct stat_command *stat)
{
	const struct format *format = stat->settings.format.format;
	struct format_context context = { .labels = *view_labels(&stat->settings.view),
					  .row_kind = view_row_kind(&stat->settings.view),
					  .baseline = stat->settings.baseline.recording.path };

	output_describe(&stat->output, &context);
	if (format->is_page && context.is_tty) {
		error_usage(&stat->error, "a page is for a browser, not for the terminal");
		error_hint(&stat->error, "add -o FILE.html");
	} else if (stat->settings.clears_screen && !context.is_tty) {
		error_set(&stat->error, ENOTTY,
			  "--interval-clear needs the report to go to a terminal");
		error_hint(&stat->error, "leave it out for a file or a pipe");
	} else if (!format->check || !format->check(&context, &stat->error)) {
		return 0;
	}
	output_close(&stat->output);
	return -1;
}

static int read_baseline(struct stat_command *stat)
{
	struct stat_settings *settings = &stat->settings;
	const struct target *target = &settings->counting.collector.target;
	const struct replaying *replaying = &settings->counting.replaying;
	enum target_kind kind = target->kind;

	if (!settings->baseline.recording.path)
		return 0;
	if (baseline_read(&settings->baseline, &settings->view, target, &stat->error))
		return -1;
	if (replaying->path && !replaying_selects(replaying, target))
		kind = replaying_description(replaying)->target_kind;
	if (settings->view.kind != VIEW_SUBTREES)
		baseline_warn_of_unlikeness(&settings->baseline, kind);
	return 0;
}

static int run(struct stat_command *stat, int argc, char **argv, source_opener *open_source)
{
	if (stat_settings_parse(&stat->settings, argc, argv, &stat->error) ||
	    (stat->may_decline && hand_over_check(&stat->settings, &stat->error)))
		return -1;
	policy_set_failure_status(failure_status(stat));
	/* The output before the session: opening a FIFO waits, and signals must still end that. */
	if (stat_settings_resolve(&stat->settings, &stat->error) || read_baseline(stat) ||
	    output_open(&stat->output, &stat->settings.output, &stat->error) || check_output(stat))
		return -1;
	return run_session(stat, open_source);
}

static void hint_at_program(const char *program, struct error *error)
{
	if (error->errnum == EACCES)
		error_hint(error, "it must be an executable file (chmod +x)");
	if (error->errnum != ENOENT)
		return;
	if (*program && !program[strspn(program, "0123456789,")])
		error_hint(error, "to count a running process, use -p %s", program);
	else if (!strcmp(program, "record") || !strcmp(program, "report") ||
		 !strcmp(program, "replay"))
		error_hint(error, "to store a run, use --record FILE; to report it, --replay FILE");
	else if (strchr(program, '/') && !access(program, F_OK))
		error_hint(error, "the file exists, so its interpreter is missing");
	else
		error_hint(
			error,
			"check the name, or give its path (sudo changes PATH); see 'bpfstat --help'");
}

static int fail(struct stat_command *stat)
{
	const struct session_result *run = &stat->last_run;

	/* A message to the stalled reader would only wait again. */
	if (stat->output.gave_up && stat->output.is_stderr)
		return failure_status(stat);
	if (run->end == SESSION_COMMAND_NOT_RUN)
		hint_at_program(stat->settings.counting.session.command[0], &stat->error);
	if (command_fail(&stat->error) == EXIT_USAGE)
		return stat->settings.as_perf ? PERF_EXIT_USAGE : EXIT_USAGE;
	if (run->running_command)
		log_notice("'%s' (pid %d) runs on, uncounted",
			   stat->settings.counting.session.command[0], run->running_command);
	if (run->end == SESSION_COMMAND_NOT_RUN && !stat->settings.as_perf)
		return run->command_status;
	return failure_status(stat);
}

static int conclude(struct stat_command *stat, bool has_failed)
{
	const int status = has_failed ? fail(stat) : stat->exit_status;

	if (stat->settings.as_perf)
		perf_mode_pass_signal_on(stat->settings.counting.session.command, &stat->last_run);
	stat_settings_free(&stat->settings);
	return status;
}

int command_stat(int argc, char **argv, source_opener *open_source)
{
	struct stat_command stat = { .command_status = -1 };

	return conclude(&stat, run(&stat, argc, argv, open_source));
}

int command_stat_or_decline(int argc, char **argv, struct error *refusal)
{
	struct stat_command stat = { .command_status = -1, .may_decline = true };
	const bool has_failed = run(&stat, argc, argv, collector_open);

	if (!stat.may_decline)
		return conclude(&stat, has_failed);
	*refusal = stat.error;
	stat_settings_free(&stat.settings);
	return STAT_DECLINED;
}
