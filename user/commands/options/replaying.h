/* SPDX-License-Identifier: MIT */
/* --replay: its options, and what those of a live run mean for a recording. */
#ifndef BPFSTAT_COMMANDS_OPTIONS_REPLAYING_H
#define BPFSTAT_COMMANDS_OPTIONS_REPLAYING_H

#include "base/moment.h"
#include "collect/collector.h"
#include "commands/options/options.h"
#include "store/reading/replay.h"

/* Start from zero. */
struct replaying {
	/* As typed. */
	const char *path;
	struct moment from;
	struct moment to;

	/* The command's wishes. */
	bool seeks; /* so a pipe is read to its end first */
	bool keeps_runs;

	bool is_open;
	struct tape tape;
	struct time_range span;
	struct time_range range;
	struct survey *survey;
};

/* For an option group whose settings are a struct replaying. */
extern const struct option_spec replaying_options[];

/* Finds out what the recording holds, if there is a path. Close it whatever the result. */
int replaying_open(struct replaying *replaying, struct error *error);
void replaying_close(struct replaying *replaying);

/* False without a path. */
bool replaying_is_of_command(const struct replaying *replaying);

/* And all of just one writer is replayed. */
bool replaying_is_one_command(const struct replaying *replaying, const struct target *target);

/* The rest is for one that is open. This is the first in its range. */
const struct description *replaying_description(const struct replaying *replaying);
struct event_set replaying_events(const struct replaying *replaying);
/* How many runs were asked of the one writer in its range; else 1. */
uint64_t replaying_repeat(const struct replaying *replaying);
/* Refuses needs, a set of enum source_need, that the recording did not gather. */
int replaying_check_needs(const struct replaying *replaying, unsigned int needs,
			  struct error *error);
/* Whether the target is only a part of what was recorded. */
bool replaying_selects(const struct replaying *replaying, const struct target *target);

/* From `range` on, or with NULL in its own range. Only one source can be open at a time. */
struct source *replaying_open_source(struct replaying *replaying, const struct time_range *range,
				     const struct collector_options *options,
				     const struct event_set *events, struct error *error);

#endif
