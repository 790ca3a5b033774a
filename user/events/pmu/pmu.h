/* SPDX-License-Identifier: MIT */
/* The kernel's sources of events (PMUs), as sysfs describes them. */
#ifndef BPFSTAT_EVENTS_PMU_PMU_H
#define BPFSTAT_EVENTS_PMU_PMU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cpu_list.h"
#include "events/pmu/directory.h"

#define PMU_DIRECTORY "/sys/bus/event_source/devices"

struct pmu {
	const char *name;
	char *path;
	bool is_core; /* the CPU's own, which has cycles and instructions */
	/* On a hybrid machine, the CPUs of a core PMU's type. NULL for all CPUs. */
	struct cpu_list *cpus;
};

struct pmus {
	char *directory;
	struct directory names;
	struct pmu *items;
	size_t count;
	size_t core_count; /* above 1 on a hybrid machine */
};

/* Never NULL: without sysfs there are no PMUs. NULL for `directory` means PMU_DIRECTORY. */
struct pmus *pmus_discover(const char *directory);
void pmus_free(struct pmus *pmus);
/* A core type may list a CPU only once it is online. */
void pmus_reread_cpus(struct pmus *pmus);

/* NULL if there is none. Letter case is ignored. */
const struct pmu *pmus_find(const struct pmus *pmus, const char *name);
const struct pmu *pmus_find_type(const struct pmus *pmus, uint32_t type);

/* For a walk over the core PMUs, from NULL to NULL. */
const struct pmu *pmus_next_core(const struct pmus *pmus, const struct pmu *previous);

bool pmu_read_type(const struct pmu *pmu, uint32_t *type);
/* It counts for a socket or a device (uncore, energy), and cannot be opened on a task. */
bool pmu_is_shared(const struct pmu *pmu);
/* A NULL PMU, which stands for whichever the kernel picks, covers every CPU. */
bool pmu_covers(const struct pmu *pmu, int cpu);
/* The first of `cpus` that it covers, or -1. */
int pmu_first_cpu(const struct pmu *pmu, const struct cpu_list *cpus);

bool pmu_has_event(const struct pmu *pmu, const char *name);
/* Whether a named event is a level, such as a temperature, and not a count. */
bool pmu_event_is_gauge(const struct pmu *pmu, const char *name);

/* For the caller to free: its named events, and the terms that encode others. */
struct directory pmu_events(const struct pmu *pmu);
struct directory pmu_formats(const struct pmu *pmu);

#endif
