/* SPDX-License-Identifier: MIT */
/* What the hooks say of their own work: their losses and their cost. */
#ifndef BPFSTAT_COLLECT_ACTIVITY_H
#define BPFSTAT_COLLECT_ACTIVITY_H

#include <stdint.h>

#include "collect/cpus.h"
#include "model/hook_load.h"
#include "model/snapshot.h"

/* Since the programs were loaded, over all CPUs. */
struct activity {
	uint64_t switches;
	uint64_t recursion_misses;
	uint64_t spared_reads;
	uint64_t failed_reads;
	uint64_t timed_switches;
	uint64_t timed_ns;
};

struct activity activity_read(const struct cpus *cpus);

/* Sets the snapshot's overhead, and the losses that the hooks count, to those since `start`. */
void activity_report(const struct cpus *cpus, const struct activity *start,
		     struct snapshot *snapshot);

/* Only the switch hook's part of that, which takes no system call. */
void activity_report_switches(const struct cpus *cpus, const struct activity *start,
			      struct overhead *overhead);

/* The hook's work on the counted CPUs alone, and now. `slices` is passed through. */
struct hook_work activity_of_counted(const struct cpus *cpus, uint64_t slices);

#endif
