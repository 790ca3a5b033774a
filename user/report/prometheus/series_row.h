/* SPDX-License-Identifier: MIT */
/* One set of labels of the exporter, and its counters, which never decrease. */
#ifndef BPFSTAT_REPORT_PROMETHEUS_SERIES_ROW_H
#define BPFSTAT_REPORT_PROMETHEUS_SERIES_ROW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/readings/measurement.h"
#include "model/snapshot.h"

#define SERIES_OTHER "[other]"

enum level {
	LEVEL_HOST,
	LEVEL_CGROUP,
	LEVEL_PROCESS,
	LEVEL_THREAD,
};
#define LEVEL_COUNT (LEVEL_THREAD + 1)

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

	/* The interval under way. Its measurements are NULL until something has run in it. */
	uint64_t interval_on_cpu_ns;
	struct measurement *interval;
};

/* What a row has while it is on the page. */
struct series_values {
	struct series_sums served;
	struct series_sums held; /* joins `served` after the next page */
	bool has_held;
	bool is_new;       /* no page has had it yet */
	bool has_unserved; /* it has counts that no page has had yet */
	uint64_t last_run_ns;

	size_t threads;       /* alive at the end of the last interval */
	double busiest_ratio; /* the largest share of that interval that one of its threads ran */
	uint64_t interval_busiest_ns;
};

/* What a level does not use is zero. Names are untrusted bytes. */
struct series_labels {
	int32_t pid;
	int32_t tid;
	char process[THREAD_NAME_SIZE];
	char thread[THREAD_NAME_SIZE];
};

enum series_row_kind {
	SERIES_ROW_THREADS,
	SERIES_ROW_OTHER, /* all its labels are SERIES_OTHER */
	SERIES_ROW_IDLE,
	SERIES_ROW_UNATTRIBUTED,
};

struct series_row {
	enum series_row_kind kind;
	size_t live_threads;
	struct series_values *values; /* NULL while it is not on the page */

	/* From here on, the row's identity. */
	struct series_labels labels;
	char cgroup[];
};

/* "cgroup", "thread": as in --levels and in the names of metrics. */
const char *level_name(enum level level);

struct series_values *series_values_new(size_t event_count, uint64_t now_ns);
void series_values_free(struct series_values *values);

void series_values_add(struct series_values *values, const struct usage *usage, size_t event_count,
		       bool hold);
/* Ends the interval. Returns whether the row ran in it. */
bool series_values_settle(struct series_values *values, const struct event_set *events,
			  bool is_idle);
/* After a page has had the values. Returns whether anything had been held back. */
bool series_values_release(struct series_values *values, size_t event_count);

#endif
