/* SPDX-License-Identifier: MIT */
/* What a table holds, whichever format it came in. A zeroed struct is empty. Texts are untrusted.
 */
#ifndef BPFSTAT_EVENTS_TABLES_TABLE_H
#define BPFSTAT_EVENTS_TABLES_TABLE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/hashmap.h"
#include "model/metrics/definition.h"

#define TABLE_NAME_LIMIT 255
#define TABLE_GROUPS_LIMIT 1024 /* in bytes, of all of one metric's */

struct table_event {
	const char *name;  /* in lower case */
	const char *pmu;   /* NULL for the core, of whichever type */
	const char *terms; /* "event=0xd1,umask=0x8" */
	const char *flaw;  /* or NULL: why the terms are not to be used */
	const char *description;
	const char *unit;
	double scale; /* 0 stands for 1 */
	bool is_uncore;
	bool is_deprecated;
	struct table_event *namesake; /* the next of this name, on another PMU */
};

/* The NMI watchdog takes a counter, and so does the other thread of an older core. */
struct counter_rivals {
	bool are_known;
	bool has_watchdog;
	bool has_smt;
};

struct table {
	struct table_event **events; /* the first of each name */
	size_t event_count, event_capacity;
	struct metric_definition *metrics;
	size_t metric_count, metric_capacity;
	size_t bytes_read;            /* for its readers to count */
	struct counter_rivals rivals; /* for them to look up, at the first metric that cares */

	/* Private. */
	struct hashmap events_by_name, metrics_by_name, group_descriptions;
	void **blocks;
	size_t block_count, block_capacity;
};

/*
 * These copy what they are given, and leave out a name past the limit. An event that comes again
 * with other terms has a flaw. A metric that comes again only joins more groups.
 */
void table_add_event(struct table *table, const struct table_event *event);
void table_add_metric(struct table *table, const struct metric_definition *metric);
void table_describe_group(struct table *table, const char *name, const char *description);

/* NULL if there is none. Letter case is ignored. */
const struct table_event *table_find_event(const struct table *table, const char *name);
const char *table_group_description(const struct table *table, const char *name);

bool table_is_empty(const struct table *table);
/* Leaves it empty. */
void table_free(struct table *table);

#endif
