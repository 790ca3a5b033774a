/* SPDX-License-Identifier: MIT */
/*
 * The life and the budget of the exporter's series.
 *
 * Each interval is grouped as for any report, and each of its rows is added to one series row of
 * each level. A series row is a set of labels, and stands for several series. A new one is first
 * served as 0; until then its increments are held back from every level, so the levels add up on
 * every page. Memory grows with live threads and the room.
 */
#ifndef BPFSTAT_REPORT_PROMETHEUS_SERIES_H
#define BPFSTAT_REPORT_PROMETHEUS_SERIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "report/prometheus/levels.h"
#include "report/prometheus/values.h"

#define SERIES_OTHER "[other]"

enum series_row_kind {
	SERIES_ROW_THREADS,
	SERIES_ROW_OTHER, /* all its labels are SERIES_OTHER */
	SERIES_ROW_IDLE,
	SERIES_ROW_UNATTRIBUTED,
};

/* It exists while it has live threads or is on the page. */
struct series_row {
	enum series_row_kind kind;
	int64_t alive;
	struct series_values *values; /* NULL while it is not on the page */
	struct labels labels;
	char cgroup[]; /* which the labels point to */
};

/* The exporter's own state at the end of the last interval. */
struct series_health {
	uint64_t counted_ns;
	uint64_t snapshots;
	size_t cpu_count;
	uint32_t slots_used;
	uint32_t slots_total;
	struct losses losses;
	struct overhead overhead;
	enum status *statuses; /* of each event's total in that interval */
};

struct series;

/* The events' infos must outlive the series. */
struct series *series_new(const struct series_options *options, const struct event_set *events);
void series_free(struct series *series);

/* Costs time only for the threads that it lists. Counters grow, and rows expire, at an end. */
void series_add(struct series *series, const struct snapshot *snapshot, bool ends_interval);
/* After a page was made of the rows. True if the next page will differ, even if nothing runs. */
bool series_mark_served(struct series *series);

/* A level's rows, oldest first; each has values. Valid until the series next change. */
struct series_row *const *series_rows(const struct series *series, enum level level, size_t *count);
const struct series_health *series_health(const struct series *series);
const struct series_options *series_options(const struct series *series);
const struct event_set *series_events(const struct series *series);

#endif
