// SPDX-License-Identifier: MIT
#include "support/released.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "support/fields.h"
#include "support/report.h"
#include "support/scratch.h"

#define PATH_FORMAT "tests/released/%s/%s.txt"
#define AFTER_SUBJECT ": "
#define BETWEEN_VALUES " | "

json_t *facts_new(void)
{
	return test_parse_json("{}");
}

static bool is_among(const char *value, const char *values)
{
	const json_t *each = fields_split(values, BETWEEN_VALUES);

	for (size_t i = 0; i < json_array_size(each); i++)
		if (!strcmp(fields_at(each, i), value))
			return true;
	return false;
}

void facts_add(json_t *facts, const char *value, const char *subject_format, ...)
{
	const char *subject, *earlier;

	TEST_FORMAT_ARGUMENTS(subject, subject_format);
	assert_lacks(subject, AFTER_SUBJECT);
	earlier = json_string_value(json_object_get(facts, subject));
	if (earlier && is_among(value, earlier))
		return;
	if (earlier)
		value = test_format("%s" BETWEEN_VALUES "%s", earlier, value);
	assert_ok(json_object_set_new(facts, subject, json_string(value)));
}

static const char *type_of(const char *path, const json_t *value)
{
	static const char *const names[] = {
		[JSON_OBJECT] = "object",   [JSON_ARRAY] = "array", [JSON_STRING] = "string",
		[JSON_INTEGER] = "integer", [JSON_REAL] = "number", [JSON_TRUE] = "boolean",
		[JSON_FALSE] = "boolean",   [JSON_NULL] = "null",
	};

	/* A ratio is written without a point when it happens to be whole. */
	if (json_is_integer(value) && (strstr(path, ".metrics.") || strstr(path, "_percent")))
		return "number";
	/* Which of the two depends on how long the run took. */
	if (strstr(path, ".peak_hook_share") && (json_is_number(value) || json_is_null(value)))
		return "number or null";
	return names[json_typeof(value)];
}

/* NOLINTNEXTLINE(misc-no-recursion) */
void facts_add_json(json_t *facts, const char *name, const char *path, json_t *value)
{
	if (*path)
		facts_add(facts, type_of(path, value), "%s %s", name, path);
	for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
		const char *key = json_object_iter_key(at),
			   *below = test_format("%s.%s", path, key);
		json_t *member = json_object_iter_value(at);

		if (!strcmp(key, "events") || !strcmp(key, "metrics"))
			facts_add(facts, type_of(below, member), "%s %s", name, below);
		else if (strcmp(key, "reason") ||
			 strcmp(json_string_value(member) ?: "", "missed-switch"))
			facts_add_json(facts, name, below, member);
	}
}

const char *facts_shape(const char *line)
{
	const char *shape = "";

	for (line += strspn(line, " "); *line;) {
		const int digits = (int)strspn(line, "0123456789");

		if (*line == '/') {
			shape = test_format("%sCGROUP", shape);
			line += strcspn(line, ",");
		} else if (!digits) {
			shape = test_format("%s%c", shape, *line++);
		} else {
			const bool is_fraction = *shape && line[-1] == '.';

			shape = test_format("%s%.*s", shape, digits,
					    is_fraction ? "nnnnnnnnnnnn" : "N");
			line += digits;
		}
	}
	return shape;
}

/* The labels of name{a="1",b="2"}, with their values still escaped. */
static json_t *labels_of(const char *series)
{
	json_t *labels = test_parse_json("{}");

	for (const char *at = series + strcspn(series, "{"); *at == '{' || *at == ','; at++) {
		const char *name = test_format("%.*s", (int)strcspn(at + 1, "="), at + 1);
		const char *value = at + strlen(name) + strlen("{=\"");

		for (at = value; *at != '"'; at += *at == '\\' ? 2 : 1)
			assert_true(*at);
		json_object_set_new(labels, name, json_stringn(value, (size_t)(at - value)));
	}
	return labels;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* As "counter event process thread": to Prometheus, the order of labels means nothing. */
static const char *type_and_labels(const char *page, const char *metric, json_t *labels)
{
	const char *start = test_format("# TYPE %s ", metric), *type = strstr(page, start);
	const char **names = test_own(calloc(json_object_size(labels) + 1, sizeof(*names)));
	const char *text;
	size_t count = 0;

	type = type ? type + strlen(start) : "untyped";
	text = test_format("%.*s", (int)strcspn(type, "\n"), type);
	for (void *at = json_object_iter(labels); at; at = json_object_iter_next(labels, at))
		names[count++] = json_object_iter_key(at);
	qsort(names, count, sizeof(*names), compare_names);
	for (size_t i = 0; i < count; i++)
		text = test_format("%s %s", text, names[i]);
	return text;
}

void facts_add_metrics(json_t *facts, const struct metrics *page, const char *suffix)
{
	static const char *const fixed[][2] = {
		{ "bpfstat_host_cpu_seconds_total", "scope" },
		{ "bpfstat_host_wait_seconds_total", "state" },
		{ "bpfstat_losses_total", "kind" },
		{ "bpfstat_event_status", "event" },
	};

	for (size_t i = 0; i < page->count; i++) {
		const char *series = page->samples[i].series;
		const char *metric = test_format("%.*s", (int)strcspn(series, "{"), series);
		json_t *labels = labels_of(series);

		facts_add(facts, type_and_labels(page->text, metric, labels), "%s%s", metric,
			  suffix);
		for (size_t j = 0; j < ARRAY_SIZE(fixed); j++)
			if (!strcmp(metric, fixed[j][0]) && json_object_get(labels, fixed[j][1]))
				facts_add(facts, "served", "%s{%s=\"%s\"}%s", metric, fixed[j][1],
					  member_string(labels, fixed[j][1]), suffix);
	}
}

static void write_facts(const char *path, json_t *facts)
{
	const char *text = "";

	/* Otherwise, writing a release again would be a way to forget what it promised. */
	if (!access(path, F_OK))
		test_fail("%s exists, and what is released does not change", path);
	for (void *at = json_object_iter(facts); at; at = json_object_iter_next(facts, at))
		text = test_format("%s%s" AFTER_SUBJECT "%s\n", text, json_object_iter_key(at),
				   json_string_value(json_object_iter_value(at)));
	scratch_write(path, text);
}

static size_t report_broken_facts(const char *path, const json_t *facts)
{
	const json_t *lines = fields_lines(scratch_read(path));
	size_t broken = 0;

	if (!json_array_size(lines))
		test_fail("%s is empty", path);
	for (size_t i = 0; i < json_array_size(lines); i++) {
		const char *line = fields_at(lines, i), *end = strstr(line, AFTER_SUBJECT);
		const char *subject, *released, *present;

		if (!end)
			test_fail("%s:%zu: not SUBJECT: VALUE", path, i + 1);
		subject = test_format("%.*s", (int)(end - line), line);
		released = end + strlen(AFTER_SUBJECT);
		present = json_string_value(json_object_get(facts, subject));
		if (present && !strcmp(present, released))
			continue;
		fprintf(stderr, "%s:%zu: %s was '%s', and is %s\n", path, i + 1, subject, released,
			present ? test_format("now '%s'", present) : "gone");
		broken++;
	}
	return broken;
}

static void free_glob(void *found)
{
	globfree(found);
}

void released_check(const char *topic, json_t *facts)
{
	const char *version = getenv("TEST_WRITE_RELEASE");
	const char *pattern = test_format(PATH_FORMAT, "*", topic);
	glob_t *files = test_own(xcalloc(1, sizeof(*files)));
	size_t broken = 0;

	if (version && *version)
		write_facts(test_format(PATH_FORMAT, version, topic), facts);
	if (glob(pattern, 0, NULL, files))
		test_fail("there is no %s; run this from the top of the source tree", pattern);
	test_defer(free_glob, files);
	for (size_t i = 0; i < files->gl_pathc; i++)
		broken += report_broken_facts(files->gl_pathv[i], facts);
	if (broken)
		test_fail("a released interface has changed; facts broken: %zu", broken);
}
