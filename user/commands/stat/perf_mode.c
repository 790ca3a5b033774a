// SPDX-License-Identifier: MIT
#include "commands/stat/perf_mode.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "commands/policy.h"

static void apply_to_output(struct output_options *output)
{
	if (output->path && !strcmp(output->path, "-"))
		output->path = NULL;
	output->append &= output->path || output->fd != NOT_GIVEN;
	output->prefers_stderr = true;
	policy_keep_warnings_apart(getenv("BPFSTAT_WARNINGS"), output_shares_stderr(output));
}

static void apply_to_target(struct stat_settings *settings)
{
	struct counting_options *counting = &settings->counting;
	struct target *target = &counting->collector.target;

	if (!counting->pids.count && !counting->tids.count) {
		counting->request.prefers_cpu_clock = !counting->session.command ||
						      settings->subtrees.count ||
						      counting_options_name_target(counting);
		return;
	}
	if (counting->all_cpus || target->has_cpus)
		log_warning("as in perf, -p and -t override -a and -C");
	counting->all_cpus = target->has_cpus = false;
}

void perf_mode_apply(struct stat_settings *settings)
{
	if (!settings->format.format)
		settings->format.format = &format_perf_text;
	settings->counting.request.as_perf = true;
	apply_to_output(&settings->output);
	apply_to_target(settings);
}

int perf_mode_check_cgroups(const struct counting_options *counting, struct error *error)
{
	const struct cgroup_pairing *pairing = &counting->cgroup_pairing;

	if (!pairing->name_count ||
	    (counting->cgroups.count == 1 && !pairing->has_blank &&
	     pairing->lists_before == counting->event_texts.count &&
	     (pairing->name_count == 1 || pairing->name_count >= counting->events.count)))
		return 0;
	error_usage(
		error,
		"to perf, this -G is for some of the events, and bpfstat has one target for all");
	return error_hint(error,
			  "give one -G with one name, after the last -e; or use --for-each-cgroup");
}

void perf_mode_tell_of_death(const struct stat_settings *settings, const struct session_result *run)
{
	/* perf ends a COMMAND itself only for --timeout. */
	const bool is_our_doing = run->end == SESSION_SIGNALLED ||
				  (run->end == SESSION_TIME_UP && !settings->timeout_ns);

	if (run->command_signal && !is_our_doing)
		psignal(run->command_signal, settings->counting.session.command[0]);
}

int perf_mode_exit_status(const struct session_result *run)
{
	return run->command_signal || run->command_status < 0 ? EXIT_SUCCESS : run->command_status;
}

void perf_mode_pass_signal_on(bool has_command, const struct session_result *run)
{
	if (!run->signal || (run->signal == SIGINT && has_command))
		return;
	signal(run->signal, SIG_DFL);
	raise(run->signal);
}
