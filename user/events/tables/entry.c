// SPDX-License-Identifier: MIT
#include "events/tables/entry.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/letters.h"
#include "base/memory.h"
#include "base/text_stream.h"
#include "events/syntax/syntax.h"
#include "events/tables/literals.h"

#define NUMBER_SIZE 32
#define LARGEST_SCALE 1e18

/* Where an entry counts. */
enum place {
	ON_CORE,
	ON_UNCORE,
	ELSEWHERE, /* the kernel's or perf's own events, which need no table */
};

struct fields {
	const json_t *entry;
	bool has_bad_number;
};

const char *entry_text(const json_t *entry, const char *field)
{
	const char *text = json_string_value(json_object_get(entry, field));

	/* The last two are Intel's words for nothing. */
	return text && *text && strcmp(text, "null") != 0 && strcmp(text, "na") != 0 ? text : NULL;
}

size_t entry_inherit(json_t *entry, const json_t *standard)
{
	static const char *const inherited[] = {
		"EventName",  "EventCode",  "ConfigCode",  "UMask",     "BriefDescription", "Unit",
		"MetricName", "MetricExpr", "MetricGroup", "ScaleUnit", "MetricConstraint",
	};
	size_t bytes = 0;

	for (size_t i = 0; i < ARRAY_SIZE(inherited); i++) {
		json_t *value = json_object_get(standard, inherited[i]);

		if (!value || entry_text(entry, inherited[i]))
			continue;
		if (json_object_set(entry, inherited[i], value))
			memory_exhausted();
		bytes += json_string_length(value);
	}
	return bytes;
}

/* 0 without the field. Of a list such as "0xB7, 0xBB" any will do, and the kernel picks. */
static uint64_t number(struct fields *fields, const char *field)
{
	const json_t *value = json_object_get(fields->entry, field);
	const char *text = entry_text(fields->entry, field);
	char first[NUMBER_SIZE], next = ',';
	uint64_t found = 0;

	if (json_is_integer(value) && json_integer_value(value) >= 0)
		return (uint64_t)json_integer_value(value);
	if (!text)
		fields->has_bad_number |= value && !json_is_string(value) && !json_is_null(value);
	else if (sscanf(text, " %31[^, ] %c", first, &next) < 1 || next != ',' ||
		 !term_number(&(struct term){ .value = first }, &found))
		fields->has_bad_number = true;
	return found;
}

/* Intel gives these the number of their fixed counter, and Linux wants the event's. */
static const char *fixed_counter_terms(const char *name)
{
	static const struct {
		const char *name, *terms;
	} events[] = {
		{ "inst_retired.any", "event=0xc0" },
		{ "inst_retired.any_p", "event=0xc0" },
		{ "cpu_clk_unhalted.core", "event=0x3c" },
		{ "cpu_clk_unhalted.thread", "event=0x3c" },
		{ "cpu_clk_unhalted.thread_any", "event=0x3c,any=1" },
		{ "cpu_clk_unhalted.ref", "event=0,umask=0x3" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (!strcasecmp(name, events[i].name))
			return events[i].terms;
	return NULL;
}

static const char *msr_term(uint64_t index)
{
	switch (index) {
	case 0x1a6:
	case 0x1a7:
		return "offcore_rsp";
	case 0x3f6:
		return "ldlat";
	case 0x3f7:
		return "frontend";
	default:
		return NULL;
	}
}

static void write_term(FILE *out, const char *term, uint64_t value)
{
	if (value)
		fprintf(out, ",%s=%#" PRIx64, term, value);
}

/* Returns the event's flaw, or NULL. */
static const char *write_terms(FILE *out, const json_t *entry)
{
	static const struct {
		const char *field, *term;
	} plain[] = {
		{ "CounterMask", "cmask" }, { "Invert", "inv" }, { "EdgeDetect", "edge" },
		{ "AnyThread", "any" },     { "Equal", "eq" },
	};
	struct fields fields = { .entry = entry };
	const uint64_t msr = number(&fields, "MSRIndex");
	const char *filter = entry_text(entry, "Filter");

	if (json_object_get(entry, "ConfigCode"))
		fprintf(out, "config=%#" PRIx64, number(&fields, "ConfigCode"));
	else if (json_object_get(entry, "EventCode") || json_object_get(entry, "UMask"))
		fprintf(out, "event=%#" PRIx64,
			number(&fields, "EventCode") | number(&fields, "ExtSel") << 8);
	else
		return "it has no EventCode";
	write_term(out, "umask", number(&fields, "UMask") | number(&fields, "UMaskExt") << 8);
	for (size_t i = 0; i < ARRAY_SIZE(plain); i++)
		write_term(out, plain[i].term, number(&fields, plain[i].field));
	if (filter)
		fprintf(out, ",%s", filter);
	if (msr && !msr_term(msr))
		return "its MSRIndex is of a register that bpfstat does not know";
	if (msr)
		write_term(out, msr_term(msr), number(&fields, "MSRValue"));
	return fields.has_bad_number ? "a part of its code is not a number" : NULL;
}

/* perf lists "cpu/event=0xd1,umask=0x8/". */
static const char *write_listed_terms(FILE *out, const char *encoding)
{
	const char *first = strchr(encoding, '/'), *last = strrchr(encoding, '/');

	if (last - first < 2)
		return "its Encoding has no terms between slashes";
	fwrite(first + 1, 1, (size_t)(last - first - 1), out);
	return NULL;
}

/* "100%" or "6.1e-5MiB". False if the number is of no use. */
static bool read_scale(const json_t *entry, double *scale, const char **unit)
{
	const char *text = entry_text(entry, "ScaleUnit");
	char *end;

	if (!text)
		return true;
	*scale = strtod(text, &end);
	if (end == text)
		*scale = 1;
	*unit = end + strspn(end, " ");
	return *scale > 0 && *scale <= LARGEST_SCALE;
}

/* Leaves NULL in `unit` for the core of a machine that has one type. */
static enum place find_place(const struct pmus *pmus, const char **unit)
{
	const struct pmu *pmu = *unit ? pmus_find(pmus, *unit) : NULL;

	if (!*unit || !strcmp(*unit, "cpu") || !strcmp(*unit, "default_core") ||
	    (starts_with(*unit, "armv") && pmus->core_count < 2)) {
		*unit = NULL;
		return ON_CORE;
	}
	if (starts_with(*unit, "cpu_") || (pmu && pmu->is_core))
		return ON_CORE;
	return !strcmp(*unit, "tool") || (pmu && !pmu_is_shared(pmu)) ? ELSEWHERE : ON_UNCORE;
}

static void add_event(struct table *table, const json_t *entry, struct table_event event)
{
	const char *encoding = entry_text(entry, "Encoding");
	const char *fixed = fixed_counter_terms(event.name);
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);
	char *terms;

	if (encoding)
		event.flaw = write_listed_terms(out, encoding);
	else if (fixed)
		fputs(fixed, out);
	else
		event.flaw = write_terms(out, entry);
	event.terms = terms = text_stream_close(&stream);
	if (!read_scale(entry, &event.scale, &event.unit))
		event.flaw = "its ScaleUnit has no usable number";
	event.description = entry_text(entry, "BriefDescription");
	event.is_deprecated = number(&(struct fields){ .entry = entry }, "Deprecated");
	table_add_event(table, &event);
	free(terms);
}

static struct counter_rivals find_rivals(void)
{
	long watchdog;
	double smt;

	return (struct counter_rivals){
		.are_known = true,
		.has_watchdog =
			file_read_long(&watchdog, "/proc/sys/kernel/nmi_watchdog") && watchdog,
		.has_smt = literal_read("smt_on", NULL, &smt) && smt > 0,
	};
}

static bool forbids_group(struct table *table, const char *constraint)
{
	if (!constraint)
		return false;
	if (!table->rivals.are_known)
		table->rivals = find_rivals();
	if (strstr(constraint, "NMI"))
		return table->rivals.has_watchdog;
	if (strstr(constraint, "SMT"))
		return table->rivals.has_smt;
	return !strcmp(constraint, "NO_GROUP_EVENTS");
}

static void add_metric(struct table *table, const json_t *entry, const char *pmu)
{
	struct metric_definition metric = {
		.name = entry_text(entry, "MetricName"),
		.expression = entry_text(entry, "MetricExpr"),
		.groups = entry_text(entry, "MetricGroup"),
		.description = entry_text(entry, "BriefDescription"),
		.pmu = pmu,
	};

	if (!metric.name || !metric.expression || !read_scale(entry, &metric.scale, &metric.unit))
		return;
	metric.is_ungrouped = forbids_group(table, entry_text(entry, "MetricConstraint"));
	table_add_metric(table, &metric);
}

void entry_add(struct table *table, const struct pmus *pmus, const json_t *entry,
	       const char *core_type, bool is_from_listing)
{
	const char *name = entry_text(entry, "EventName"), *unit = entry_text(entry, "Unit");
	const enum place place = find_place(pmus, &unit);
	const char *pmu = unit ? unit : core_type;

	/* A listing also has the generic events and tracepoints, and those of sysfs by an alias. */
	if (name && place != ELSEWHERE &&
	    (!is_from_listing || (entry_text(entry, "Encoding") && !strchr(name, '/') &&
				  !entry_text(entry, "EventAlias"))))
		add_event(table, entry,
			  (struct table_event){
				  .name = name, .pmu = pmu, .is_uncore = place == ON_UNCORE });

	if (place != ON_CORE)
		pmu = NULL;
	/* Without a Unit, a listing mixes the core types' formulas, which refer to each other. */
	if (pmu ? !pmus->core_count || pmus_find(pmus, pmu) :
		  !is_from_listing || pmus->core_count < 2)
		add_metric(table, entry, pmu);
}
