/* SPDX-License-Identifier: MIT */
/* The counters of one set of labels of the exporter, which never decrease. */
#ifndef BPFSTAT_REPORT_PROMETHEUS_VALUES_H
#define BPFSTAT_REPORT_PROMETHEUS_VALUES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/rows/row.h"

/* The cycles of 256 busy CPUs would fill 64 bits within a year. */
typedef unsigned __int128 series_total;

struct event_totals {
	series_total count; /* the sum of the intervals' estimates */
	series_total enabled_ns;
	series_total running_ns;
};

struct series_sums {
	series_total on_cpu_ns;
	struct event_totals *events;
};

/* What a row has while it is on the page. */
struct series_values {
	struct series_sums counted;
	struct series_sums served; /* less what is held back until after the next page */
	struct row *interval;      /* under way; NULL until something has run in it */
	struct row *not_held;      /* a part of that */
	bool is_new;               /* no page has had it yet */
	bool has_unserved;         /* it has counts that no page has had yet */
	uint64_t last_run_ns;

	size_t threads;       /* alive at the end of the last interval */
	double busiest_ratio; /* the largest share of that interval that one of its threads ran */
};

struct series_values *series_values_new(size_t event_count, uint64_t now_ns);
void series_values_free(struct series_values *values);

void series_values_add(struct series_values *values, const struct row *row, size_t event_count,
		       bool hold);
/* Ends the interval. Returns whether the row ran in it. */
bool series_values_settle(struct series_values *values, const struct event_set *events,
			  uint64_t period_ns);
/* After a page has had the values. Returns whether anything had been held back. */
bool series_values_release(struct series_values *values, size_t event_count);

#endif
