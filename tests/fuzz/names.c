// SPDX-License-Identifier: MIT
/*
 * A name of any bytes stays one harmless field in every format. glibc's decoder and jansson are
 * the judges. The first byte of the input picks the locale, a separator and a width.
 */
#include <jansson.h>
#include <locale.h>
#include <stdio.h>
#include <wchar.h>

#include "base/text.h"
#include "fuzz/fuzz.h"

static const char *const separators[] = { ",", ";", "\t", " ", "x", "::", "\\", "ab" };
static const char *separator;

static void write_separated(FILE *out, const char *name)
{
	text_write_separated(out, name, separator);
}

static char *written(void (*write)(FILE *, const char *), const char *name)
{
	char *text = NULL;
	size_t size;
	FILE *out = memory_check(open_memstream(&text, &size));

	write(out, name);
	fclose(out);
	assert(strlen(text) == size);
	return text;
}

/* Asserts that it is UTF-8 without controls, and returns the columns that it fills. */
static size_t check_harmless(const char *text)
{
	static locale_t utf8;
	size_t columns = 0, length;
	locale_t before;

	if (!utf8)
		utf8 = memory_check(newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL));
	before = uselocale(utf8);
	for (const char *end = text + strlen(text); text < end; text += length) {
		wchar_t code;

		length = mbrtowc(&code, text, (size_t)(end - text), &(mbstate_t){ 0 });
		assert(length <= 4 && code <= 0x10ffff);
		assert(code >= 0x20 && !(code >= 0x7f && code <= 0x9f));
		assert(!(code >= 0x2028 && code <= 0x202e) && !(code >= 0x2066 && code <= 0x2069));
		columns += (size_t)wcwidth(code);
	}
	uselocale(before);
	return columns;
}

static void check_json(const char *name)
{
	char *text = written(text_write_json, name);
	json_t *parsed = json_loads(text, JSON_DECODE_ANY, NULL), *valid = json_string(name);

	check_harmless(text);
	assert(json_is_string(parsed));
	assert(!valid || json_equal(parsed, valid));
	json_decref(parsed);
	json_decref(valid);
	free(text);
}

static bool is_formula(const char *cell)
{
	cell += strspn(cell, " ");
	return *cell && strchr("=+-@", *cell);
}

static void check_csv(const char *name)
{
	char *text = written(text_write_csv, name);
	const char *at = text + 1;

	check_harmless(text);
	assert(!is_formula(text + (*text == '"')));
	if (*text == '"') {
		/* The first quote that is not doubled ends the field. */
		while ((at = strchr(at, '"')) && at[1] == '"')
			at += 2;
		assert(at && !at[1]);
	} else {
		assert(!strpbrk(text, ",\""));
	}
	free(text);
}

static void check_separated(const char *name)
{
	char *text = written(write_separated, name), *line = xasprintf("%s%s", text, separator);

	check_harmless(text);
	assert(strstr(line, separator) == line + strlen(text));
	assert(!is_formula(text) && *text != '#' && !strchr(text, '"'));
	free(line);
	free(text);
}

/* As Prometheus reads it: only a quote or a backslash may follow a backslash here. */
static char *read_label(const char *name)
{
	char *text = written(text_write_label, name), *to = text;

	check_harmless(text);
	for (const char *from = text; *from; *to++ = *from++) {
		assert(*from != '"');
		if (*from == '\\') {
			from++;
			assert(*from == '\\' || *from == '"');
		}
	}
	*to = '\0';
	return text;
}

/* The likeliest name to collide with another is the one that spells out its escapes. */
static void check_label(const char *name)
{
	char *value = read_label(name), *imitation = read_label(value);

	assert(!strcmp(name, value) || strcmp(value, imitation));
	free(imitation);
	free(value);
}

/* A browser finds no markup, and shows what CSV has, if that needs no quoting. */
static void check_html(const char *name)
{
	char *text = written(text_write_html, name), *field = written(text_write_csv, name);
	char *to = text;

	check_harmless(text);
	assert(!strpbrk(text, "<>\"'"));
	for (char *from = text; *from; from++) {
		if (*from != '&') {
			*to++ = *from;
			continue;
		}
		assert(from[1] == '#');
		*to++ = (char)strtol(from + 2, &from, 10);
		assert(*from == ';');
	}
	*to = '\0';
	assert(*field == '"' || is_formula(name) || !strcmp(text, field));
	free(field);
	free(text);
}

static void check_terminal(const char *name, size_t columns)
{
	char *text = written(text_write_terminal, name),
	     *twice = written(text_write_terminal, text);
	char *fitted = text_fit(name, columns), *buffer = xcalloc(columns + 1, 1);

	assert(check_harmless(text) == text_width(name));
	assert(!strcmp(text, twice));
	assert(check_harmless(fitted) <= columns);
	assert(text_width(name) > columns || !strcmp(fitted, text));
	text_escape(buffer, columns + 1, name);
	check_harmless(buffer);
	assert(!strncmp(buffer, text, strlen(buffer)));
	free(buffer);
	free(fitted);
	free(twice);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *name;

	if (!size)
		return 0;
	setlocale(LC_CTYPE, data[0] & 0x80 ? "C" : "C.UTF-8");
	separator = separators[data[0] % ARRAY_SIZE(separators)];
	name = fuzz_text(data + 1, size - 1);
	check_json(name);
	check_csv(name);
	check_separated(name);
	check_label(name);
	check_html(name);
	check_terminal(name, data[0] % 32);
	free(name);
	return 0;
}
