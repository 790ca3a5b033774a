/* SPDX-License-Identifier: MIT */
/* --perf: where perf stat and bpfstat differ in their habits, perf's. */
#ifndef BPFSTAT_COMMANDS_STAT_PERF_MODE_H
#define BPFSTAT_COMMANDS_STAT_PERF_MODE_H

#include "commands/stat/settings.h"
#include "session/session.h"

#define PERF_EXIT_USAGE 129
#define PERF_EXIT_FAILURE 255

/* Right after parsing: turns the settings into those that mean to bpfstat what they do to perf. */
void perf_mode_apply(struct stat_settings *settings);
/* Once the events are known: refuses a -G by which perf would count some of them elsewhere. */
int perf_mode_check_cgroups(const struct counting_options *counting, struct error *error);
/* After each run: perf names the signal that killed the COMMAND. */
void perf_mode_tell_of_death(const struct stat_settings *settings,
			     const struct session_result *run);
int perf_mode_exit_status(const struct session_result *run);
/* Last of all: does not return if perf would have died of the signal that stopped the run. */
void perf_mode_pass_signal_on(bool has_command, const struct session_result *run);

#endif
