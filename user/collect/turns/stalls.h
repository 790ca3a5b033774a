/* SPDX-License-Identifier: MIT */
/*
 * Holds up each CPU's rotation for a random number of turns, so that no load can keep step with it
 * for long. Every counter counts all the while.
 */
#ifndef BPFSTAT_COLLECT_TURNS_STALLS_H
#define BPFSTAT_COLLECT_TURNS_STALLS_H

#include "collect/cpus.h"
#include "events/event_list.h"

/* Each turn of a stall takes a descriptor on each CPU. */
#define LONGEST_STALL 15

struct cpu_decoys {
	int fds[LONGEST_STALL];
	unsigned int count;
	unsigned int enabled;
	uint64_t reopenings; /* of any CPU's counters, when these were opened */
};

struct stalls {
	const struct cpus *cpus;
	const struct event_list *events;
	unsigned int longest;      /* in turns */
	struct cpu_decoys *decoys; /* by CPU; NULL until they are prepared */
	unsigned short seed[3];
};

/* Opens what those of `cpus` lack. Returns 0, or the errno of one that has to go without. */
int stalls_prepare(struct stalls *stalls, const struct cpu_list *cpus);
void stalls_begin(struct stalls *stalls, const struct cpu_list *cpus);
/* Once the longest is over, and before a whole round is. */
void stalls_end(struct stalls *stalls);
void stalls_close(struct stalls *stalls);
/* Only closes the descriptors. */
void stalls_abandon(struct stalls *stalls);

#endif
