/* SPDX-License-Identifier: MIT */
/*
 * How much of the counted CPUs the switch hook takes, judged so that noise cannot raise it.
 *
 * The hook times one run in a few hundred. If a hypervisor takes the CPU away during that one,
 * the estimate is off by seconds. So a window's estimate is believed only as far as the timings
 * at the start, or both windows before it, bear it out.
 */
#ifndef BPFSTAT_MODEL_HOOK_LOAD_H
#define BPFSTAT_MODEL_HOOK_LOAD_H

#include <stdint.h>

#include "model/snapshot.h"

/* Above this share of the counted CPUs, the user is warned. */
#define HOOK_LOAD_LIMIT 0.02

/* Running totals, over the counted CPUs. */
struct hook_work {
	uint64_t time_ns;
	uint64_t switches;
	uint64_t slices;       /* of targets: each ended with a read of the counters, */
	uint64_t spared_reads; /* but for these */
	uint64_t timed_switches;
	uint64_t timed_ns;
};

/* Set the first three, and leave the rest zero. */
struct hook_meter {
	uint64_t bare_ns; /* what a run of the hook should take without reads */
	uint64_t read_ns; /* and what those add */
	struct hook_work window_start;
	double earlier_means_ns[2];
	struct hook_load peak;
};

/* Ends the window, if it is long enough to be judged. */
void hook_meter_update(struct hook_meter *meter, const struct hook_work *now, unsigned int cpus);

#endif
