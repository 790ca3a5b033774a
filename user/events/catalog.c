// SPDX-License-Identifier: MIT
#include "events/catalog.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/undo.h"
#include "events/metrics/expansion.h"
#include "events/metrics/inputs.h"
#include "events/open/encoding.h"
#include "events/pmu/event.h"
#include "events/pmu/tracefs.h"
#include "events/pmu/vendor.h"
#include "events/syntax/modifiers.h"
#include "events/tables/encode.h"
#include "events/tables/groups.h"
#include "model/metrics/builtin.h"

struct catalog {
	const char *pattern; /* NULL for all of the kind */
	const struct event_kind *kind;
	catalog_visitor *visit;
	void *context;
	struct catalog_limits *limits;
	struct pmus *pmus;
	struct event_tables *tables;
	struct cpu_list online;
	struct hashmap tried_inputs; /* of metrics: for each text, whether it opens */
};

static bool matches(const char *pattern, const char *name)
{
	if (!pattern)
		return true;
	if (!name)
		return false;
	if (strpbrk(pattern, "*?["))
		return !fnmatch(pattern, name, FNM_CASEFOLD);
	return strcasestr(name, pattern);
}

static bool is_wanted(const struct catalog *catalog, const struct event_name *name)
{
	return matches(catalog->pattern, name->name) || matches(catalog->pattern, name->alias);
}

/* Returns an errno, or 0. */
static int try_on(struct event_variant *variant, int cpu, unsigned int excluded)
{
	const struct event_encoding encoding = { .excluded = excluded | MODIFIER_GUEST };
	const int fd = encoding_open(&encoding, variant, &(struct open_args){ cpu, -1, 0 });

	return fd < 0 ? -fd : close(fd);
}

static bool variant_opens(struct catalog *catalog, struct event_variant *variant)
{
	int errnum = try_on(variant, pmu_first_cpu(variant->pmu, &catalog->online), 0);

	if (!errno_is_denial(errnum))
		return !errnum;

	/* Most systems let anybody count a thread of their own, in user mode. */
	errnum = try_on(variant, -1, MODIFIER_KERNEL);
	if (!errnum)
		return true;
	if (variant_is_on_core(variant) && (!errno_is_denial(errnum) || !variant->pmu))
		return false;
	catalog->limits->has_untried = true;
	return true;
}

static bool any_variant_opens(struct catalog *catalog, struct event_encoding *encoding)
{
	for (size_t i = 0; i < encoding->variant_count; i++) {
		struct event_variant *variant = &encoding->variants[i];

		variant->code = topdown_stand_in(variant->pmu, variant->code);
		if (variant_opens(catalog, variant))
			return true;
	}
	return false;
}

/* `pmu` may be NULL. */
static bool opens(struct catalog *catalog, const struct pmu *pmu, struct event_code code)
{
	struct event_encoding encoding = { 0 };

	if (code_input(&code) != INPUT_COUNTER)
		return true;
	encoding_add(&encoding, catalog->pmus, pmu, code);
	return any_variant_opens(catalog, &encoding);
}

static void offer_builtin(void *context, const struct event_name *name)
{
	struct catalog *catalog = context;
	struct builtin builtin;

	if (is_wanted(catalog, name) && builtin_find(name->name, &builtin) &&
	    opens(catalog, NULL, builtin.code))
		catalog->visit(catalog->context, catalog->kind, name);
}

static void list_builtin(struct catalog *catalog, uint32_t type)
{
	builtin_visit(type, offer_builtin, catalog);
}

static void offer_pmu_event(struct catalog *catalog, const struct pmu *pmu, char *event)
{
	char *full_name = xasprintf("%s/%s/", pmu->name, event);
	struct event_name name = { .name = full_name };
	struct term term = { .name = event };
	struct pmu_event encoded = { 0 };
	struct error ignored;

	if (is_wanted(catalog, &name) &&
	    !pmu_event_encode(&encoded, pmu, &(struct terms){ .items = &term, .count = 1 },
			      &ignored) &&
	    opens(catalog, pmu, encoded.code)) {
		char *terms = file_read("%s/events/%s", pmu->path, event);
		char *description = xasprintf("%s%s%s", terms ? terms : "",
					      encoded.unit[0] ? ", in " : "", encoded.unit);

		name.description = description;
		catalog->visit(catalog->context, catalog->kind, &name);
		free(description);
		free(terms);
	}
	free(encoded.canonical);
	free(full_name);
}

static void list_pmu_events(struct catalog *catalog, uint32_t type)
{
	(void)type;
	for (size_t i = 0; i < catalog->pmus->count; i++) {
		const struct pmu *pmu = &catalog->pmus->items[i];
		struct directory events = pmu_events(pmu);

		for (size_t j = 0; j < events.count; j++)
			offer_pmu_event(catalog, pmu, events.names[j]);
		directory_free(&events);
	}
}

static void offer_vendor_event(void *context, const struct event_name *name)
{
	struct catalog *catalog = context;
	struct vendor_event event;
	struct error ignored;

	if (is_wanted(catalog, name) &&
	    !table_find_event(event_tables_content(catalog->tables), name->name) &&
	    vendor_find(name->name, &event, &ignored) > 0 && opens(catalog, NULL, event.code))
		catalog->visit(catalog->context, catalog->kind, name);
}

static bool table_event_opens(struct catalog *catalog, const struct table_event *event,
			      const struct pmu *pmu)
{
	struct pmu_event encoded;
	struct error ignored;

	if (!table_event_is_on(event, catalog->pmus, pmu) ||
	    table_event_encode(&encoded, event, catalog->pmus, pmu, &(struct terms){ 0 }, &ignored))
		return false;
	free(encoded.canonical);
	return opens(catalog, pmu, encoded.code);
}

static void offer_table_event(struct catalog *catalog, const struct table_event *event)
{
	const struct event_name name = { .name = event->name, .description = event->description };

	if (event->is_deprecated || !is_wanted(catalog, &name))
		return;
	for (const struct pmu *pmu = NULL; (pmu = pmus_next_core(catalog->pmus, pmu));) {
		if (table_event_opens(catalog, event, pmu)) {
			catalog->visit(catalog->context, catalog->kind, &name);
			return;
		}
	}
}

static void list_vendor_events(struct catalog *catalog, uint32_t type)
{
	const struct table *table = event_tables_content(catalog->tables);

	(void)type;
	for (size_t i = 0; i < table->event_count; i++)
		offer_table_event(catalog, table->events[i]);
	if (catalog->pmus->core_count)
		vendor_visit(offer_vendor_event, catalog);
}

static bool input_opens(struct catalog *catalog, const char *text)
{
	const struct event_request request = { .texts = &text,
					       .text_count = 1,
					       .tables = catalog->tables };
	struct event_list list;
	struct error ignored;
	bool does = !event_list_parse(&list, &request, &ignored);

	for (size_t i = 0; does && i < list.count; i++)
		does = !variant_is_on_core(&list.encodings[i]->variants[0]) ||
		       any_variant_opens(catalog, list.encodings[i]);
	event_list_free(&list);
	return does;
}

/* Hundreds of metrics have the same few inputs. */
static int check_input(void *context, const char *text, struct error *error)
{
	struct catalog *catalog = context;
	bool *does_open = hashmap_get(&catalog->tried_inputs, text, strlen(text));

	if (!does_open) {
		does_open = xcalloc(1, sizeof(*does_open));
		*does_open = input_opens(catalog, text);
		hashmap_put(&catalog->tried_inputs, text, strlen(text), does_open);
	}
	return *does_open ? 0 : error_set(error, ENOENT, "'%s' cannot be counted", text);
}

static bool metric_can_be_counted(struct catalog *catalog, const struct metric_definition *metric)
{
	const struct metric_scope scope = {
		.request = &(struct metric_request){ 0 },
		.events = &(struct event_list){ .pmus = catalog->pmus },
		.tables = catalog->tables,
		.check_event = check_input,
		.context = catalog,
	};
	struct expression expanded;
	struct error ignored;
	const bool can =
		!metric_expand(&expanded, &(struct known_metric){ metric, METRIC_FROM_TABLE, NULL },
			       &scope, &ignored) &&
		metric_inputs_fit(&expanded);

	expression_free(&expanded);
	return can;
}

/* The name is the metric's own or that of one of its groups. Either is visited once. */
static void offer_for_metric(struct catalog *catalog, const struct event_name *name,
			     const struct metric_definition *metric, struct hashmap *visited)
{
	if (!is_wanted(catalog, name) || hashmap_get(visited, name->name, strlen(name->name)) ||
	    !metric_can_be_counted(catalog, metric))
		return;
	hashmap_put(visited, name->name, strlen(name->name), visited);
	catalog->visit(catalog->context, catalog->kind, name);
}

static void list_metrics(struct catalog *catalog, uint32_t type)
{
	const struct table *table = event_tables_content(catalog->tables);
	struct hashmap visited = { 0 };

	(void)type;
	/* Nobody need ask for the first built-in one. */
	for (size_t i = RATIO_CPUS_USED + 1; i < BUILTIN_METRIC_COUNT + table->metric_count; i++) {
		const struct metric_definition *metric =
			i < BUILTIN_METRIC_COUNT ? &builtin_metrics[i].definition :
						   &table->metrics[i - BUILTIN_METRIC_COUNT];
		const struct event_name name = { .name = metric->name,
						 .description = metric->description };

		offer_for_metric(catalog, &name, metric, &visited);
	}
	hashmap_clear(&visited, NULL);
}

static void list_metric_groups(struct catalog *catalog, uint32_t type)
{
	const struct table *table = event_tables_content(catalog->tables);
	struct hashmap visited = { 0 };

	(void)type;
	for (size_t i = 0; i < table->metric_count; i++) {
		const struct metric_definition *metric = &table->metrics[i];
		char *groups = metric->groups ? xstrdup(metric->groups) : NULL, *rest = groups;

		for (struct event_name name = { 0 };
		     (name.name = strsep(&rest, METRIC_GROUP_SEPARATOR));) {
			name.description = table_group_description(table, name.name);
			offer_for_metric(catalog, &name, metric, &visited);
		}
		free(groups);
	}
	hashmap_clear(&visited, NULL);
}

static int offer_tracepoint(void *context, const char *tracepoint, uint64_t id)
{
	const struct catalog *catalog = context;
	const struct event_name name = { .name = tracepoint };

	(void)id;
	if (is_wanted(catalog, &name))
		catalog->visit(catalog->context, catalog->kind, &name);
	return 0;
}

static void list_tracepoints(struct catalog *catalog, uint32_t type)
{
	const int tracefs = tracefs_open(&catalog->limits->tracepoint_error);
	UNDO_WITHOUT_MEMORY(undo_open, &tracefs);

	(void)type;
	catalog->limits->lacks_tracepoints = tracefs < 0;
	if (tracefs < 0)
		return;
	tracefs_visit(tracefs, "*:*", offer_tracepoint, catalog);
	close(tracefs);
}

static const struct {
	struct event_kind kind;
	void (*list)(struct catalog *catalog, uint32_t type);
	uint32_t type; /* for list_builtin() */
} kinds[] = {
	{ { "software", "Software events", false }, list_builtin, PERF_TYPE_SOFTWARE },
	{ { "scheduler", "Scheduler events", false }, list_builtin, TYPE_TASK_EVENT },
	{ { "hardware", "Hardware events", false }, list_builtin, PERF_TYPE_HARDWARE },
	{ { "cache", "Cache events", false }, list_builtin, PERF_TYPE_HW_CACHE },
	{ { "pmu", "PMU events", false }, list_pmu_events, 0 },
	{ { "vendor", "Vendor events", false }, list_vendor_events, 0 },
	{ { "tracepoint", "Tracepoints", false }, list_tracepoints, 0 },
	{ { "metric", "Metrics", true }, list_metrics, 0 },
	{ { "metricgroup", "Metric groups", true }, list_metric_groups, 0 },
};

void catalog_visit(const char *pattern, struct event_tables *tables, catalog_visitor *visit,
		   void *context, struct catalog_limits *limits)
{
	struct catalog catalog = {
		.pattern = pattern,
		.visit = visit,
		.context = context,
		.limits = limits,
		.tables = tables,
		.pmus = pmus_discover(NULL),
	};
	size_t first = 0, end = ARRAY_SIZE(kinds);
	struct error ignored;

	*limits = (struct catalog_limits){ 0 };
	/* Without the list, events are tried on the calling thread. */
	cpu_list_read(&catalog.online, "online", &ignored);
	for (size_t i = 0; pattern && i < ARRAY_SIZE(kinds); i++) {
		if (strcasecmp(pattern, kinds[i].kind.name))
			continue;
		catalog.pattern = NULL;
		first = i;
		end = i + 1;
	}
	for (size_t i = first; i < end; i++) {
		catalog.kind = &kinds[i].kind;
		kinds[i].list(&catalog, kinds[i].type);
	}
	hashmap_clear(&catalog.tried_inputs, free);
	pmus_free(catalog.pmus);
}
