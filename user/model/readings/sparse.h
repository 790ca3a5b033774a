/* SPDX-License-Identifier: MIT */
/*
 * Of hundreds of tracepoints a thread fires few, so its readings are kept without the others.
 * Those have the times and the reasons of the event before them, and no count or margin.
 */
#ifndef BPFSTAT_MODEL_READINGS_SPARSE_H
#define BPFSTAT_MODEL_READINGS_SPARSE_H

#include "model/event_info.h"
#include "model/snapshot.h"

static inline bool readings_are_many(size_t event_count)
{
	return event_count > COUNTER_LIMIT;
}

/* A limit on rows, lowered so that many events take no more memory than few can. */
static inline size_t rows_that_fit(size_t rows, size_t event_count)
{
	return readings_are_many(event_count) ? rows * COUNTER_LIMIT / event_count : rows;
}

/* Sets `sparse`, for the caller to free(), and lets go of `readings`. */
void usage_make_sparse(struct usage *usage, size_t event_count);
/* A copy that has `readings`. They are put into `room` unless the usage has them already. */
struct usage usage_spread_out(const struct usage *usage, struct reading *room, size_t event_count);
/*
 * For a sum, which starts without readings if events are many, and then has them only between these
 * two. It owns whichever it has. With few events, they do nothing.
 */
void usage_open(struct usage *sum, size_t event_count);
void usage_close(struct usage *sum, size_t event_count);
/* Of either kind of usage. */
uint64_t usage_count_of(const struct usage *usage, size_t event);

#endif
