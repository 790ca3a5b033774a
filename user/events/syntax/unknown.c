// SPDX-License-Identifier: MIT
#include "events/syntax/unknown.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "base/letters.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "events/pmu/tracefs.h"
#include "events/pmu/vendor.h"
#include "events/syntax/builtin.h"
#include "events/syntax/modifiers.h"

#define BREAKPOINT_PREFIX "mem:0"

bool unknown_event_is_evident(const struct event_spec *spec, struct error *error)
{
	const size_t length = strcspn(spec->name, ":");
	unsigned int modifiers = 0;
	struct builtin builtin;
	bool is_builtin;
	char *head;

	if (!spec->name[length])
		return false;
	if (starts_with(spec->name, BREAKPOINT_PREFIX)) {
		error_usage(error, "breakpoints such as '%s' are not supported", spec->text);
		error_hint(error,
			   "an address belongs to one process; count it with `perf stat -p`");
		return true;
	}
	head = memory_check(strndup(spec->name, length));
	/* Cache names are left out: "node" or "branch" may well become a system of tracepoints. */
	is_builtin = builtin_find(head, &builtin) &&
		     (builtin.code.type != PERF_TYPE_HW_CACHE || strchr(head, '-'));
	free(head);
	if (is_builtin && !modifiers_parse(&modifiers, spec->name + length + 1, error)) {
		error_usage(error, "bad modifiers in '%s'", spec->text);
		error_hint(error, "write each letter once, after one colon, as in %s:uk",
			   builtin.name);
	}
	return is_builtin;
}

static void offer_name(void *context, const struct event_name *name)
{
	suggestion_offer(context, name->name);
	if (name->alias)
		suggestion_offer(context, name->alias);
}

static int offer_tracepoint(void *context, const char *name, uint64_t id)
{
	(void)id;
	suggestion_offer(context, name);
	return 0;
}

static void offer_pmu(struct suggestion *suggestion, const struct pmu *pmu)
{
	struct directory events = pmu_events(pmu);

	for (size_t i = 0; i < events.count; i++)
		suggestion_offer(suggestion, events.names[i]);
	directory_free(&events);
}

static void offer_table(struct suggestion *suggestion, const struct table *table)
{
	for (size_t i = 0; i < table->event_count; i++)
		if (!table->events[i]->is_uncore)
			suggestion_offer(suggestion, table->events[i]->name);
}

static void offer_events(struct suggestion *suggestion, const struct pmus *pmus, int tracefs)
{
	static const uint32_t types[] = { PERF_TYPE_HARDWARE, PERF_TYPE_SOFTWARE, TYPE_TASK_EVENT,
					  PERF_TYPE_HW_CACHE };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		builtin_visit(types[i], offer_name, suggestion);
	for (size_t i = 0; i < pmus->count; i++)
		if (!pmu_is_shared(&pmus->items[i]))
			offer_pmu(suggestion, &pmus->items[i]);
	vendor_visit(offer_name, suggestion);
	if (tracefs >= 0 && (!suggestion->best[0] || strpbrk(suggestion->typed, ":_")))
		tracefs_visit(tracefs, "*:*", offer_tracepoint, suggestion);
}

int unknown_event(const struct event_spec *spec, const struct pmus *pmus,
		  struct event_tables *tables, int tracefs, struct error *error)
{
	struct suggestion suggestion = { .typed = spec->name };
	const char *obstacle = event_tables_obstacle(tables) ? vendor_obstacle() : NULL;

	if (event_name_is_of_probe(spec->name, error))
		return -1;
	if (strpbrk(spec->name, "*?[")) {
		error_usage(error, "no tracepoint matches '%s'", spec->name);
		return error_hint(error,
				  "a pattern looks like 'sched:*'; `bpfstat list` shows them all");
	}
	error_usage(error, "unknown %s '%s'", spec->has_slashes ? "PMU or event" : "event",
		    spec->name);
	if (spec->has_slashes && !strcmp(spec->name, "cpu") && !pmus->core_count)
		return error_hint(
			error, "this machine has no hardware counters; `bpfstat doctor` says more");

	for (size_t i = 0; i < pmus->count && spec->has_slashes; i++)
		suggestion_offer(&suggestion, pmus->items[i].name);
	offer_table(&suggestion, event_tables_content(tables));
	offer_events(&suggestion, pmus, tracefs);
	if (suggestion.best[0])
		return error_hint(
			error,
			"did you mean '%s'? `bpfstat list` shows what this machine can count",
			suggestion.best);
	return error_hint(error, "`bpfstat list` shows what this machine can count%s%s",
			  obstacle ? "; vendor names are unknown because " : "",
			  obstacle ? obstacle : "");
}
