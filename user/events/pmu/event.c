// SPDX-License-Identifier: MIT
#include "events/pmu/event.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "events/pmu/format.h"

/* Far beyond any real unit, and small enough to keep every product finite. */
#define LARGEST_SCALE 1e18

struct encoder {
	const struct pmu *pmu;
	const struct terms *typed;
	struct directory formats;
	struct directory events;
	struct pmu_event *event;
	char name[EVENT_TEXT_LIMIT + 1]; /* of the named event among the terms, or "" */
	size_t encoding_terms;
	struct error *error;
};

bool term_is_common(const struct term *term)
{
	return term->value &&
	       (!strcasecmp(term->name, "name") || !strcasecmp(term->name, "period") ||
		!strcasecmp(term->name, "freq"));
}

static int unknown_term(const struct encoder *encoder, const struct term *term)
{
	struct suggestion suggestion = { .typed = term->name };

	for (size_t i = 0; i < encoder->formats.count; i++)
		suggestion_offer(&suggestion, encoder->formats.names[i]);
	for (size_t i = 0; i < encoder->events.count && !term->value; i++)
		suggestion_offer(&suggestion, encoder->events.names[i]);
	error_usage(encoder->error, "the PMU '%s' has no %s '%s'", encoder->pmu->name,
		    term->value ? "term" : "event or term", term->name);
	if (suggestion.best[0])
		return error_hint(encoder->error, "did you mean '%s'?", suggestion.best);
	return error_hint(encoder->error,
			  "`bpfstat list '%s/*'` shows its events, and %s/format its terms",
			  encoder->pmu->name, encoder->pmu->path);
}

static int find_format(const struct encoder *encoder, const struct term *term,
		       struct pmu_format *format)
{
	const char *name = directory_find(&encoder->formats, term->name);
	char *text;
	bool parsed;

	if (!name)
		return !strchr(term->name, ':') && pmu_format_parse(format, term->name) ?
			       0 :
			       unknown_term(encoder, term);
	text = file_read("%s/format/%s", encoder->pmu->path, name);
	parsed = text && pmu_format_parse(format, text);
	free(text);
	if (parsed)
		return 0;
	error_set(encoder->error, EINVAL, "cannot use the format in %s/format/%s",
		  encoder->pmu->path, name);
	return error_hint(encoder->error, "give the bits with config=, config1= or config2=");
}

static int place_term(const struct encoder *encoder, const struct term *term)
{
	struct pmu_format format = { 0 };
	uint64_t value;

	if (find_format(encoder, term, &format))
		return -1;
	if (!term_number(term, &value) || value > pmu_format_largest(&format)) {
		error_usage(encoder->error, "bad value '%s' for the term '%s' of the PMU '%s'",
			    term->value, term->name, encoder->pmu->name);
		return error_hint(encoder->error, "give a number from 0 to %#" PRIx64,
				  pmu_format_largest(&format));
	}
	pmu_format_place(&format, value, &encoder->event->code);
	return 0;
}

/* sysfs writes "core=?" for a value that the user has to give. */
static int require_typed(const struct encoder *encoder, const char *name)
{
	for (size_t i = 0; i < encoder->typed->count; i++)
		if (!strcasecmp(encoder->typed->items[i].name, name))
			return 0;
	error_usage(encoder->error, "the event '%s' needs a value for '%s'", encoder->name, name);
	return error_hint(encoder->error, "write %s/%s,%s=NUMBER/", encoder->pmu->name,
			  encoder->name, name);
}

static int read_unit_and_scale(const struct encoder *encoder)
{
	char *unit = file_read("%s/events/%s.unit", encoder->pmu->path, encoder->name);
	char *scale = file_read("%s/events/%s.scale", encoder->pmu->path, encoder->name);
	struct pmu_event *event = encoder->event;
	char *end = NULL;
	bool is_valid;

	snprintf(event->unit, sizeof(event->unit), "%s", unit ? unit : "");
	event->scale = scale ? strtod(scale, &end) : 1;
	is_valid = (!end || !*end) && event->scale > 0 && event->scale <= LARGEST_SCALE;
	free(unit);
	free(scale);
	if (is_valid)
		return 0;
	error_set(encoder->error, EINVAL, "%s/events/%s.scale holds no usable number",
		  encoder->pmu->path, encoder->name);
	return error_hint(encoder->error, "give the event by its terms, which are in %s/events/%s",
			  encoder->pmu->path, encoder->name);
}

static int place_named_event(const struct encoder *encoder)
{
	char *text = file_read("%s/events/%s", encoder->pmu->path, encoder->name);
	struct terms terms = { 0 };
	int result;

	if (!text)
		return error_system(encoder->error, errno, "cannot read %s/events/%s",
				    encoder->pmu->path, encoder->name);
	result = terms_parse(&terms, text, encoder->error);
	for (size_t i = 0; i < terms.count && !result; i++) {
		const struct term *term = &terms.items[i];

		if (term->value && !strcmp(term->value, "?"))
			result = require_typed(encoder, term->name);
		else if (!term_is_common(term))
			result = place_term(encoder, term);
	}
	terms_free(&terms);
	free(text);
	return result ? -1 : read_unit_and_scale(encoder);
}

static int claim_name(struct encoder *encoder, const char *name)
{
	if (encoder->name[0]) {
		error_usage(encoder->error, "'%s' and '%s' are two events", encoder->name, name);
		return error_hint(encoder->error, "write %s/%s/,%s/%s/", encoder->pmu->name,
				  encoder->name, encoder->pmu->name, name);
	}
	snprintf(encoder->name, sizeof(encoder->name), "%s", name);
	return 0;
}

static bool find_generic(const struct pmu *pmu, const char *name, struct builtin *generic)
{
	return pmu->is_core && builtin_find(name, generic) && code_is_generic(&generic->code);
}

static int encode_term(struct encoder *encoder, const struct term *term)
{
	const char *named = directory_find(&encoder->events, term->name);
	struct event_code *code = &encoder->event->code;
	struct builtin generic;
	uint64_t raw;

	if (term->value || directory_find(&encoder->formats, term->name))
		return place_term(encoder, term);
	if (named)
		return claim_name(encoder, named) ? -1 : place_named_event(encoder);
	if (find_generic(encoder->pmu, term->name, &generic)) {
		*code = generic.code;
		return claim_name(encoder, generic.name);
	}
	if (!raw_event_number(term->name, &raw))
		return place_term(encoder, term);
	code->config[0] |= raw;
	return 0;
}

/* An event that is only named has that name, and the role that goes with it. */
static void describe(const struct encoder *encoder)
{
	struct pmu_event *event = encoder->event;
	const uint64_t *config = event->code.config;
	const char *pmu = encoder->pmu->name;
	struct builtin generic;

	event->role = code_role(&event->code);
	if (encoder->name[0] && encoder->encoding_terms == 1) {
		const bool is_generic = find_generic(encoder->pmu, encoder->name, &generic);

		event->canonical =
			xasprintf("%s/%s/", pmu, is_generic ? generic.name : encoder->name);
		if (is_generic)
			event->role = code_role(&generic.code);
	} else if (config[1] || config[2]) {
		event->canonical = xasprintf("%s/config=%#" PRIx64 ",config1=%#" PRIx64
					     ",config2=%#" PRIx64 "/",
					     pmu, config[0], config[1], config[2]);
	} else {
		event->canonical = xasprintf("%s/config=%#" PRIx64 "/", pmu, config[0]);
	}
}

static bool has_code_of(const struct encoder *encoder, const char *name)
{
	struct pmu_event named = { .code.type = encoder->event->code.type };
	struct encoder other = *encoder;
	struct error ignored;

	other.event = &named;
	other.error = &ignored;
	snprintf(other.name, sizeof(other.name), "%s", name);
	return !place_named_event(&other) && code_equals(&named.code, &encoder->event->code);
}

/* Also one that is given by its terms. */
static int refuse_gauge(const struct encoder *encoder)
{
	for (size_t i = 0; i < encoder->events.count; i++) {
		const char *name = encoder->events.names[i];

		if (!pmu_event_is_gauge(encoder->pmu, name) ||
		    (strcmp(name, encoder->name) != 0 && !has_code_of(encoder, name)))
			continue;
		error_usage(encoder->error,
			    "%s/%s/ is a gauge, not a count, so no thread has a part of it",
			    encoder->pmu->name, name);
		return error_hint(encoder->error, "read it for each CPU with `perf stat`");
	}
	return 0;
}

static int encode_terms(struct encoder *encoder)
{
	for (size_t i = 0; i < encoder->typed->count; i++) {
		if (term_is_common(&encoder->typed->items[i]))
			continue;
		if (encode_term(encoder, &encoder->typed->items[i]))
			return -1;
		encoder->encoding_terms++;
	}
	if (code_is_generic(&encoder->event->code) && encoder->encoding_terms > 1) {
		error_usage(encoder->error, "the generic event '%s' takes no terms of the PMU '%s'",
			    encoder->name, encoder->pmu->name);
		return error_hint(encoder->error, "start from an event in `bpfstat list '%s/*'`",
				  encoder->pmu->name);
	}
	if (refuse_gauge(encoder))
		return -1;
	describe(encoder);
	return 0;
}

int pmu_refuse_shared(const struct pmu *pmu, struct error *error)
{
	error_usage(error, "the PMU '%s' counts for a whole socket or device, not for a thread",
		    pmu->name);
	return error_hint(error, "count uncore and energy events with `perf stat -a`");
}

int pmu_event_encode(struct pmu_event *event, const struct pmu *pmu, const struct terms *terms,
		     struct error *error)
{
	struct encoder encoder = { .pmu = pmu, .typed = terms, .event = event, .error = error };
	int result;

	*event = (struct pmu_event){ .scale = 1 };
	if (pmu_is_shared(pmu))
		return pmu_refuse_shared(pmu, error);
	if (!pmu_read_type(pmu, &event->code.type)) {
		error_set(error, EINVAL, "cannot read a PMU's number from %s/type", pmu->path);
		return error_hint(error, "check that this is the kernel's own sysfs, and readable");
	}
	encoder.formats = pmu_formats(pmu);
	encoder.events = pmu_events(pmu);
	result = encode_terms(&encoder);
	directory_free(&encoder.formats);
	directory_free(&encoder.events);
	return result;
}
