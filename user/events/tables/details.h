/* SPDX-License-Identifier: MIT */
/*
 * The text in which perf 6.1, which has no JSON, lists its tables with their details:
 *
 *	  l1d.replacement
 *	       [Lines brought into the cache, on as many
 *	        lines as it takes]
 *	        cpu/event=0x51,period=0x186a3,umask=0x1/
 *
 *	Metric Groups:
 *
 *	Summary:
 *	  IPC
 *	       [Instructions per cycle]
 *	       [INST_RETIRED.ANY / CLKS]
 */
#ifndef BPFSTAT_EVENTS_TABLES_DETAILS_H
#define BPFSTAT_EVENTS_TABLES_DETAILS_H

#include "events/pmu/pmu.h"
#include "events/tables/table.h"

bool details_recognize(const char *text);
/* Passes over the lines that it has no use for. */
void details_add(struct table *table, const struct pmus *pmus, const char *text);

#endif
