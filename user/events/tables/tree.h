/* SPDX-License-Identifier: MIT */
/* Finding the files for this CPU under the path that the user gave. */
#ifndef BPFSTAT_EVENTS_TABLES_TREE_H
#define BPFSTAT_EVENTS_TABLES_TREE_H

#include "base/error.h"
#include "events/pmu/pmu.h"
#include "events/tables/table.h"

/*
 * `path` is a mapfile.csv, its folder, or one above that in Linux's source: then the CPU's id picks
 * the files. Any other file, or folder of JSON files, is taken to be for this CPU.
 */
int table_read_path(struct table *table, const struct pmus *pmus, const char *path,
		    struct error *error);

#endif
