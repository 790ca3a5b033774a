// SPDX-License-Identifier: MIT
#include "support/fields.h"

#include <string.h>

static void release(void *value)
{
	json_decref(value);
}

static json_t *new_array(void)
{
	json_t *array = json_array();

	test_defer(release, array);
	return array;
}

static void append_text(json_t *array, const char *text, size_t length)
{
	if (json_array_append_new(array, json_stringn(text, length)))
		test_fail("not UTF-8: %.*s", (int)length, text);
}

json_t *fields_split(const char *line, const char *separator)
{
	json_t *fields = new_array();

	for (const char *end; (end = strstr(line, separator)); line = end + strlen(separator))
		append_text(fields, line, (size_t)(end - line));
	append_text(fields, line, strlen(line));
	return fields;
}

json_t *fields_lines(const char *text)
{
	json_t *lines = fields_split(text, "\n");
	const size_t last = json_array_size(lines) - 1;

	assert_string_equal(fields_at(lines, last), "");
	json_array_remove(lines, last);
	return lines;
}

const char *fields_at(const json_t *fields, size_t index)
{
	const char *text = json_string_value(json_array_get(fields, index));

	if (!text)
		test_fail("no field %zu among %zu", index, json_array_size(fields));
	return text;
}

/* `room` can hold the field. Returns what follows it. */
static const char *take_csv_field(json_t *record, const char *text, char *room)
{
	size_t length = 0;

	if (*text != '"') {
		length = strcspn(text, ",\"\r\n");
		append_text(record, text, length);
		return text + length;
	}
	for (text++; text[0] != '"' || text[1] == '"'; text++) {
		if (!*text)
			test_fail("a quote is never closed");
		text += *text == '"';
		room[length++] = *text;
	}
	append_text(record, room, length);
	return text + 1;
}

static json_t *take_csv_record(const char **text, char *room)
{
	json_t *record = new_array();

	for (*text = take_csv_field(record, *text, room); **text == ',';)
		*text = take_csv_field(record, *text + 1, room);
	if (strncmp(*text, "\r\n", 2) != 0)
		test_fail("expected a comma or CRLF at: %.40s", *text);
	*text += 2;
	return record;
}

json_t *fields_parse_csv(const char *text)
{
	char *room = test_format("%s", text);
	const json_t *header = take_csv_record(&text, room);
	json_t *records = new_array();

	while (*text) {
		const json_t *fields = take_csv_record(&text, room);
		json_t *record = json_object();

		json_array_append_new(records, record);
		assert_int_equal(json_array_size(fields), json_array_size(header));
		for (size_t i = 0; i < json_array_size(header); i++)
			json_object_set(record, fields_at(header, i), json_array_get(fields, i));
	}
	return records;
}
