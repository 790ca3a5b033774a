/* SPDX-License-Identifier: MIT */
/* What the fields of one entry mean. perf's files, its listing and Intel's files share most. */
#ifndef BPFSTAT_EVENTS_TABLES_ENTRY_H
#define BPFSTAT_EVENTS_TABLES_ENTRY_H

#include <jansson.h>

#include "events/pmu/pmu.h"
#include "events/tables/table.h"

/* NULL unless the field is a string that says something. */
const char *entry_text(const json_t *entry, const char *field);
/* Copies the fields that `entry` lacks. Returns the bytes of their text. */
size_t entry_inherit(json_t *entry, const json_t *standard);

/* Adds its event or its metric, if it has one. `core_type` stands in for a Unit, and may be NULL.
 */
void entry_add(struct table *table, const struct pmus *pmus, const json_t *entry,
	       const char *core_type, bool is_from_listing);

#endif
