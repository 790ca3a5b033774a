/* SPDX-License-Identifier: MIT */
/* A CPU's id as perf spells it: "GenuineIntel-6-8F-4", or an Arm core's "0x00000000410fd493". */
#ifndef BPFSTAT_EVENTS_TABLES_CPUID_H
#define BPFSTAT_EVENTS_TABLES_CPUID_H

#include <stdbool.h>

#include "events/pmu/pmu.h"

#define CPUID_SIZE 64
#define CPUID_VARIABLE "PERF_CPUID"

/* Of the cores of `pmu`, which may be NULL; "" if unknown. CPUID_VARIABLE overrides it. */
void cpuid_read(char cpuid[CPUID_SIZE], const struct pmu *pmu);
bool cpuid_is_arm(const char *cpuid);

/*
 * An x86 pattern is a regular expression for the id, with or without the stepping. An Arm pattern
 * is an id, and also matches later revisions of that core.
 */
bool cpuid_matches(const char *pattern, const char *cpuid);

#endif
