/* SPDX-License-Identifier: MIT */
/*
 * The life of the exporter's series.
 *
 * Each interval is grouped as for any report, and each of its rows is added to one series row of
 * each level: its own if the budget gives it room, else [other]. Memory grows with live threads
 * and the room.
 */
#ifndef BPFSTAT_REPORT_PROMETHEUS_SERIES_H
#define BPFSTAT_REPORT_PROMETHEUS_SERIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "report/prometheus/series_row.h"

/* The exporter's own state at the end of the last interval. */
struct series_health {
	uint64_t counted_ns;
	uint64_t snapshots;
	uint64_t evictions; /* of rows */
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

/* Counters grow, and rows expire, at an end. Between two, it costs time only for listed threads. */
void series_add(struct series *series, const struct snapshot *snapshot, bool ends_interval,
		const struct audience *audience);

/* It grows whenever the page changes, and is at least 1. */
uint64_t series_edition(const struct series *series);
/* The lowest `born_by` that gives the same page as this one, so that equal pages compare equal. */
uint64_t series_last_birth(const struct series *series, uint64_t born_by);

/* A level's rows, oldest first; each has values. Valid until the series next change. */
const struct series_rows *series_shown(const struct series *series, enum level level);
const struct series_health *series_health(const struct series *series);
const struct series_options *series_options(const struct series *series);
const struct event_set *series_events(const struct series *series);

#endif
