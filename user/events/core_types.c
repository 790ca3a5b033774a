// SPDX-License-Identifier: MIT
#include "events/core_types.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

/* Intel's types can go without it. */
#define TYPE_PREFIX "cpu_"

/* Stands between a resolver and its client, for one core type. */
struct narrowing {
	const struct core_types *types;
	size_t turn;
	struct resolver client;
};

static bool is_called(const struct pmu *pmu, const char *name)
{
	const size_t prefix = strlen(TYPE_PREFIX);

	return !strcasecmp(pmu->name, name) ||
	       (!strncmp(pmu->name, TYPE_PREFIX, prefix) && !strcasecmp(pmu->name + prefix, name));
}

static int refuse_type(const struct pmus *pmus, const char *name, struct error *error)
{
	char names[ERROR_TEXT_SIZE] = "";
	size_t length = 0;

	error_usage(error, "this machine has no core type '%.100s'", name);
	if (pmus->core_count < 2)
		return error_hint(error, "its CPUs are all of one type, so there is no choice");
	for (const struct pmu *pmu = NULL;
	     length < sizeof(names) && (pmu = pmus_next_core(pmus, pmu));)
		length += (size_t)snprintf(names + length, sizeof(names) - length, "%s%s",
					   length ? ", " : "", pmu->name);
	return error_hint(error, "it has %s", names);
}

static bool is_chosen(const struct pmu *pmu, const struct core_type_choice *choice)
{
	if (choice->only)
		return is_called(pmu, choice->only);
	return choice->splits && (!choice->cpus || pmu_first_cpu(pmu, choice->cpus) >= 0);
}

int core_types_choose(struct core_types *types, const struct pmus *pmus,
		      const struct core_type_choice *choice, struct error *error)
{
	*types = (struct core_types){ .renames = choice->splits };
	for (const struct pmu *pmu = NULL;
	     types->count < CORE_TYPE_LIMIT && (pmu = pmus_next_core(pmus, pmu));)
		if (is_chosen(pmu, choice))
			types->pmus[types->count++] = pmu;
	if (choice->only && !types->count)
		return refuse_type(pmus, choice->only, error);
	if (pmus->core_count < 2)
		types->count = 0;
	return 0;
}

/* "cycles:u" becomes "cpu_core/cycles:u/", as in perf, and "loads/ldlat=3/u" takes its terms in. */
static char *on_type(const struct pmu *pmu, const char *name)
{
	const int length = (int)strcspn(name, "/");
	const char *terms = name + length + 1;

	if (!name[length])
		return xasprintf("%s/%s/", pmu->name, name);
	if (!strncmp(name, pmu->name, (size_t)length) && !pmu->name[length])
		return xstrdup(name);
	return xasprintf("%s/%.*s%s%s", pmu->name, length, name, *terms == '/' ? "" : ",", terms);
}

static int accept_on_type(const struct narrowing *narrowing, const struct resolved_event *event,
			  const struct event_variant *variant, struct error *error)
{
	const struct resolver *client = &narrowing->client;
	const char *given = event_spec_given_name(event->spec);
	char *label = on_type(variant->pmu, given ? given : event->text);
	char *canonical = on_type(variant->pmu, event->canonical);
	struct resolved_event narrowed = *event;
	struct event_spec spec = *event->spec;
	struct term name = { .name = (char[]){ "name" }, .value = label };
	int result;

	narrowed.spec = &spec;
	narrowed.canonical = canonical;
	narrowed.encoding = (struct event_encoding){ .variants = { *variant }, .variant_count = 1 };
	if (narrowing->types->renames)
		narrowed.text = label;
	if (narrowing->types->renames && given)
		spec.terms = (struct terms){ .items = &name, .count = 1 };
	result = client->accept(client->context, &narrowed, error);
	free(canonical);
	free(label);
	return result;
}

/* The first turn whose type has the event, or `count`. */
static size_t first_turn(const struct core_types *types, const struct event_encoding *encoding)
{
	size_t turn = 0;

	while (turn < types->count && !encoding_on_core(encoding, types->pmus[turn]))
		turn++;
	return turn;
}

static int narrow(void *context, const struct resolved_event *event, struct error *error)
{
	const struct narrowing *narrowing = context;
	const struct resolver *client = &narrowing->client;
	const struct pmu *pmu = narrowing->types->pmus[narrowing->turn];
	const struct event_variant *variant = encoding_on_core(&event->encoding, pmu);
	const size_t first = first_turn(narrowing->types, &event->encoding);
	const bool has_turn = first < narrowing->types->count;
	const struct pmu *own = event->encoding.variants[0].pmu;

	if (!own || !own->is_core ||
	    (event->spec->has_slashes && pmus_find(client->pmus, event->spec->name)))
		return narrowing->turn == (has_turn ? first : 0) ?
			       client->accept(client->context, event, error) :
			       0;
	if (!has_turn) {
		error_usage(error, "%s has no event '%.200s'", pmu->name, event->text);
		return error_hint(error, "%s has it; name that PMU in the event", own->name);
	}
	return variant ? accept_on_type(narrowing, event, variant, error) : 0;
}

/* Past the group that begins at `first`, or past that event if it is in none. */
static size_t end_of_group(const struct event_specs *specs, size_t first)
{
	const int group = specs->items[first].group;
	size_t end = first + 1;

	while (group && end < specs->count && specs->items[end].group == group)
		end++;
	return end;
}

int core_types_resolve(const struct core_types *types, struct resolver *resolver,
		       const struct event_specs *specs, struct error *error)
{
	struct narrowing narrowing = { .types = types, .client = *resolver };
	const size_t turns = types->count ? types->count : 1;
	int result = 0;

	if (types->count) {
		resolver->accept = narrow;
		resolver->context = &narrowing;
	}
	for (size_t first = 0, end; first < specs->count && !result; first = end) {
		end = end_of_group(specs, first);
		for (narrowing.turn = 0; narrowing.turn < turns; narrowing.turn++) {
			for (size_t i = first; i < end && !result; i++) {
				struct event_spec spec = specs->items[i];

				if (spec.group)
					spec.group += (int)narrowing.turn * specs->group_count;
				result = resolver_resolve(resolver, &spec, error);
			}
		}
	}
	resolver->accept = narrowing.client.accept;
	resolver->context = narrowing.client.context;
	return result;
}
