/* SPDX-License-Identifier: MIT */
/* All that a page keeps of a run's intervals, in bounded memory. */
#ifndef BPFSTAT_REPORT_HTML_TIMELINE_H
#define BPFSTAT_REPORT_HTML_TIMELINE_H

#include "report/html/tracks.h"

#define LAPSE_LIMIT 200

struct listed_lapse {
	struct lapse lapse;
	uint64_t start_ns; /* since counting began. For a step of the clock, also its end */
};

/* A zeroed struct is empty. */
struct timeline {
	int event; /* that the tracks are of; NO_SUCH_EVENT if no row can have any */
	struct bin bins[BIN_LIMIT];
	size_t bin_count;
	size_t intervals_per_bin;
	struct tracks tracks;
	bool rows_overlap;

	struct listed_lapse lapses[LAPSE_LIMIT];
	size_t lapse_count;
	uint64_t holes_end_ns; /* a range can end in one */
	size_t unlisted_lapses;

	/* Of the lapses since the last interval. */
	struct {
		size_t count;
		size_t unlisted;
		uint64_t end_ns; /* of the last hole */
	} pending;
};

void timeline_free(struct timeline *timeline);

void timeline_add(struct timeline *timeline, const struct report *report);
void timeline_add_lapse(struct timeline *timeline, const struct lapse *lapse);
/* After the last interval. */
void timeline_finish(struct timeline *timeline);

/* These need a bin. The first two are since counting began, and take in the lapses. */
uint64_t timeline_start_ns(const struct timeline *timeline);
uint64_t timeline_end_ns(const struct timeline *timeline);
/* What CLOCK_REALTIME showed at that time, or just after it if it stepped then. */
uint64_t timeline_realtime_ns(const struct timeline *timeline, uint64_t time_ns);

#endif
