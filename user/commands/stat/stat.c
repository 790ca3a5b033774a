// SPDX-License-Identifier: MIT
/* bpfstat stat: counts a target, once or in intervals, and reports. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "commands/commands.h"
#include "commands/policy.h"
#include "commands/stat/output.h"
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
	struct error error;
};

static int failure_status(const struct stat_command *stat)
{
	return stat->settings.counting.session.command ? EXIT_FAILURE_WITH_COMMAND : EXIT_FAILURE;
}

static int exit_status_of(const struct stat_command *stat, const struct session_result *run)
{
	if (!stat->settings.counting.session.command || run->end == SESSION_TIME_UP)
		return EXIT_SUCCESS;
	return run->command_status < 0 ? STATUS_OF_SIGNAL(run->signal) : run->command_status;
}

static bool wants_another_run(const struct stat_command *stat, uint64_t runs)
{
	const uint64_t repeat = stat->settings.repeat;

	if (stat->last_run.signal || stat->last_run.running_command)
		return false;
	return repeat == REPEAT_FOREVER || runs < repeat;
}

static int count_and_report(struct stat_command *stat, struct reporter *reporter)
{
	struct session_result *run = &stat->last_run;
	uint64_t runs = 0;

	do {
		if (reporter_run(reporter, run, &stat->error))
			return -1;
		/* A later run's success does not hide a failure. */
		if (run->command_status > 0 || stat->command_status < 0)
			stat->command_status = run->command_status;
		if (exit_status_of(stat, run))
			stat->exit_status = exit_status_of(stat, run);
	} while (wants_another_run(stat, ++runs));

	if (reporter_finish(reporter, stat->command_status, &stat->error))
		return -1;
	if (!reporter_check_trust(reporter) && !stat->exit_status)
		stat->exit_status = EXIT_UNTRUSTED;
	return 0;
}

static int run_session(struct stat_command *stat, source_opener *open_source)
{
	struct counting_options *counting = &stat->settings.counting;
	int result = -1;

	if (!counting_open(counting, open_source, &stat->error) &&
	    !stat_settings_find_sort_event(&stat->settings, &stat->error)) {
		struct reporter *reporter = reporter_new(&stat->settings, &stat->output);

		result = count_and_report(stat, reporter);
		reporter_free(reporter);
	}
	output_close(&stat->output);
	counting_close(counting);
	return result;
}

static int check_output(struct stat_command *stat)
{
	const struct format *format = stat->settings.format.format;
	struct format_context context = { .labels = *view_labels(&stat->settings.view) };

	output_describe(&stat->output, &context);
	if (!format->check || !format->check(&context, &stat->error))
		return 0;
	output_close(&stat->output);
	return -1;
}

static int run(struct stat_command *stat, int argc, char **argv, source_opener *open_source)
{
	if (stat_settings_parse(&stat->settings, argc, argv, &stat->error))
		return -1;
	policy_set_failure_status(failure_status(stat));
	/* The output before the session: opening a FIFO waits, and signals must still end that. */
	if (stat_settings_resolve(&stat->settings, &stat->error) ||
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
		return EXIT_USAGE;
	if (run->running_command)
		log_notice("'%s' (pid %d) runs on, uncounted",
			   stat->settings.counting.session.command[0], run->running_command);
	return run->end == SESSION_COMMAND_NOT_RUN ? run->command_status : failure_status(stat);
}

int command_stat(int argc, char **argv, source_opener *open_source)
{
	struct stat_command stat = { .command_status = -1 };
	const int status = run(&stat, argc, argv, open_source) ? fail(&stat) : stat.exit_status;

	stat_settings_free(&stat.settings);
	return status;
}
