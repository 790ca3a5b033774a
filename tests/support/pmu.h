/* SPDX-License-Identifier: MIT */
/* For tests on a real PMU: copies of `instructions:u`, and somebody else who wants its counters. */
#ifndef BPFSTAT_SUPPORT_PMU_H
#define BPFSTAT_SUPPORT_PMU_H

#include "support/report.h"

#define PMU_MAX_COUNTERS 24

/* Pinned events on one CPU, as another user would open them. They go when the test ends. */
struct competitor {
	int fds[PMU_MAX_COUNTERS];
	int count;
};

/*
 * Keeps the test and what it starts on one CPU, and returns how many counters there are free to
 * count instructions. Skips the test if there are fewer than two.
 */
int require_pmu(void);

/* For -e: that many copies of the event, named as pmu_copy() says, from 0. */
const char *pmu_copies(int count);
const char *pmu_copy(int index);

/* Takes `count` of the free counters. */
struct competitor *competitor_start(int count);
/* False if one of its events has ever been off its counter. */
bool competitor_kept_its_counters(const struct competitor *competitor);

#endif
