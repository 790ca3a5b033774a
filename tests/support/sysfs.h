/* SPDX-License-Identifier: MIT */
/*
 * Scratch folders laid out like the kernel's list of PMUs, for event_request.pmu_directory and for
 * the workload fake_pmu. Each also has an energy PMU, "power", and "uncore_imc_0".
 */
#ifndef BPFSTAT_SUPPORT_SYSFS_H
#define BPFSTAT_SUPPORT_SYSFS_H

#include "support/test.h"

#define BIG_CORE_TYPE 4
#define SMALL_CORE_TYPE 10

const char *sysfs_without_core(void);
/* With "cpu". */
const char *sysfs_with_core(void);
/* With "cpu_core" on the CPUs below `first_small_cpu`, and "cpu_atom" on the rest. */
const char *sysfs_hybrid(int first_small_cpu);

/* Adds `slots` and two of its shares to "cpu" or "cpu_core", and ordinary ones to "cpu_atom". */
const char *sysfs_add_topdown(const char *sysfs);

/* Adds or replaces a file, such as "cpu/format/event". */
void sysfs_write(const char *sysfs, const char *path, const char *line);

#endif
