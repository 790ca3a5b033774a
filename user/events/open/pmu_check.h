/* SPDX-License-Identifier: MIT */
/* What a PMU really does, found by trying it on one of its CPUs. */
#ifndef BPFSTAT_EVENTS_OPEN_PMU_CHECK_H
#define BPFSTAT_EVENTS_OPEN_PMU_CHECK_H

#include <stdbool.h>
#include <stdint.h>

#include "events/code.h"
#include "events/open/probes.h"
#include "events/pmu/pmu.h"
#include "model/event_info.h"

enum verdict {
	VERDICT_UNTESTED, /* no CPU of the PMU is allowed, or others hold all counters */
	VERDICT_ABSENT,
	VERDICT_DENIED,
	VERDICT_STUCK,
	VERDICT_COUNTS,
};

struct loop_result {
	enum verdict verdict;
	uint64_t count;
};

/* Set the PMU, and zero the rest. Each probe runs once, when it is first needed. */
struct pmu_check {
	const struct pmus *pmus;
	const struct pmu *pmu;
	bool is_tried[PROBE_COUNT];
	struct loop_result results[PROBE_COUNT];
};

/*
 * Each of these runs a thread on a CPU of the PMU; one that the caller may not run on is never
 * used. `pmu` is NULL where sysfs names no core PMU.
 */

struct loop_result pmu_check_probe(struct pmu_check *check, size_t probe);
/* Counts all the loops with one event of any PMU, which is stuck if none of them moves it. */
struct loop_result pmu_check_event(const struct pmus *pmus, const struct pmu *pmu,
				   struct event_code code);
/* Whether an event of a core PMU opens and runs, but cannot be trusted to count. */
bool pmu_check_is_stuck(struct pmu_check *check, struct event_code code, enum event_role role);

struct pmu_capacity {
	int counters;             /* copies of one event that open as a group; 0 if unknown */
	int free_counters;        /* how many of them also got to run */
	uint64_t smallest_period; /* that sampling accepts; 0 if none */
};

/* Takes some milliseconds. */
struct pmu_capacity pmu_check_capacity(const struct pmus *pmus, const struct pmu *pmu);

#endif
