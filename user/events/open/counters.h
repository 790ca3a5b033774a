/* SPDX-License-Identifier: MIT */
/* The perf counters of a run: each event opened once on each CPU, and left running. */
#ifndef BPFSTAT_EVENTS_OPEN_COUNTERS_H
#define BPFSTAT_EVENTS_OPEN_COUNTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cpu_list.h"
#include "base/error.h"
#include "events/event_list.h"

struct counters;

/*
 * Opens and enables the events that have a counter on `cpus`. Sets each event's `support`, `filter`
 * and `core_types`, and takes default events that do not count or fit here off the list, which must
 * outlive the counters. A CPU that has gone offline stays closed. NULL on failure.
 */
struct counters *counters_open(struct event_list *events, const struct cpu_list *cpus,
			       struct error *error);
void counters_close(struct counters *counters);
/* Only closes the descriptors; see collector_abandon(). */
void counters_abandon(struct counters *counters);

/* Counters are numbered from 0. An event that needs none, or did not open, has -1. */
size_t counters_count(const struct counters *counters);
int counters_index(const struct counters *counters, size_t event);

/* -1 if the CPU is not open, or is of a core type that lacks the event. */
int counters_fd(const struct counters *counters, int cpu, size_t counter);

/* On this CPU, it is in a group with the counter before it. */
bool counters_joins_previous(const struct counters *counters, int cpu, size_t counter);
/* One of perf's software events, in no group with hardware: it counts whenever its CPU runs. */
bool counters_is_plain_software(const struct counters *counters, size_t counter);

struct counters_health {
	bool dead;         /* never opened, or the CPU has been offline since: reopen it */
	uint64_t with_gap; /* a bit for each counter that has been off since the last check */
	bool takes_turns;  /* one has been off for more than a moment, since it was opened */
};

/* Reads an online CPU's counters with read(2), and re-enables pinned ones that lost their place. */
struct counters_health counters_check(struct counters *counters, int cpu);

/* Closes what the CPU had, then opens and enables it afresh. On failure it stays closed. */
int counters_reopen(struct counters *counters, int cpu, struct error *error);

#endif
