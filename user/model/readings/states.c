// SPDX-License-Identifier: MIT
#include "model/readings/states.h"

#include "model/readings/sparse.h"

int states_find(const struct event_set *events, enum wait wait)
{
	for (size_t i = 0; i < events->count; i++)
		if (events->infos[i].wait == wait && events->infos[i].support == SUPPORT_COUNTS)
			return (int)i;
	return NO_SUCH_EVENT;
}

bool states_any(const struct event_set *events)
{
	for (size_t i = 0; i < events->count; i++)
		if (events->infos[i].wait)
			return true;
	return false;
}

bool states_are_complete(const struct event_set *events)
{
	for (enum wait wait = WAIT_RUNQUEUE; wait < WAIT_COUNT; wait++)
		if (wait != WAIT_THROTTLED && states_find(events, wait) == NO_SUCH_EVENT)
			return false;
	return true;
}

static uint64_t count_of(const struct event_set *events, const struct usage *usage, enum wait wait)
{
	const int event = states_find(events, wait);

	return event == NO_SUCH_EVENT ? 0 : usage_count_of(usage, (size_t)event);
}

uint64_t states_contended_ns(const struct event_set *events, const struct usage *usage)
{
	return subtract_saturating(count_of(events, usage, WAIT_RUNQUEUE),
				   count_of(events, usage, WAIT_THROTTLED));
}

/* A sleep's event is enabled for all of a thread's time. */
void states_add_rest(const struct event_set *events, struct usage *usage, enum wait sleep,
		     uint64_t ns)
{
	for (size_t i = 0; i < events->count; i++) {
		const struct event_info *event = &events->infos[i];

		if (wait_is_sleep(event->wait) && event->support == SUPPORT_COUNTS)
			reading_add(&usage->readings[i],
				    &(struct reading){ .count = event->wait == sleep ? ns : 0,
						       .enabled_ns = ns,
						       .running_ns = ns });
	}
}
