/* SPDX-License-Identifier: MIT */
/*
 * The events, metrics and metric groups that a vendor's tables have for this CPU. Nothing is read
 * before the first question. Answers belong to the tables, and last as long as they do.
 */
#ifndef BPFSTAT_EVENTS_TABLES_TABLES_H
#define BPFSTAT_EVENTS_TABLES_TABLES_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "events/tables/table.h"
#include "model/metrics/definition.h"

/* What an installed perf lists, for the caller to free; or NULL, with the reason. */
typedef char *table_lister(struct error *error);

/* Each may be NULL. The strings must outlive the tables. */
struct table_sources {
	const char *path;          /* a file or a folder; see tree.h */
	table_lister *list;        /* asked if there is no path, and the machine has a core PMU */
	const char *pmu_directory; /* as for pmus_discover() */
};

struct event_tables;

struct event_tables *event_tables_open(const struct table_sources *sources);
void event_tables_free(struct event_tables *tables);

/* All calls below take NULL for tables that have nothing. */

/* Reads them now. It fails only for a path: without one, there may just be no table. */
int event_tables_load(struct event_tables *tables, struct error *error);
/* What the tables hold; nothing if they cannot be read. */
const struct table *event_tables_content(struct event_tables *tables);
/* Why no vendor's table is in use, or NULL if one is. */
const char *event_tables_obstacle(struct event_tables *tables);

/* With the built-in top-down ones that they lack. A hybrid CPU has one of a name for each `pmu`. */
int event_tables_metrics(struct event_tables *tables, const struct metric_definition **metrics,
			 size_t *count, struct error *error);
/* Only the built-in top-down metrics, of the levels up to `level`. No table is read for them. */
int event_tables_topdown(struct event_tables *tables, unsigned int level,
			 const struct metric_definition **metrics, size_t *count,
			 struct error *error);

/* perf's strcmp_cpuid_str(): whether this CPU is `pattern`, or on arm64 a later revision of it. */
bool event_tables_match_cpuid(struct event_tables *tables, const char *pattern);
/* One of perf's literals, such as "#smt_on". False if it is none, or has no value here. */
bool event_tables_literal(struct event_tables *tables, const char *name, double *value);

#endif
