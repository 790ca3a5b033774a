/* SPDX-License-Identifier: MIT */
/* A report as the lines that perf stat 6.1 would print. Its text, -x and -j only spell them. */
#ifndef BPFSTAT_REPORT_PERF_LINE_H
#define BPFSTAT_REPORT_PERF_LINE_H

#include <stdbool.h>
#include <stdint.h>

#include "model/rows/report.h"
#include "report/format.h"
#include "report/perf/metric.h"
#include "report/perf/split.h"

/* One event in one row; or, where there are only metrics, one row. */
struct perf_line {
	uint64_t time_ns;
	const struct event_set *events;
	const struct perf_split *split;
	char id[PERF_ID_SIZE]; /* untrusted */
	unsigned int cpus;

	const char *missing; /* "<not counted>", "<not supported>", or NULL if there is a value */
	long double value;   /* in `unit`; wide enough for every count */
	int decimals;        /* of the text and -x */
	int unit_width;      /* of the text */
	const char *unit;
	const char *event;
	const char *cgroup; /* or NULL; untrusted */

	double variance_percent;
	uint64_t running_ns;
	double running_percent;
	const struct perf_metric *metrics;
	size_t metric_count;

	bool has_time; /* the report is an interval */
	bool is_summary;
	bool has_variance;
	bool has_gap;
};

typedef void perf_line_writer(const struct format_context *context, const struct perf_line *line);

struct perf_spelling {
	perf_line_writer *count;
	perf_line_writer *metrics; /* in its place, if the view has only metrics */
};

/* Writes each line, in perf's order. */
void perf_lines_write(const struct format_context *context, const struct report *report,
		      const struct perf_spelling *spelling);
/* Calls `write` once, with a line that is like the report's in all but its id and its values. */
void perf_heading_write(const struct format_context *context, const struct report *report,
			perf_line_writer *write);
/* The comment with which perf begins a file. */
void perf_start_write(const struct format_context *context);

#endif
