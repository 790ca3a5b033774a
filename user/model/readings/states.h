/* SPDX-License-Identifier: MIT */
/* The events of waits, taken together: where a thread's time went. */
#ifndef BPFSTAT_MODEL_READINGS_STATES_H
#define BPFSTAT_MODEL_READINGS_STATES_H

#include "model/readings/measurement.h"

#define NO_SUCH_EVENT (-1)

/* The first event that counts this wait, or NO_SUCH_EVENT. */
int states_find(const struct event_set *events, enum wait wait);
bool states_any(const struct event_set *events);
/* Whether they, with the time on a CPU, make up all of a thread's time. */
bool states_are_complete(const struct event_set *events);

/* The wait for a CPU that was due to other threads, not to a quota. */
uint64_t states_contended_ns(const struct event_set *events, const struct usage *usage);
/* Adds `ns` of one sleep. */
void states_add_rest(const struct event_set *events, struct usage *usage, enum wait sleep,
		     uint64_t ns);

#endif
