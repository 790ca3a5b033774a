/* SPDX-License-Identifier: MIT */
/* Shared by counters.c, which opens and reads the counters, and counters_close.c. */
#ifndef BPFSTAT_EVENTS_OPEN_COUNTERS_STATE_H
#define BPFSTAT_EVENTS_OPEN_COUNTERS_STATE_H

#include "base/cpu_list.h"
#include "events/event_list.h"
#include "events/open/witness.h"

struct counter {
	int fd;
	bool holds_hardware;
	uint64_t missed_ns; /* enabled minus running, at the last check */
};

struct cpu_counters {
	struct witness witness;
	size_t count; /* of the events, when the CPU was opened */
	struct counter by_event[];
};

struct counters {
	struct event_list *events;
	size_t count;
	size_t event_of[COUNTER_LIMIT];
	size_t cpu_count;                          /* at the start */
	struct cpu_counters *cpus[CPU_LIST_LIMIT]; /* NULL while a CPU is closed */
};

void counter_close(struct counter *counter);
void counters_close_cpu(struct counters *counters, int cpu);

#endif
