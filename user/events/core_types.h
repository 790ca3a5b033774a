/* SPDX-License-Identifier: MIT */
/* On a hybrid CPU: an event for each core type in place of their sum, or for one type only. */
#ifndef BPFSTAT_EVENTS_CORE_TYPES_H
#define BPFSTAT_EVENTS_CORE_TYPES_H

#include "events/event_list.h"
#include "events/syntax/resolve.h"

/* The types that each get an event of their own. With none, events stay as they are. */
struct core_types {
	const struct pmu *pmus[CORE_TYPE_LIMIT];
	size_t count;
	bool renames; /* "cycles" to "cpu_core/cycles/" */
};

int core_types_choose(struct core_types *types, const struct pmus *pmus,
		      const struct core_type_choice *choice, struct error *error);

/*
 * As resolver_resolve() for each of `specs`, but an event or a group comes once for each type.
 * An event that names its PMU stays as it is.
 */
int core_types_resolve(const struct core_types *types, struct resolver *resolver,
		       const struct event_specs *specs, struct error *error);

#endif
