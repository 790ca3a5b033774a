/* SPDX-License-Identifier: MIT */
/* Reading the exporter's page. A series is named as it is written: name{label="value"}. */
#ifndef BPFSTAT_SUPPORT_METRICS_H
#define BPFSTAT_SUPPORT_METRICS_H

#include "base/hashmap.h"
#include "support/test.h"

struct metric_sample {
	const char *series;
	double value;
	uint64_t units; /* its digits without the point: a count, or the nanoseconds of seconds */
};

struct metrics {
	const char *text;
	struct metric_sample *samples;
	size_t count;
	struct hashmap by_series;
};

/* Fails on a line that is no sample or comment, a negative value, and a repeated series. */
const struct metrics *metrics_parse(const char *text);

/* NULL if the page lacks it. */
const struct metric_sample *metrics_find(const struct metrics *page, const char *series_format, ...)
	PRINTF_LIKE(2, 3);
/* Fails if the page lacks it. */
const struct metric_sample *metrics_get(const struct metrics *page, const char *series_format, ...)
	PRINTF_LIKE(2, 3);
/* The units of all series of that metric that have `part`, which may be "", in their labels. */
uint64_t metrics_sum(const struct metrics *page, const char *name, const char *part);

/* Each metric of each level against the host's `threads`, within a share of that; 0 is exactly. */
void metrics_check_levels(const struct metrics *page, double tolerance);
/* If so, it is 0 there, and its level lags behind the host. */
bool metrics_has_new_series(const struct metrics *earlier, const struct metrics *later);
/* Every counter of the earlier page is on the later one, and no smaller. */
void metrics_check_growth(const struct metrics *earlier, const struct metrics *later);

#endif
