// SPDX-License-Identifier: MIT
#include "events/tables/encode.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

/* The entry for that PMU or, failing that, the one for a core of any type; or NULL. */
static const struct table_event *entry_for(const struct table_event *event, const struct pmu *pmu)
{
	const struct table_event *untyped = NULL;

	for (; event && pmu->is_core; event = event->namesake) {
		if (!event->pmu)
			untyped = event;
		else if (!strcmp(event->pmu, pmu->name))
			return event;
	}
	return untyped;
}

/* One type's code would count something else on another. */
bool table_event_is_on(const struct table_event *event, const struct pmus *pmus,
		       const struct pmu *pmu)
{
	const struct table_event *entry = entry_for(event, pmu);

	return entry && (entry->pmu || pmus->core_count == 1);
}

int table_event_refuse(const struct table_event *event, const struct pmus *pmus,
		       const struct pmu *pmu, struct error *error)
{
	if (event->is_uncore) {
		error_usage(
			error,
			"'%s' is an uncore event, which counts for a whole socket or device, not for a thread",
			event->name);
		return error_hint(error, "count it with `perf stat -a`");
	}
	if (!pmus->core_count) {
		error_usage(error, "'%s' needs hardware counters, and this machine has none",
			    event->name);
		return error_hint(error, "`bpfstat doctor` says more");
	}
	if (!event->pmu) {
		error_usage(error, "the table does not say which core type has '%s'", event->name);
		return error_hint(error, "give the whole tree of tables, or name the type: %s/%s/",
				  pmus_next_core(pmus, NULL)->name, event->name);
	}
	error_usage(error, "'%s' is an event of the PMU '%.64s', %s%s", event->name, event->pmu,
		    pmu ? "not of " : "which this machine lacks", pmu ? pmu->name : "");
	return error_hint(error, "`bpfstat list vendor` shows what can be counted here");
}

static bool has_term(const struct terms *terms, const char *name)
{
	for (size_t i = 0; i < terms->count; i++)
		if (!strcasecmp(terms->items[i].name, name))
			return true;
	return false;
}

static bool is_name_of(const struct term *term, const struct table_event *entry)
{
	return !term->value && !strcasecmp(term->name, entry->name);
}

static int encode_merged(struct pmu_event *encoded, const struct table_event *entry,
			 const struct pmu *pmu, const struct terms *own, const struct terms *typed,
			 struct error *error)
{
	struct terms all = { .items = xcalloc(own->count + typed->count, sizeof(struct term)) };
	int result;

	for (size_t i = 0; i < own->count; i++)
		if (!has_term(typed, own->items[i].name))
			all.items[all.count++] = own->items[i];
	for (size_t i = 0; i < typed->count; i++)
		if (!is_name_of(&typed->items[i], entry))
			all.items[all.count++] = typed->items[i];
	result = pmu_event_encode(encoded, pmu, &all, error);
	free(all.items);
	return result;
}

static int refuse_second_event(const struct table_event *entry, const struct pmu *pmu,
			       const struct terms *terms, struct error *error)
{
	for (size_t i = 0; i < terms->count; i++) {
		const struct term *term = &terms->items[i];

		if (term->value || is_name_of(term, entry) || !pmu_has_event(pmu, term->name))
			continue;
		error_usage(error, "'%s' and '%s' are two events", entry->name, term->name);
		return error_hint(error, "write %s/%s/,%s/%s/", pmu->name, entry->name, pmu->name,
				  term->name);
	}
	return 0;
}

static int blame_entry(const struct table_event *entry, const char *why, struct error *error)
{
	const struct error inner = *error;

	error_usage(error, "cannot count the table's '%s': %s", entry->name,
		    why ? why : inner.cause);
	return error_hint(error, "%s",
			  why ? "mend the table, or give the event by its terms" : inner.hint);
}

static void describe(struct pmu_event *encoded, const struct table_event *entry,
		     const struct pmu *pmu, const struct terms *terms)
{
	snprintf(encoded->unit, sizeof(encoded->unit), "%s", entry->unit ? entry->unit : "");
	encoded->scale = entry->scale > 0 ? entry->scale : 1;
	for (size_t i = 0; i < terms->count; i++)
		if (!is_name_of(&terms->items[i], entry) && !term_is_common(&terms->items[i]))
			return;
	free(encoded->canonical);
	encoded->canonical = xasprintf("%s/%s/", pmu->name, entry->name);
}

int table_event_encode(struct pmu_event *encoded, const struct table_event *event,
		       const struct pmus *pmus, const struct pmu *pmu, const struct terms *terms,
		       struct error *error)
{
	const struct table_event *entry = entry_for(event, pmu);
	struct terms own = { 0 };
	int result = 0;

	if (!entry)
		return table_event_refuse(event, pmus, pmu, error);
	if (refuse_second_event(entry, pmu, terms, error))
		return -1;
	if (entry->flaw || terms_parse(&own, entry->terms, error) ||
	    encode_merged(encoded, entry, pmu, &own, terms, error))
		result = blame_entry(entry, entry->flaw, error);
	else
		describe(encoded, entry, pmu, terms);
	terms_free(&own);
	return result;
}
