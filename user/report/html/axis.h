/* SPDX-License-Identifier: MIT */
/* Where the ticks of a chart go, and what they say. */
#ifndef BPFSTAT_REPORT_HTML_AXIS_H
#define BPFSTAT_REPORT_HTML_AXIS_H

#include "report/html/timeline.h"

#define TICK_LIMIT 12

struct tick {
	uint64_t time_ns; /* since counting began */
	struct quantity label;
};

/* At round local times. They follow the clock through its steps. */
struct time_axis {
	uint64_t start_ns;
	uint64_t length_ns; /* not 0 */
	struct tick ticks[TICK_LIMIT];
	size_t tick_count;
};

/* The timeline must have a bin. */
void time_axis_init(struct time_axis *axis, const struct timeline *timeline);
/* From 0 to 1. */
double time_axis_place(const struct time_axis *axis, uint64_t time_ns);
/* "03:00:00", or "03:00:00.250" for times that are less than a second apart. */
struct quantity time_of_day(uint64_t realtime_ns, uint64_t apart_ns);
/* "CET". */
struct quantity time_zone_name(uint64_t realtime_ns);

/* From 0, in round steps. */
struct value_axis {
	double step;
	unsigned int steps;
};

struct value_axis value_axis_for(double largest);

#endif
