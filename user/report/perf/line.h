/* SPDX-License-Identifier: MIT */
/* A report as the lines that perf stat 6.1 would print. -x and -j only spell them differently. */
#ifndef BPFSTAT_REPORT_PERF_LINE_H
#define BPFSTAT_REPORT_PERF_LINE_H

#include <stdbool.h>
#include <stdint.h>

#include "model/rows/report.h"
#include "report/format.h"
#include "report/perf/metric.h"

#define PERF_ID_SIZE 48

struct perf_line {
	uint64_t time_ns;
	const char *id_key;    /* "thread", "cpu", "core", "socket"; NULL in a total or a cgroup */
	const char *id_prefix; /* what -x puts before the id */
	char id[PERF_ID_SIZE]; /* untrusted */

	const char *missing; /* "<not counted>", "<not supported>", or NULL if there is a value */
	long double value;   /* in `unit`; wide enough for every count */
	int decimals;        /* of -x */
	unsigned int cpus;
	const char *unit;
	const char *event;
	const char *cgroup; /* or NULL; untrusted */

	double variance_percent;
	uint64_t running_ns;
	double running_percent;
	struct perf_metric metric;

	bool has_time; /* the report is an interval */
	bool is_summary;
	bool has_cpus;
	bool has_variance;
};

/* Calls `write` for each line, in perf's order. */
void perf_lines_write(const struct format_context *context, const struct report *report,
		      void (*write)(const struct format_context *context,
				    const struct perf_line *line));

#endif
