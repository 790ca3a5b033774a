/* SPDX-License-Identifier: MIT */
/* A look at a recording's headers: where a range of time begins, and what was counted in it. */
#ifndef BPFSTAT_STORE_READING_SURVEY_H
#define BPFSTAT_STORE_READING_SURVEY_H

#include "store/format/description.h"
#include "store/reading/tape.h"

/* CLOCK_REALTIME. */
struct time_range {
	uint64_t from_ns;
	uint64_t to_ns;
};

#define ALL_TIME ((struct time_range){ 0, UINT64_MAX })

/* Intervals are never split: one is in a range if more than its very edge is. */
bool range_has(const struct time_range *range, const struct frame_header *header);
bool range_ends_before(const struct time_range *range, const struct frame_header *header);

struct range_start {
	struct tape_position position; /* of a key frame, not after the range's first */
	uint64_t before_ns;            /* the end of the interval before that first one; or 0 */
};

struct survey {
	struct range_start start;
	size_t session_count;
	bool has_other_targets; /* than the first session's */
	unsigned int needs;     /* what any of them gathered */
	/* The first session's, and then of those that added events. */
	struct description descriptions[EVENT_LIMIT];
	size_t description_count;
	/* Of all sessions, as far as they fit. Their texts are the descriptions'. */
	struct event_info events[EVENT_LIMIT];
	size_t event_count;
};

/* From the first interval's start to the last one's end; of a pipe, only the first. */
int survey_span(struct tape *tape, struct time_range *span, struct error *error);
/* For a file or a folder, as that is now. 1, or 0 if the range has no frame. */
int survey_start(struct range_start *start, struct tape *tape, const struct time_range *range,
		 struct error *error);
/* Of a pipe, only the first session. Free it whatever the result. It may find no session. */
int survey_range(struct survey *survey, struct tape *tape, const struct time_range *range,
		 struct error *error);
void survey_free(struct survey *survey);

#endif
