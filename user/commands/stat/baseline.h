/* SPDX-License-Identifier: MIT */
/* --baseline: a whole recording, as one report in the view of this run. */
#ifndef BPFSTAT_COMMANDS_STAT_BASELINE_H
#define BPFSTAT_COMMANDS_STAT_BASELINE_H

#include "commands/options/replaying.h"
#include "model/rows/report.h"

/* Start from zero, with the recording's path. */
struct baseline {
	struct replaying recording;
	struct collector_options options;
	struct source *source; /* that the report points into */
	struct report *report;
	bool has_whole_run;
	int command_status; /* the last above 0, or 0 */
};

/* Of the target, only the cgroups of a view of subtrees select. Free it whatever the result. */
int baseline_read(struct baseline *baseline, const struct view *view, const struct target *target,
		  struct error *error);
/* Warns if it is of another kind of target, or of a COMMAND that failed. */
void baseline_warn_of_unlikeness(const struct baseline *baseline, enum target_kind kind);
void baseline_free(struct baseline *baseline);

#endif
