// SPDX-License-Identifier: MIT
#include "model/metrics/builtin.h"

#define NUMBER(key, formula, help) \
	{ \
		.name = (key), .expression = (formula), .description = (help), .scale = 1 \
	}
#define PERCENT(key, formula, help) \
	{ \
		.name = (key), .expression = (formula), .description = (help), .unit = "%", \
		.scale = 100 \
	}

const struct builtin_metric builtin_metrics[BUILTIN_METRIC_COUNT] = {
	[RATIO_CPUS_USED] = {
		PERCENT("cpus_used", "on_cpu_ns / counted_ns", "time on a CPU over the time counted"),
		"CPU%", ROLE_OTHER, ROLE_OTHER,
	},
	/* Enabled time, not time on a CPU: it leaves out cores of a type that lacks the event. */
	[RATIO_GHZ] = {
		NUMBER("ghz", "cycles / enabled_ns(cycles)", "the clock rate while running"),
		"GHz", ROLE_CYCLES, ROLE_OTHER,
	},
	[RATIO_IPC] = {
		NUMBER("ipc", "instructions / cycles", "instructions per cycle"),
		"IPC", ROLE_INSTRUCTIONS, ROLE_CYCLES,
	},
	[RATIO_BRANCH_MISS_RATE] = {
		PERCENT("branch_miss_rate", "branch\\-misses / branches", "mispredicted branches"),
		"branch miss%", ROLE_BRANCH_MISSES, ROLE_BRANCHES,
	},
	[RATIO_CACHE_MISS_RATE] = {
		PERCENT("cache_miss_rate", "cache\\-misses / cache\\-references", "references that missed"),
		"cache miss%", ROLE_CACHE_MISSES, ROLE_CACHE_REFERENCES,
	},
	[RATIO_L1D_MISS_RATE] = {
		PERCENT("l1d_miss_rate", "L1\\-dcache\\-load\\-misses / L1\\-dcache\\-loads", "loads that missed the L1 data cache"),
		"L1d miss%", ROLE_L1D_LOAD_MISSES, ROLE_L1D_LOADS,
	},
	[RATIO_LLC_MISS_RATE] = {
		PERCENT("llc_miss_rate", "LLC\\-load\\-misses / LLC\\-loads", "loads that missed the last-level cache"),
		"LLC miss%", ROLE_LLC_LOAD_MISSES, ROLE_LLC_LOADS,
	},
};
