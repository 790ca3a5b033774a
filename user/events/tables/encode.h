/* SPDX-License-Identifier: MIT */
/* From a table's event to its code on a PMU of this machine. */
#ifndef BPFSTAT_EVENTS_TABLES_ENCODE_H
#define BPFSTAT_EVENTS_TABLES_ENCODE_H

#include "events/pmu/event.h"
#include "events/tables/table.h"

/* `event` is the first of its name, as table_find_event() gives it. */

/* Whether the name, without a PMU, counts on that one. */
bool table_event_is_on(const struct table_event *event, const struct pmus *pmus,
		       const struct pmu *pmu);
/* Says why it counts on none, or not on `pmu` if that is set. Returns -1. */
int table_event_refuse(const struct table_event *event, const struct pmus *pmus,
		       const struct pmu *pmu, struct error *error);

/* As pmu_event_encode(), where one of `terms` is its name. The others replace the table's. */
int table_event_encode(struct pmu_event *encoded, const struct table_event *event,
		       const struct pmus *pmus, const struct pmu *pmu, const struct terms *terms,
		       struct error *error);

#endif
