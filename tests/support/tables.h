/* SPDX-License-Identifier: MIT */
/* Event tables read inside the test, on a CPU whose id and PMUs are made up. */
#ifndef BPFSTAT_SUPPORT_TABLES_H
#define BPFSTAT_SUPPORT_TABLES_H

#include "events/tables/tables.h"
#include "support/events.h"

/* The formats and events that Linux 6.12 has in sysfs for such a core. */
enum core_kind {
	CORE_SKYLAKE,
	CORE_ICE_LAKE,
	CORE_SAPPHIRE_RAPIDS,
	CORE_GRACEMONT,
	CORE_CRESTMONT,
	CORE_ALDER_LAKE,  /* CPU 0 is big, and CPU 1 small */
	CORE_METEOR_LAKE, /* the same */
	CORE_ZEN,
	CORE_NEOVERSE_N1,
	CORE_NEOVERSE_N2,
	CORE_NEOVERSE_V,
};

struct simulated_cpu {
	const char *sysfs;
	struct event_tables *tables;
};

const char *sysfs_of_core(enum core_kind kind);

/* The id holds until the next call or the test's end. `path` may be NULL. */
struct simulated_cpu cpu_with_tables(const char *sysfs, const char *cpuid, const char *path);

/* "cpu 0x1d1", then config1 if it is set, and " + " before another PMU; or "refused: " and why. */
const char *cpu_encode(const struct simulated_cpu *cpu, const char *event);

/* The count of the event that cpu_encode() spells so. */
typedef double count_source(void *context, const char *code);

/* The events and metrics of a run that asks for those; or NULL. */
const struct event_list *cpu_bind(const struct simulated_cpu *cpu, struct metric_request metrics,
				  struct error *error);
/* Of one of the list's metrics, times its scale. It knows the operations of top-down. */
double metric_value(const struct event_list *list, size_t metric, count_source *count,
		    void *context);

#endif
