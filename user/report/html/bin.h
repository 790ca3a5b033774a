/* SPDX-License-Identifier: MIT */
/* One column of the charts: an interval, or several neighbours if there are too many. */
#ifndef BPFSTAT_REPORT_HTML_BIN_H
#define BPFSTAT_REPORT_HTML_BIN_H

#include "report/html/phases.h"

#define BIN_LIMIT 600

/* The interval in which the rows counted most, which the mean of a bin would hide. */
struct peak {
	struct amount whole;
	uint64_t counted_ns;
	uint64_t realtime_ns;
	char *leader; /* the name of its largest row, or NULL */
};

/* Its figures are of the total; or of what matches, if the view selects. */
struct bin {
	uint64_t start_ns; /* since counting began */
	uint64_t end_ns;
	uint64_t realtime_ns; /* of its end */
	uint64_t period_ns;
	uint64_t counted_ns;
	size_t intervals;
	size_t lapses;          /* in it, or just ahead of it */
	size_t unlisted_lapses; /* those of them that the timeline had no room for */

	struct amount whole; /* of the timeline's event, without the idle task */
	struct peak peak;
	struct amount phases[PHASE_COUNT];

	struct amount instructions;
	struct amount cycles;
	double ipc_margin; /* NAN if unknown */

	/* The lowest of any event in any interval. */
	bool has_coverage;
	bool coverage_is_unknown;
	double coverage;
	size_t least_covered_event;
};

/* One interval's bin, without lapses or a leader. `event` may be NO_SUCH_EVENT. */
struct bin bin_of(const struct report *report, int event);
/* Uses up `next`, which follows it. */
void bin_merge(struct bin *bin, struct bin *next);

/* NAN if it has none. Otherwise sets `figure` too. */
double bin_ipc(const struct bin *bin, struct figure *figure);

#endif
