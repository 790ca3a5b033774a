/* SPDX-License-Identifier: MIT */
/* The counters of one set of labels of the exporter, which never decrease, and its gauges. */
#ifndef BPFSTAT_REPORT_PROMETHEUS_VALUES_H
#define BPFSTAT_REPORT_PROMETHEUS_VALUES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/clock.h"
#include "model/rows/row.h"

/* A peak lasts for 75 to 90 s, so that a scraper that comes each minute sees it even if late. */
#define PEAK_STEP_NS (NS_PER_SECOND * 15)
#define PEAK_STEPS 6

/* The cycles of 256 busy CPUs would fill 64 bits within a year. */
typedef unsigned __int128 series_total;

struct event_totals {
	series_total count;             /* the sum of the intervals' estimates */
	series_total margin;            /* the sum of their margins */
	series_total without_margin_ns; /* the enabled time of those that had none, or no value */
	series_total enabled_ns;
	series_total running_ns;
};

/* What a row has while it is on the page. */
struct series_values {
	uint64_t born;    /* the edition that first had it */
	uint64_t changed; /* the last one in which it ran, or 0 */
	uint64_t last_run_ns;

	size_t threads;       /* alive at the end of the last interval */
	double busiest_ratio; /* the largest share of that interval that one of its threads ran */
	float peaks[PEAK_STEPS]; /* the largest of those in each step of time, the latest first */

	series_total on_cpu_ns;
	struct event_totals events[];
};

/* All 0, for free(). */
struct series_values *series_values_new(size_t event_count);

/* Starts the gauges of the interval that ends at `now_ns`. */
void series_values_age(struct series_values *values, uint64_t now_ns, uint64_t period_ns);
/* Adds what ran in that interval, which must have been judged. */
void series_values_add(struct series_values *values, const struct row *interval, size_t event_count,
		       uint64_t period_ns);
/* Takes over all that another row has counted. */
void series_values_merge(struct series_values *values, const struct series_values *other,
			 size_t event_count);

double series_values_peak(const struct series_values *values);

#endif
