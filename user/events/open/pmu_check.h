/* SPDX-License-Identifier: MIT */
/* What a PMU really does, found by trying it on one of its CPUs. */
#ifndef BPFSTAT_EVENTS_OPEN_PMU_CHECK_H
#define BPFSTAT_EVENTS_OPEN_PMU_CHECK_H

#include <stdbool.h>
#include <stdint.h>

#include "events/code.h"
#include "events/pmu/pmu.h"
#include "model/event_info.h"

#define BUSY_LOOP_ROUNDS 50000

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

struct pmu_check {
	struct loop_result cycles;
	struct loop_result instructions;
};

/*
 * Each of these runs a thread on a CPU of the PMU; one that the caller may not run on is never
 * used. `pmu` is NULL where sysfs names no core PMU.
 */

/* Counts a busy loop of BUSY_LOOP_ROUNDS. */
struct pmu_check pmu_check_counting(const struct pmus *pmus, const struct pmu *pmu);
/* The same for one event of any PMU. */
struct loop_result pmu_check_event(const struct pmus *pmus, const struct pmu *pmu,
				   struct event_code code);
/* Cycles and instructions answer for themselves. Other events count if either of them does. */
bool pmu_check_is_stuck(const struct pmu_check *check, enum event_role role);

struct pmu_capacity {
	int counters;             /* copies of one event that open as a group; 0 if unknown */
	int free_counters;        /* how many of them also got to run */
	uint64_t smallest_period; /* that sampling accepts; 0 if none */
};

/* Takes some milliseconds. */
struct pmu_capacity pmu_check_capacity(const struct pmus *pmus, const struct pmu *pmu);

#endif
