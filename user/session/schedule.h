/* SPDX-License-Identifier: MIT */
/* When a run takes its snapshots, and when its time is up. Pure: the caller reads the clock. */
#ifndef BPFSTAT_SESSION_SCHEDULE_H
#define BPFSTAT_SESSION_SCHEDULE_H

#include <stdint.h>

#define NEVER UINT64_MAX

/* In order of precedence. */
enum schedule_due {
	DUE_END_OF_DELAY,
	DUE_END_OF_RUN,
	DUE_END_OF_INTERVAL,
	DUE_SNAPSHOT,
	DUE_NOTHING,
};

/* Zero leaves each of these out. */
struct schedule_plan {
	uint64_t interval_ns;
	uint64_t interval_count;
	uint64_t duration_ns;
};

struct schedule {
	struct schedule_plan plan;
	uint64_t intervals_ended;
	uint64_t times[DUE_NOTHING]; /* when each is due, or NEVER */
};

/* During a delay, only snapshots fall due. After it, start again without one. */
void schedule_start(struct schedule *schedule, struct schedule_plan plan, uint64_t delay_ns,
		    uint64_t now);

enum schedule_due schedule_due(const struct schedule *schedule, uint64_t now);
uint64_t schedule_next_time(const struct schedule *schedule);

/* A snapshot has been taken, for this reason. Intervals that were slept through are skipped. */
void schedule_note_snapshot(struct schedule *schedule, enum schedule_due reason, uint64_t now);

#endif
