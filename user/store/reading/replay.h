/* SPDX-License-Identifier: MIT */
/* The source that plays a recording, as fast as it is asked. Its clock is the recording's. */
#ifndef BPFSTAT_STORE_READING_REPLAY_H
#define BPFSTAT_STORE_READING_REPLAY_H

#include "store/format/fields.h"
#include "store/reading/survey.h"

/* What it points to must outlive the source. */
struct replay_options {
	struct tape *tape;
	struct tape_position start;
	const struct description *description; /* of the first session */
	struct time_range range;
	struct event_set events;     /* among the survey's */
	unsigned int needs;          /* a set of enum source_need */
	const struct target *target; /* of tasks or cgroups, to select; or NULL */
	bool hides_arguments;
	bool is_first;       /* of this recording: what holds for all of it is told only then */
	bool follows_frames; /* the recording has some before the range */
	bool keeps_runs;     /* each start() plays one; else they follow each other, with holes */
};

/* Reads the first frame. NULL on failure, with ENODATA if the range has none. */
struct source *replay_open(const struct replay_options *options, struct error *error);

/* After a last snapshot. A run of which a part is missing counts as cut short. */
struct run_end replay_end_of_run(const struct source *source);
bool replay_has_more(struct source *source);

#endif
