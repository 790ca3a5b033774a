// SPDX-License-Identifier: MIT
#include "events/tables/tables.h"

#include <errno.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/memory.h"
#include "events/tables/cpuid.h"
#include "events/tables/literals.h"
#include "events/tables/reader.h"
#include "events/tables/topdown.h"
#include "events/tables/tree.h"

struct event_tables {
	struct table_sources sources;
	struct pmus *pmus; /* once they are needed */
	bool is_tried;
	bool is_read;
	struct error obstacle; /* if tried and not read */
	struct table content;
	struct table topdown[TOPDOWN_LEVELS];
};

struct event_tables *event_tables_open(const struct table_sources *sources)
{
	struct event_tables *tables = xcalloc(1, sizeof(*tables));

	tables->sources = *sources;
	return tables;
}

void event_tables_free(struct event_tables *tables)
{
	if (!tables)
		return;
	for (size_t i = 0; i < TOPDOWN_LEVELS; i++)
		table_free(&tables->topdown[i]);
	table_free(&tables->content);
	pmus_free(tables->pmus);
	free(tables);
}

static const struct pmus *pmus_of(struct event_tables *tables)
{
	if (!tables->pmus)
		tables->pmus = pmus_discover(tables->sources.pmu_directory);
	return tables->pmus;
}

static int read_listing(struct event_tables *tables, struct error *error)
{
	const struct table_reader reader = {
		.table = &tables->content,
		.pmus = pmus_of(tables),
		.origin = "perf list",
		.error = error,
	};
	char *text;
	int result;

	if (!reader.pmus->core_count)
		return error_set(error, ENODEV, "this machine has no hardware counters");
	if (!tables->sources.list)
		return error_set(error, ENOENT, "none was given");
	text = tables->sources.list(error);
	if (!text)
		return -1;
	result = table_read_text(&reader, text);
	free(text);
	if (!result && table_is_empty(reader.table))
		return error_set(error, ENOENT, "the installed perf has none for this CPU");
	return result;
}

static void read_all(struct event_tables *tables)
{
	struct table *content = &tables->content;
	const char *path = tables->sources.path;
	struct error ignored;

	tables->is_tried = true;
	tables->is_read =
		!(path ? table_read_path(content, pmus_of(tables), path, &tables->obstacle) :
			 read_listing(tables, &tables->obstacle));
	if (tables->is_read) {
		log_verbose("%s has %zu events and %zu metrics for this CPU",
			    path ? path : "the installed perf", content->event_count,
			    content->metric_count);
	} else {
		log_verbose("no event tables: %s", tables->obstacle.cause);
		table_free(content);
	}
	/* Where it fails, those who ask for top-down by itself are told why. */
	topdown_add(content, pmus_of(tables), TOPDOWN_LEVELS, &ignored);
}

int event_tables_load(struct event_tables *tables, struct error *error)
{
	if (!tables)
		return 0;
	if (!tables->is_tried)
		read_all(tables);
	if (tables->is_read || !tables->sources.path)
		return 0;
	*error = tables->obstacle;
	return -1;
}

const struct table *event_tables_content(struct event_tables *tables)
{
	static const struct table nothing;
	struct error ignored;

	return tables && !event_tables_load(tables, &ignored) ? &tables->content : &nothing;
}

const char *event_tables_obstacle(struct event_tables *tables)
{
	if (!tables)
		return "none was given";
	event_tables_content(tables);
	return tables->is_read ? NULL : tables->obstacle.cause;
}

int event_tables_metrics(struct event_tables *tables, const struct metric_definition **metrics,
			 size_t *count, struct error *error)
{
	const struct table *content = event_tables_content(tables);

	*metrics = content->metrics;
	*count = content->metric_count;
	return event_tables_load(tables, error);
}

int event_tables_topdown(struct event_tables *tables, unsigned int level,
			 const struct metric_definition **metrics, size_t *count,
			 struct error *error)
{
	struct table *table;

	if (!tables || level < 1 || level > TOPDOWN_LEVELS) {
		error_usage(error, "top-down level %u is not built in", level);
		return error_hint(error, "Intel's tables have it as the metric group TopdownL%u",
				  level);
	}
	table = &tables->topdown[level - 1];
	if (table_is_empty(table) && topdown_add(table, pmus_of(tables), level, error)) {
		table_free(table);
		return -1;
	}
	*metrics = table->metrics;
	*count = table->metric_count;
	return 0;
}

bool event_tables_match_cpuid(struct event_tables *tables, const char *pattern)
{
	char cpuid[CPUID_SIZE];

	cpuid_read(cpuid, tables ? pmus_next_core(pmus_of(tables), NULL) : NULL);
	return cpuid_matches(pattern, cpuid);
}

bool event_tables_literal(struct event_tables *tables, const char *name, double *value)
{
	return literal_read(name, tables ? pmus_next_core(pmus_of(tables), NULL) : NULL, value);
}
