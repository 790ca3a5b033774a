// SPDX-License-Identifier: MIT
#include "events/syntax/resolve.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/letters.h"
#include "base/memory.h"
#include "events/pmu/tracefs.h"
#include "events/pmu/vendor.h"
#include "events/syntax/unknown.h"
#include "events/tables/encode.h"
#include "events/tables/tables.h"

#define UNCORE_PREFIX "uncore_"

/* What each kind of name makes of a spec. */
enum outcome {
	FAILED = -1,
	NOT_MINE,
	RESOLVED,
};

struct lookup {
	struct resolver *resolver;
	const struct event_spec *spec;
	struct error *error;
	const struct table_event *vendors; /* once one of the spec's names is found in a table */
	bool matched;
	bool lacks_tracefs; /* `error` says why */
};

static struct resolved_event plain_event(const struct lookup *lookup, const char *canonical)
{
	return (struct resolved_event){
		.spec = lookup->spec,
		.text = lookup->spec->text,
		.canonical = canonical,
		.unit = "",
		.scale = 1,
	};
}

static enum outcome hand_over(const struct lookup *lookup, const struct resolved_event *event)
{
	const struct resolver *resolver = lookup->resolver;

	return resolver->accept(resolver->context, event, lookup->error) ? FAILED : RESOLVED;
}

/* For an event whose code is complete, so that no term can be part of it. */
static enum outcome hand_over_code(const struct lookup *lookup, struct resolved_event *event,
				   const struct pmu *pmu, struct event_code code)
{
	const struct terms *terms = &lookup->spec->terms;

	for (size_t i = 0; i < terms->count; i++) {
		if (term_is_common(&terms->items[i]))
			continue;
		error_usage(lookup->error, "the event '%s' takes no term '%s'", lookup->spec->name,
			    terms->items[i].name);
		error_hint(lookup->error, "only name=TEXT can stand between its slashes");
		return FAILED;
	}
	encoding_add(&event->encoding, lookup->resolver->pmus, pmu, code);
	event->role = code_role(&code);
	return hand_over(lookup, event);
}

static enum outcome resolve_builtin(struct lookup *lookup)
{
	struct resolved_event event;
	struct builtin builtin;

	if (!builtin_find(lookup->spec->name, &builtin))
		return NOT_MINE;
	event = plain_event(lookup, builtin.name);
	return hand_over_code(lookup, &event, NULL, builtin.code);
}

static enum outcome resolve_raw(struct lookup *lookup)
{
	struct event_code code = { .type = PERF_TYPE_RAW };
	struct resolved_event event;
	enum outcome outcome;
	char *canonical;

	if (!raw_event_number(lookup->spec->name, &code.config[0]))
		return NOT_MINE;
	canonical = xasprintf("r%" PRIx64, code.config[0]);
	event = plain_event(lookup, canonical);
	outcome = hand_over_code(lookup, &event, NULL, code);
	free(canonical);
	return outcome;
}

static enum outcome refuse_mixed_units(const struct lookup *lookup, const struct pmu *one,
				       const struct pmu *other)
{
	const char *name = lookup->spec->name;

	error_usage(lookup->error, "'%s' has another unit or scale on each core type", name);
	return error_hint(lookup->error, "count them apart: %s/%s/,%s/%s/", one->name, name,
			  other->name, name);
}

static int encode(const struct lookup *lookup, struct pmu_event *encoded, const struct pmu *pmu,
		  const struct terms *terms)
{
	if (!lookup->vendors)
		return pmu_event_encode(encoded, pmu, terms, lookup->error);
	return table_event_encode(encoded, lookup->vendors, lookup->resolver->pmus, pmu, terms,
				  lookup->error);
}

/* A vendor's name needs no PMU before it, unless that is one of several. */
static bool goes_without_pmu(const struct lookup *lookup, const char *canonical)
{
	return lookup->vendors && lookup->resolver->pmus->core_count == 1 &&
	       !strchr(canonical, '=');
}

/* The event on each of `pmus`. Several share the name that they have in common. */
static enum outcome resolve_on(const struct lookup *lookup, const struct pmu *const *pmus,
			       size_t count, const struct terms *terms)
{
	struct resolved_event event = plain_event(lookup, NULL);
	struct pmu_event encoded = { 0 };
	enum outcome outcome;

	for (size_t i = 0; i < count; i++) {
		const struct pmu_event previous = encoded;

		free(encoded.canonical);
		if (encode(lookup, &encoded, pmus[i], terms))
			return FAILED;
		if (i && (encoded.scale != previous.scale || strcmp(encoded.unit, previous.unit))) {
			free(encoded.canonical);
			return refuse_mixed_units(lookup, pmus[i - 1], pmus[i]);
		}
		encoding_add(&event.encoding, lookup->resolver->pmus, pmus[i], encoded.code);
	}
	event.canonical = encoded.canonical;
	if (count > 1 || goes_without_pmu(lookup, encoded.canonical)) {
		*strrchr(encoded.canonical, '/') = '\0';
		event.canonical = strchr(encoded.canonical, '/') + 1;
	}
	event.unit = encoded.unit;
	event.scale = encoded.scale;
	event.role = encoded.role;
	outcome = hand_over(lookup, &event);
	free(encoded.canonical);
	return outcome;
}

static const struct table_event *find_in_tables(const struct lookup *lookup, const char *name)
{
	return table_find_event(event_tables_content(lookup->resolver->tables), name);
}

/* The tables may take a while to read, so they are asked only about what sysfs does not know. */
static const struct table_event *find_among_terms(const struct lookup *lookup,
						  const struct pmu *pmu)
{
	const struct terms *terms = &lookup->spec->terms;
	const struct table_event *found = NULL;
	struct pmu_event encoded;
	struct error ignored;

	for (size_t i = 0; i < terms->count && pmu->is_core && !found; i++) {
		const struct terms alone = { .items = &terms->items[i], .count = 1 };

		if (alone.items->value || pmu_has_event(pmu, alone.items->name))
			continue;
		if (pmu_event_encode(&encoded, pmu, &alone, &ignored))
			found = find_in_tables(lookup, alone.items->name);
		else
			free(encoded.canonical);
	}
	return found;
}

static enum outcome resolve_pmu(struct lookup *lookup)
{
	const struct pmu *pmu = pmus_find(lookup->resolver->pmus, lookup->spec->name);

	if (!lookup->spec->has_slashes || !pmu)
		return NOT_MINE;
	lookup->vendors = find_among_terms(lookup, pmu);
	return resolve_on(lookup, &pmu, 1, &lookup->spec->terms);
}

/* Every core PMU that has the event or, failing those, the first other one. */
static size_t find_owners(const struct pmus *pmus, const char *name,
			  const struct pmu *owners[CORE_TYPE_LIMIT])
{
	size_t count = 0;

	for (size_t i = 0; i < pmus->count && count < CORE_TYPE_LIMIT; i++)
		if (pmus->items[i].is_core && pmu_has_event(&pmus->items[i], name))
			owners[count++] = &pmus->items[i];
	for (size_t i = 0; i < pmus->count && !count; i++)
		if (pmu_has_event(&pmus->items[i], name))
			owners[count++] = &pmus->items[i];
	return count;
}

static enum outcome resolve_name_on(const struct lookup *lookup, const struct pmu *const *owners,
				    size_t count, char *name)
{
	const struct event_spec *spec = lookup->spec;
	struct terms terms = { .count = spec->terms.count + 1 };
	enum outcome outcome;

	terms.items = xcalloc(terms.count, sizeof(*terms.items));
	terms.items[0].name = name;
	for (size_t i = 1; i < terms.count; i++)
		terms.items[i] = spec->terms.items[i - 1];
	outcome = resolve_on(lookup, owners, count, &terms);
	free(terms.items);
	return outcome;
}

/* "tsc" for msr/tsc/. */
static enum outcome resolve_without_pmu(struct lookup *lookup)
{
	const struct pmu *owners[CORE_TYPE_LIMIT];
	const size_t count = find_owners(lookup->resolver->pmus, lookup->spec->name, owners);

	return count ? resolve_name_on(lookup, owners, count, lookup->spec->name) : NOT_MINE;
}

static int accept_tracepoint(void *context, const char *name, uint64_t id)
{
	struct lookup *lookup = context;
	const struct event_spec *spec = lookup->spec;
	struct resolved_event event = plain_event(lookup, name);
	char *text = xasprintf("%s%s", name, spec->text + strlen(spec->name));
	enum outcome outcome;

	if (strcasecmp(name, spec->name) != 0)
		event.text = text;
	outcome = hand_over_code(lookup, &event, NULL,
				 (struct event_code){ PERF_TYPE_TRACEPOINT, { id } });
	free(text);
	lookup->matched = true;
	return outcome == FAILED ? -1 : 0;
}

static bool open_tracefs(struct resolver *resolver, struct error *error)
{
	if (!resolver->has_tracefs) {
		resolver->tracefs = tracefs_open(error);
		resolver->has_tracefs = resolver->tracefs >= 0;
	}
	return resolver->has_tracefs;
}

static enum outcome resolve_tracepoint(struct lookup *lookup)
{
	const char *name = lookup->spec->name, *colon = strchr(name, ':');

	if (!colon || strchr(colon + 1, ':'))
		return NOT_MINE;
	/* Not a failure yet: vendor names have colons, too. */
	lookup->lacks_tracefs = !open_tracefs(lookup->resolver, lookup->error);
	if (lookup->lacks_tracefs)
		return NOT_MINE;
	if (tracefs_visit(lookup->resolver->tracefs, name, accept_tracepoint, lookup))
		return FAILED;
	return lookup->matched ? RESOLVED : NOT_MINE;
}

/* As perf spells a vendor's name, where libpfm4 also takes a colon. For the caller to free. */
static char *vendor_spelling(const char *typed)
{
	char *name = xstrdup(typed);

	for (char *at = name; *at; at++)
		*at = (char)(*at == ':' ? '.' : tolower((unsigned char)*at));
	return name;
}

static enum outcome resolve_in_tables(struct lookup *lookup)
{
	const struct pmus *pmus = lookup->resolver->pmus;
	const struct pmu *owners[CORE_TYPE_LIMIT];
	char *name = vendor_spelling(lookup->spec->name);
	enum outcome outcome = NOT_MINE;
	size_t count = 0;

	lookup->vendors = find_in_tables(lookup, name);
	for (size_t i = 0; i < pmus->count && count < CORE_TYPE_LIMIT; i++)
		if (table_event_is_on(lookup->vendors, pmus, &pmus->items[i]))
			owners[count++] = &pmus->items[i];
	if (count)
		outcome = resolve_name_on(lookup, owners, count, name);
	else if (lookup->vendors)
		outcome = table_event_refuse(lookup->vendors, pmus, NULL, lookup->error);
	free(name);
	return outcome;
}

static enum outcome resolve_vendor(struct lookup *lookup)
{
	struct vendor_event vendor;
	struct resolved_event event;
	const struct pmu *pmu;
	enum outcome outcome = vendor_find(lookup->spec->name, &vendor, lookup->error);
	char *canonical;

	if (outcome != RESOLVED)
		return outcome;
	pmu = pmus_find_type(lookup->resolver->pmus, vendor.code.type);
	if (pmu && pmu_is_shared(pmu))
		return pmu_refuse_shared(pmu, lookup->error);

	canonical = vendor_spelling(lookup->spec->name);
	event = plain_event(lookup, canonical);
	event.modifiers = vendor.modifiers;
	outcome = hand_over_code(lookup, &event, pmu, vendor.code);
	free(canonical);
	return outcome;
}

/* perf takes "imc" and "uncore_imc" for all of uncore_imc_0, uncore_imc_1 and so on. */
static enum outcome resolve_uncore_family(struct lookup *lookup)
{
	const struct pmus *pmus = lookup->resolver->pmus;
	const char *typed = lookup->spec->name;
	const size_t length = strlen(typed);

	for (size_t i = 0; i < pmus->count && lookup->spec->has_slashes; i++) {
		const char *name = pmus->items[i].name;

		if (starts_with(name, UNCORE_PREFIX) && strncasecmp(name, typed, length) != 0)
			name += strlen(UNCORE_PREFIX);
		if (!strncasecmp(name, typed, length) &&
		    !name[length + strspn(name + length, "_0123456789")] &&
		    pmu_is_shared(&pmus->items[i]))
			return pmu_refuse_shared(&pmus->items[i], lookup->error);
	}
	return NOT_MINE;
}

int resolver_resolve(struct resolver *resolver, const struct event_spec *spec, struct error *error)
{
	/* The cheap ones first. */
	static enum outcome (*const kinds[])(struct lookup *) = {
		resolve_pmu,         resolve_builtin,       resolve_raw,       resolve_tracepoint,
		resolve_without_pmu, resolve_uncore_family, resolve_in_tables, resolve_vendor,
	};
	struct lookup lookup = { .resolver = resolver, .spec = spec, .error = error };
	struct error ignored;

	if (unknown_event_is_evident(spec, error))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const enum outcome outcome = kinds[i](&lookup);

		if (outcome != NOT_MINE)
			return outcome == FAILED ? -1 : 0;
	}
	if (lookup.lacks_tracefs)
		return -1;
	return unknown_event(spec, resolver->pmus, resolver->tables,
			     open_tracefs(resolver, &ignored) ? resolver->tracefs : -1, error);
}

void resolver_close(struct resolver *resolver)
{
	if (resolver->has_tracefs)
		close(resolver->tracefs);
	resolver->has_tracefs = false;
}
