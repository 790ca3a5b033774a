/* SPDX-License-Identifier: MIT */
/*
 * For a collector whose target `is_self`: what the calling thread's odometer advances between pairs
 * of calls. None of this takes a lock or minds what the reader is doing.
 */
#ifndef BPFSTAT_COLLECT_TRIP_H
#define BPFSTAT_COLLECT_TRIP_H

#include "model/source.h"

struct trip;

/* NULL without memory. It is for free(), and can be read after the collector is closed. */
struct trip *trip_new(struct source *collector);

/*
 * Each makes one system call if an event needs a counter or one of the kernel's totals, and else
 * none. Both must be called by the same thread.
 */
int trip_begin(struct trip *trip, struct error *error);
int trip_end(struct trip *trip, struct error *error);
/* Whether the calling thread made the last begin. */
bool trip_is_callers(const struct trip *trip);
/* Forgets the pairs so far, but not one that has begun. */
void trip_clear(struct trip *trip);

/* The sum of the pairs. `sample->usage.readings` must have room for each event. */
void trip_read(struct trip *trip, struct thread_sample *sample);
/* From each begin to its end. */
uint64_t trip_elapsed_ns(const struct trip *trip);
/* Of the first begin and the last end, by CLOCK_REALTIME. */
void trip_dates(const struct trip *trip, uint64_t *started_ns, uint64_t *ended_ns);
struct losses trip_losses(const struct trip *trip);
/* Brings the switch hook's figures up to date, while the collector is open. */
void trip_update_overhead(const struct trip *trip, struct overhead *overhead);

/* Nothing that the calling thread does is counted from here on. Before the collector's start. */
int trip_spare_thread(struct source *collector, struct error *error);

#endif
