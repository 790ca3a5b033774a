/* SPDX-License-Identifier: MIT */
/* The derived figures that perf stat 6.1 shows beside each event. */
#ifndef BPFSTAT_REPORT_PERF_METRIC_H
#define BPFSTAT_REPORT_PERF_METRIC_H

#include <stdbool.h>
#include <stddef.h>

#include "model/rows/report.h"

#define PERF_LABEL_SIZE 256

/* How the text writes a value; -x has the same decimals. */
struct perf_notation {
	int width;
	int decimals;
	const char *suffix;
};

/* Which metrics an event has, and their labels unless they are rates, is the same in each row. */
struct perf_metric {
	const struct metric_definition *definition; /* of one that was asked for; else NULL */
	const char *unit;                           /* of one of perf's own */
	const struct perf_notation *notation;
	double value;
	size_t event; /* on whose line it is */
	bool has_value;
	bool is_column; /* it is shown where there are only metrics */
};

struct perf_label {
	char text[PERF_LABEL_SIZE]; /* untrusted */
};

static inline bool perf_is_clock(const struct event_info *event)
{
	return event->role == ROLE_TASK_CLOCK || event->role == ROLE_CPU_CLOCK;
}

/* The most that all events of the report have together. */
static inline size_t perf_metric_limit(const struct report *report)
{
	return report->events.count + report->ratio_count;
}

/* perf's own metric for the event, if there is one, then those asked for. Returns how many. */
size_t perf_metrics_of(const struct report *report, const struct row *row, size_t event,
		       struct perf_metric *metrics);

/* "insn per cycle", "%  tma_retiring" */
struct perf_label perf_metric_label(const struct perf_metric *metric);
/* The same for a column, which has no event beside it. */
struct perf_label perf_metric_heading(const struct perf_metric *metric,
				      const struct event_set *events);

#endif
