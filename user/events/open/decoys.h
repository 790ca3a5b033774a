/* SPDX-License-Identifier: MIT */
/*
 * Events that count nothing and need no counter, but have a place in a PMU's rotation. The kernel
 * spends a turn on each that is enabled, and meanwhile the real events stay as they are.
 */
#ifndef BPFSTAT_EVENTS_OPEN_DECOYS_H
#define BPFSTAT_EVENTS_OPEN_DECOYS_H

#include <stddef.h>
#include <stdint.h>

#include "events/event_list.h"

/* A disabled one on the PMU that counts `event` on this CPU; or a negative errno: -ENOENT if
 * the event takes no turns there. */
int decoy_open(const struct event_list *events, size_t event, int cpu);

/* How long a turn lasts on the event's PMU; 0 if that is no core's, or sysfs does not say. */
uint64_t decoy_turn_ns(const struct event_list *events, size_t event);

#endif
