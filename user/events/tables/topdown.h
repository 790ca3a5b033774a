/* SPDX-License-Identifier: MIT */
/*
 * Top-down metrics that need no table. A core can start some operations in each cycle, its slots;
 * level 1 says which share of them retired, was wasted, or stayed empty for the front or back end.
 */
#ifndef BPFSTAT_EVENTS_TABLES_TOPDOWN_H
#define BPFSTAT_EVENTS_TABLES_TOPDOWN_H

#include "base/error.h"
#include "events/pmu/pmu.h"
#include "events/tables/table.h"

#define TOPDOWN_LEVELS 2

/*
 * Adds the levels up to `level` for each core type that has them. No formula refers to another.
 * Fails if none has `level` itself, though it may have added a lower one.
 */
int topdown_add(struct table *table, const struct pmus *pmus, unsigned int level,
		struct error *error);

#endif
