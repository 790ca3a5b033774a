/* SPDX-License-Identifier: MIT */
/* The counted CPUs: their epoch, their gate and their counters, through hotplug. */
#ifndef BPFSTAT_COLLECT_CPUS_H
#define BPFSTAT_COLLECT_CPUS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/cpu_list.h"
#include "base/error.h"
#include "collect/loading/programs.h"
#include "collect/maps.h"
#include "events/open/counters.h"
#include "model/source.h"

struct cpus {
	const struct programs *programs;
	const struct maps *maps;
	struct counters *counters;

	struct cpu_list possible;
	struct cpu_list counted;       /* may hold CPUs that are offline */
	struct cpu_list online;        /* those of `counted` that answered the last flush */
	struct cpu_list seen;          /* those of `counted` that have been online */
	struct cpu_list with_counters; /* those whose counters the hooks can read */
	struct flush_arguments state;
	uint64_t reopenings;
	uint64_t cut_misses;      /* when they were last read */
	uint64_t refused_flushes; /* those of them that lost nothing */
	bool leaves_some_out;     /* of the possible */
	bool began_with_gap;      /* some event was waiting for a counter */
};

/* `wanted` is NULL for all CPUs. */
int cpus_choose(struct cpus *cpus, const struct cpu_list *wanted, bool spare_isolated,
		struct error *error);
/* The highest possible CPU, plus one. */
uint32_t cpus_limit(const struct cpus *cpus);

/* Sets up each CPU's state, before the hooks are attached. */
int cpus_prepare(struct cpus *cpus, struct error *error);

/* Charges the threads now running. On return, every CPU has this epoch and this gate. */
int cpus_flush(struct cpus *cpus, uint64_t epoch, bool counting, struct error *error);

/*
 * Replaces the counters of each CPU that has been offline; one that cannot get new ones goes on
 * reporting gaps. Sets a bit in `unverified` for each counter that may have had a gap which the
 * hooks could not see, which happens only without bpf_perf_event_read_value.
 */
int cpus_reopen_counters(struct cpus *cpus, uint64_t *unverified, struct error *error);

#endif
