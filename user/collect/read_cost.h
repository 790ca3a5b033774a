/* SPDX-License-Identifier: MIT */
/* What it costs a hook to read the counters. In a virtual machine, each hardware read may trap. */
#ifndef BPFSTAT_COLLECT_READ_COST_H
#define BPFSTAT_COLLECT_READ_COST_H

#include <stdbool.h>
#include <stdint.h>

#include "collect/cpus.h"

/* In a flush and with warm caches, so a switch may pay somewhat more or less. */
struct read_cost {
	bool is_timed;
	uint64_t bare_ns; /* a flush that reads nothing */
	uint64_t all_ns;  /* what the counters add to that, on the type of core where it is most */
	uint64_t *event_ns; /* while the event has a counter; 0 if it needs none. For free() */
};

/*
 * Times flushes, which read as a switch does, with and without each counter. Call it between
 * cpus_prepare() and attaching the hooks; it leaves each CPU's state as it was.
 */
void read_cost_measure(struct read_cost *cost, const struct cpus *cpus,
		       const struct event_list *events);

#endif
