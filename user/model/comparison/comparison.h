/* SPDX-License-Identifier: MIT */
/* Two reports of one view, row by row and event by event. */
#ifndef BPFSTAT_MODEL_COMPARISON_COMPARISON_H
#define BPFSTAT_MODEL_COMPARISON_COMPARISON_H

#include "model/comparison/change.h"

#define NOT_IN_BASELINE (-1)

enum presence {
	PRESENCE_BOTH,
	PRESENCE_CAME,
	PRESENCE_WENT,
};
#define PRESENCE_COUNT (PRESENCE_WENT + 1)

struct compared_row {
	/* Never NULL: where a report lacks the row, this is as from absent_row_new(). */
	const struct row *before;
	const struct row *after;
	enum presence presence;
	struct change changes[]; /* one for each event of the report `after` */
};

struct comparison {
	const struct report *before;
	const struct report *after;
	int baseline_events[EVENT_LIMIT]; /* for each event, as baseline_find_event() */

	struct compared_row **rows; /* the largest change first, either way; unknown ones last */
	size_t row_count;
	size_t rows_over_limit; /* they are in `other` */
	size_t over_limit_by_presence[PRESENCE_COUNT];

	/* But for the total, each is NULL unless a report has it. */
	struct compared_row *other;
	struct compared_row *idle;
	struct compared_row *unattributed;
	struct compared_row *total;
	struct compared_row *matched;
	struct compared_row *busy; /* the total less the idle task, unless there is `matched` */

	struct row **derived_rows; /* those that belong to neither report */
	size_t derived_count;
	size_t derived_capacity;
};

/* "both", "came", "went": the words of every format. */
const char *presence_name(enum presence presence);

/* The index of the same event, however it was spelt; or NOT_IN_BASELINE. */
int baseline_find_event(const struct event_set *baseline, const struct event_info *event);

/*
 * The reports are judged, have all their rows, unpacked, and must outlive the comparison. Their
 * view is not of threads or processes. `limit` is 0 for all rows.
 */
struct comparison *comparison_new(const struct report *before, const struct report *after,
				  size_t limit);
void comparison_free(struct comparison *comparison);

/* As report_next_row(). */
const struct compared_row *comparison_next_row(const struct comparison *comparison, size_t *cursor);
/* The sum that stands for the work that was asked about: `matched`, `busy`, or else the total. */
const struct compared_row *comparison_work(const struct comparison *comparison);

/* Per run. */
double comparison_counted_ns(const struct report *side);
/* Whether one side was counted for so much longer that this alone may explain a change. */
bool comparison_times_differ(const struct comparison *comparison);

#endif
