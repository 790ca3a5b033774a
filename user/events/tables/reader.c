// SPDX-License-Identifier: MIT
#include "events/tables/reader.h"

#include <stdlib.h>
#include <string.h>

#include "base/letters.h"
#include "base/memory.h"
#include "events/tables/details.h"
#include "events/tables/entry.h"

/* jansson takes up to 200 bytes for a value that is written with three. */
#define VALUE_LIMIT 1000000

#define FORMATS_HINT "give perf's or Intel's JSON files, or what perf lists as JSON"

static int count_bytes(const struct table_reader *reader, size_t bytes)
{
	reader->table->bytes_read += bytes;
	if (reader->table->bytes_read <= (size_t)TABLE_TOTAL_LIMIT_MB << 20)
		return 0;
	error_usage(reader->error, "with '%s', the tables are larger than %d MB", reader->origin,
		    TABLE_TOTAL_LIMIT_MB);
	return error_hint(reader->error, "give the folder of one model of CPU");
}

static int check_counts(const struct table_reader *reader)
{
	if (reader->table->event_count <= TABLE_EVENT_LIMIT &&
	    reader->table->metric_count <= TABLE_METRIC_LIMIT)
		return 0;
	error_usage(reader->error, "with '%s', the tables have more than %d events or %d metrics",
		    reader->origin, TABLE_EVENT_LIMIT, TABLE_METRIC_LIMIT);
	return error_hint(reader->error, "give the folder of one model of CPU");
}

static json_t *parse(const struct table_reader *reader, const char *text)
{
	json_error_t problem;
	size_t values = 0;
	json_t *root;
	char *quote;

	for (const char *at = text; *at; at++)
		values += *at == ',' || *at == '[' || *at == '{';
	if (values > VALUE_LIMIT) {
		error_usage(reader->error, "'%s' has more than %d values", reader->origin,
			    VALUE_LIMIT);
		error_hint(reader->error, FORMATS_HINT);
		return NULL;
	}
	root = json_loads(text, 0, &problem);
	if (root)
		return root;
	if (json_error_code(&problem) == json_error_out_of_memory)
		memory_exhausted();
	/* bpfstat may be able to read a file that its user cannot, so none of it is quoted. */
	quote = strstr(problem.text, " near '");
	if (quote)
		*quote = '\0';
	error_usage(reader->error, "bad JSON in '%s', line %d, column %d: %s", reader->origin,
		    problem.line, problem.column, problem.text);
	error_hint(reader->error, FORMATS_HINT);
	return NULL;
}

/* An entry has all that it does not say itself from the architecture's entry that it names. */
static int inherit(const struct table_reader *reader, json_t *entry)
{
	const char *name = entry_text(entry, "ArchStdEvent");
	json_t *standard;
	char *key;

	if (!name)
		return 0;
	key = lower_case(xstrdup(name));
	standard = json_object_get(reader->standard, key);
	free(key);
	if (!standard) {
		error_usage(reader->error, "'%s' refers to the architecture's event '%.100s'",
			    reader->origin, name);
		return error_hint(
			reader->error,
			"keep it in perf's tree, where that is defined beside mapfile.csv");
	}
	return count_bytes(reader, entry_inherit(entry, standard));
}

static bool is_perfs_listing(const json_t *entries)
{
	const json_t *entry;
	size_t i;

	json_array_foreach(entries, i, entry)
		if (json_object_get(entry, "Encoding"))
			return true;
	return false;
}

static int read_entries(const struct table_reader *reader, const json_t *entries)
{
	const bool is_listing = is_perfs_listing(entries);
	json_t *entry;
	size_t i;

	json_array_foreach(entries, i, entry) {
		if (inherit(reader, entry))
			return -1;
		entry_add(reader->table, reader->pmus, entry, reader->core_type, is_listing);
	}
	return 0;
}

static int read_root(const struct table_reader *reader, json_t *root)
{
	const json_t *events = json_object_get(root, "Events");
	const json_t *description;
	const char *group;

	if (json_is_array(root) || events)
		return read_entries(reader, events ? events : root);
	if (json_object_get(root, "Metrics")) {
		error_usage(reader->error, "the formulas in '%s' are not in perf's syntax",
			    reader->origin);
		return error_hint(reader->error,
				  "give the top of Intel's perfmon tree, which has them in both");
	}
	/* metricgroups.json */
	json_object_foreach(root, group, description)
		if (json_is_string(description))
			table_describe_group(reader->table, group, json_string_value(description));
	return 0;
}

int table_read_text(const struct table_reader *reader, const char *text)
{
	const char first = text[strspn(text, " \t\r\n")];
	json_t *root;
	int result;

	if (count_bytes(reader, strlen(text)))
		return -1;
	if (first != '[' && first != '{' && details_recognize(text)) {
		details_add(reader->table, reader->pmus, text);
		return check_counts(reader);
	}
	root = parse(reader, text);
	result = root ? read_root(reader, root) : -1;
	json_decref(root);
	return result ? -1 : check_counts(reader);
}

int table_read_standard(const struct table_reader *reader, const char *text)
{
	json_t *root = count_bytes(reader, strlen(text)) ? NULL : parse(reader, text), *entry;
	size_t i;

	if (!root)
		return -1;
	json_array_foreach(root, i, entry) {
		const char *name = entry_text(entry, "EventName");
		char *key;

		if (!name && !(name = entry_text(entry, "MetricName")))
			continue;
		key = lower_case(xstrdup(name));
		if (json_object_set(reader->standard, key, entry))
			memory_exhausted();
		free(key);
	}
	json_decref(root);
	return 0;
}
