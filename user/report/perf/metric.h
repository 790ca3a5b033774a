/* SPDX-License-Identifier: MIT */
/* The derived figure that perf stat 6.1 shows beside each event. */
#ifndef BPFSTAT_REPORT_PERF_METRIC_H
#define BPFSTAT_REPORT_PERF_METRIC_H

#include <stdbool.h>
#include <stddef.h>

#include "model/rows/report.h"

struct perf_metric {
	const char *unit; /* NULL if there is no metric */
	double value;
	int decimals; /* of -x */
};

static inline bool perf_is_clock(const struct event_info *event)
{
	return event->role == ROLE_TASK_CLOCK || event->role == ROLE_CPU_CLOCK;
}

/* `value` is the event's in that row, before its scale is applied. */
struct perf_metric perf_metric_of(const struct report *report, const struct row *row, size_t event,
				  uint64_t value);

#endif
