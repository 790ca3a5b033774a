// SPDX-License-Identifier: MIT
#include "session/schedule.h"

#include "base/clock.h"

/* The collector looks after CPUs that came online at each snapshot. */
#define LONGEST_PERIOD_NS NS_PER_SECOND

static uint64_t after(uint64_t now, uint64_t span_ns)
{
	return span_ns ? now + span_ns : NEVER;
}

void schedule_start(struct schedule *schedule, struct schedule_plan plan, uint64_t delay_ns,
		    uint64_t now)
{
	*schedule = (struct schedule){
		.plan = plan,
		.times = {
			[DUE_END_OF_DELAY] = after(now, delay_ns),
			[DUE_END_OF_RUN] = delay_ns ? NEVER : after(now, plan.duration_ns),
			[DUE_END_OF_INTERVAL] = delay_ns ? NEVER : after(now, plan.interval_ns),
			[DUE_SNAPSHOT] = now + LONGEST_PERIOD_NS,
		},
	};
}

enum schedule_due schedule_due(const struct schedule *schedule, uint64_t now)
{
	enum schedule_due due = DUE_END_OF_DELAY;

	while (due < DUE_NOTHING && schedule->times[due] > now)
		due++;
	if (due == DUE_END_OF_INTERVAL &&
	    schedule->intervals_ended + 1 == schedule->plan.interval_count)
		return DUE_END_OF_RUN;
	return due;
}

uint64_t schedule_next_time(const struct schedule *schedule)
{
	uint64_t earliest = NEVER;

	for (enum schedule_due due = DUE_END_OF_DELAY; due < DUE_NOTHING; due++)
		if (schedule->times[due] < earliest)
			earliest = schedule->times[due];
	return earliest;
}

void schedule_note_snapshot(struct schedule *schedule, enum schedule_due reason, uint64_t now)
{
	uint64_t *tick = &schedule->times[DUE_END_OF_INTERVAL];
	const uint64_t interval_ns = schedule->plan.interval_ns;

	/* Without intervals, these are the only beat that a recording can go by. */
	if (interval_ns || reason == DUE_SNAPSHOT)
		schedule->times[DUE_SNAPSHOT] = now + LONGEST_PERIOD_NS;
	if (reason != DUE_END_OF_INTERVAL || !interval_ns)
		return;
	schedule->intervals_ended++;
	/* From the tick and not from now, so that lateness does not add up. */
	*tick += ((now - *tick) / interval_ns + 1) * interval_ns;
}
