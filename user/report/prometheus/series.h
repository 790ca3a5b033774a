/* SPDX-License-Identifier: MIT */
/*
 * Cumulative series made from snapshots: what the exporter serves.
 *
 * Each thread's increments go to one row of each level. A row is a set of labels, and stands for
 * several series. A new row is first served as 0; until then its increments are held back from
 * every level, so the levels add up on every page. Memory grows with live threads and the room.
 */
#ifndef BPFSTAT_REPORT_PROMETHEUS_SERIES_H
#define BPFSTAT_REPORT_PROMETHEUS_SERIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/readings/measurement.h"
#include "model/snapshot.h"
#include "report/prometheus/series_row.h"

struct series_options {
	bool levels[LEVEL_COUNT];
	bool with_tids;
	bool no_fold;
	uint64_t expiry_ns; /* a row expires when it has been idle for so long, and served */

	/* In series. The host's rows and each level's [other] take none of the room. */
	size_t room;
	size_t row_size[LEVEL_COUNT];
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

/* Costs time only for the threads that the snapshot lists. */
void series_add(struct series *series, const struct snapshot *snapshot);
/* Scales what was added since the last call and counts it in; then expires rows. */
void series_end_interval(struct series *series);
/* After a page was made of the rows. True if the next page will differ, even without news. */
bool series_mark_served(struct series *series);

/* A level's rows, oldest first; each has values. Valid until the series next change. */
struct series_row *const *series_rows(const struct series *series, enum level level, size_t *count);
const struct series_health *series_health(const struct series *series);
const struct series_options *series_options(const struct series *series);
const struct event_set *series_events(const struct series *series);

#endif
