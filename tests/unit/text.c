// SPDX-License-Identifier: MIT
/* Untrusted bytes stay text in every format. glibc's decoder and jansson are the judges. */
#include <jansson.h>
#include <locale.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include <cmocka.h>

#include "base/macros.h"
#include "base/text.h"
#include "support/report.h"

#define ROUNDS 20000
#define TEXT_SIZE 64
#define OUTPUT_SIZE 1024
#define REVERSED "\xe2\x80\xae!\xe2\x80\xac" /* between a bidi override and its end */

static char output[OUTPUT_SIZE];

static FILE *open_output(void)
{
	FILE *out = fmemopen(output, sizeof(output), "w");

	assert_non_null(out);
	output[0] = '\0';
	return out;
}

static const char *written(void (*write)(FILE *, const char *), const char *text)
{
	FILE *out = open_output();

	write(out, text);
	assert_int_equal(fclose(out), 0);
	return output;
}

static const char *separated(const char *text, const char *separator)
{
	FILE *out = open_output();

	text_write_separated(out, text, separator);
	assert_int_equal(fclose(out), 0);
	return output;
}

/* Mostly the pieces that escapers trip over, with arbitrary bytes between them. */
static void random_text(unsigned int *seed, char text[TEXT_SIZE])
{
	static const char *const pieces[] = {
		"\\", "\\x", "\\x5c", "5c",   "ff", "0a", "7f", "\"",       ",", ":",        "=",
		" ",  "\n",  "\xff",  "\x7f", "é",  "日", "😀",  "\xcc\x81", "a", "\xc2\x9b",
	};
	char *end = text;

	for (int count = rand_r(seed) % 12; count > 0; count--) {
		if (rand_r(seed) % 5)
			end = stpcpy(end, pieces[(size_t)rand_r(seed) % ARRAY_SIZE(pieces)]);
		else
			*end++ = (char)(1 + rand_r(seed) % 255);
	}
	*end = '\0';
}

/* Fails unless the locale can print every character. */
static size_t printed_width(const char *text)
{
	wchar_t wide[OUTPUT_SIZE];
	size_t length = mbstowcs(wide, text, ARRAY_SIZE(wide));

	assert_in_range(length, 0, ARRAY_SIZE(wide) - 1);
	assert_true(wcswidth(wide, length) >= 0);
	return (size_t)wcswidth(wide, length);
}

static int use_utf8(void **state)
{
	(void)state;
	return setlocale(LC_CTYPE, "C.UTF-8") ? 0 : -1;
}

static void only_strict_utf8_is_valid(void **state)
{
	static const char *const broken[] = {
		"\x80",         "\xc3",         "\xe6\x97",         "\xc0\xaf",
		"\xe0\x80\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80",
	};

	(void)state;
	assert_string_equal(written(text_write_terminal, "aé日😀"), "aé日😀");
	assert_null(strstr(written(text_write_json, "\xf4\x8f\xbf\xbf"), "\\x"));
	for (size_t i = 0; i < ARRAY_SIZE(broken); i++)
		assert_int_equal(strlen(written(text_write_terminal, broken[i])),
				 strlen(broken[i]) * TEXT_ESCAPE_SIZE);
}

static void controls_never_reach_the_terminal(void **state)
{
	(void)state;
	assert_string_equal(written(text_write_terminal, "\033[2J\n\x7f"), "\\x1b[2J\\x0a\\x7f");
	assert_string_equal(written(text_write_terminal, "\xc2\x9b"), "\\xc2\\x9b");
	assert_string_equal(written(text_write_terminal, REVERSED),
			    "\\xe2\\x80\\xae!\\xe2\\x80\\xac");
	assert_string_equal(written(text_write_terminal, "日\xe6\x9c"), "日\\xe6\\x9c");
	assert_string_equal(written(text_write_terminal, "a\\x2db"), "a\\x2db");
}

static void other_locales_get_ascii_and_the_same_machine_formats(void **state)
{
	char *fitted;

	(void)state;
	assert_non_null(setlocale(LC_CTYPE, "C"));
	assert_string_equal(written(text_write_terminal, "é"), "\\xc3\\xa9");
	assert_int_equal(text_width("é"), 8);
	fitted = text_fit("abcdefgh", 5);
	assert_string_equal(fitted, "ab~gh");
	free(fitted);
	assert_string_equal(written(text_write_json, "é"), "\"é\"");
	assert_string_equal(written(text_write_csv, "é"), "é");
	assert_string_equal(written(text_write_label, "é"), "é");
	assert_string_equal(separated("é", ","), "é");
}

static void long_text_keeps_both_ends(void **state)
{
	static const struct {
		const char *text;
		size_t columns;
		const char *fitted;
	} cases[] = {
		{ "pool-2-thread-12", 16, "pool-2-thread-12" },
		{ "pool-2-thread-12", 9, "pool…d-12" },
		{ "日本語の名前", 7, "日…名前" },
		{ "\001\002\003", 10, "\\x01…\\x03" },
		{ "abc", 1, "…" },
		{ "abc", 0, "" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *fitted = text_fit(cases[i].text, cases[i].columns);

		assert_string_equal(fitted, cases[i].fitted);
		free(fitted);
	}
}

static void any_text_takes_the_width_that_was_promised(void **state)
{
	unsigned int seed = 1;

	(void)state;
	for (size_t round = 0; round < ROUNDS; round++) {
		char text[TEXT_SIZE], buffer[OUTPUT_SIZE];
		size_t limit = round % 30;
		char *fitted;

		random_text(&seed, text);
		assert_int_equal(printed_width(written(text_write_terminal, text)),
				 text_width(text));
		fitted = text_fit(text, limit);
		assert_in_range(printed_width(fitted), 0, limit);
		free(fitted);

		text_escape(buffer, limit + 1, text);
		assert_in_range(strlen(buffer), 0, limit);
		assert_true(test_is_utf8(buffer));
		text_escape(buffer, sizeof(buffer), text);
		assert_string_equal(buffer, output);
		assert_string_equal(written(text_write_terminal, buffer), buffer);
	}
}

static void json_parses_and_keeps_valid_text(void **state)
{
	unsigned int seed = 2;

	(void)state;
	assert_string_equal(written(text_write_json, "\"\n\xff"), "\"\\\"\\u000a\\\\xff\"");
	assert_string_equal(written(text_write_json, "\xf3\xa0\x80\x81"), "\"\\udb40\\udc01\"");
	for (int round = 0; round < ROUNDS; round++) {
		char text[TEXT_SIZE];
		json_t *parsed, *original;

		random_text(&seed, text);
		parsed = json_loads(written(text_write_json, text), JSON_DECODE_ANY, NULL);
		assert_true(json_is_string(parsed));
		original = json_string(text);
		if (original)
			assert_true(json_equal(parsed, original));
		json_decref(original);
		json_decref(parsed);
	}
}

static void csv_is_quoted_and_never_a_formula(void **state)
{
	static const char *const cases[][2] = {
		{ "plain name", "plain name" },
		{ "", "" },
		{ "a,\"b", "\"a,\"\"b\"" },
		{ "a\r\nb", "a\\x0d\\x0ab" },
		{ "=1+1", "'=1+1" },
		{ "+1", "'+1" },
		{ "-1", "'-1" },
		{ " @SUM(1,2)", "\"' @SUM(1,2)\"" },
		{ "\t=1", "\\x09=1" },
		{ "a;=1", "\"a;=1\"" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(written(text_write_csv, cases[i][0]), cases[i][1]);
}

static void a_separated_field_ends_at_its_own_separator(void **state)
{
	static const char *const separators[] = { ",", "::", ", ", "\\", "x", "5c", "é", "_x" };
	unsigned int seed = 3;

	(void)state;
	assert_string_equal(separated("a,\"b-12", ","), "a\\x2c\\x22b-12");
	assert_string_equal(separated("=a=b", ","), "\\x3da=b");
	assert_string_equal(separated("#a#", ","), "\\x23a#");
	assert_string_equal(separated("sched:sched_switch", "::"), "sched:sched_switch");
	for (size_t round = 0; round < ROUNDS; round++) {
		const char *separator = separators[round % ARRAY_SIZE(separators)];
		char text[TEXT_SIZE], line[2 * OUTPUT_SIZE];

		random_text(&seed, text);
		snprintf(line, sizeof(line), "%s%s", separated(text, separator), separator);
		assert_ptr_equal(strstr(line, separator), line + strlen(output));
		assert_true(test_is_utf8(output));
		assert_null(strpbrk(output, "\n\r\"\033"));
	}
}

/* Undoes the exposition format's escapes, then the \xNN of any byte that could have had one. */
static void restore_label(const char *label, char *text)
{
	char value[OUTPUT_SIZE] = "";

	for (char *end = value; *label; label++) {
		assert_null(strchr("\"\n", *label));
		if (*label == '\\')
			assert_non_null(strchr("\\\"", *++label));
		*end++ = *label;
	}
	for (const char *next = value; *next; text++) {
		bool is_hex = !strncmp(next, "\\x", 2) && strspn(next + 2, "0123456789abcdef") >= 2;
		long byte = is_hex ? strtol((char[]){ next[2], next[3], '\0' }, NULL, 16) : ' ';
		bool is_escape = byte < ' ' || byte > '~' || byte == '\\';

		*text = (char)(is_escape ? byte : *next);
		next += is_escape ? TEXT_ESCAPE_SIZE : 1;
	}
	*text = '\0';
}

static void distinct_names_give_distinct_labels(void **state)
{
	unsigned int seed = 4;

	(void)state;
	assert_string_equal(written(text_write_label, "\xff"), "\\\\xff");
	assert_string_equal(written(text_write_label, "\\xff"), "\\\\x5cxff");
	assert_string_equal(written(text_write_label, "a\\x2db.mount"), "a\\\\x2db.mount");
	for (int round = 0; round < ROUNDS; round++) {
		char text[TEXT_SIZE], restored[OUTPUT_SIZE];

		random_text(&seed, text);
		assert_true(test_is_utf8(written(text_write_label, text)));
		restore_label(output, restored);
		assert_string_equal(restored, text);
	}
}

static void html_has_no_markup_in_any_locale(void **state)
{
	unsigned int seed = 7;

	(void)state;
	assert_non_null(setlocale(LC_CTYPE, "C"));
	assert_string_equal(written(text_write_html, "</script>&lt;\"'é"),
			    "&#60;/script&#62;&#38;lt;&#34;&#39;é");
	assert_string_equal(written(text_write_html, "\xff\n" REVERSED),
			    "\\xff\\x0a\\xe2\\x80\\xae!\\xe2\\x80\\xac");
	for (int round = 0; round < ROUNDS; round++) {
		char text[TEXT_SIZE];

		random_text(&seed, text);
		assert_true(test_is_utf8(written(text_write_html, text)));
		assert_null(strpbrk(output, "<>\"'\n"));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(only_strict_utf8_is_valid, use_utf8),
		cmocka_unit_test_setup(controls_never_reach_the_terminal, use_utf8),
		cmocka_unit_test(other_locales_get_ascii_and_the_same_machine_formats),
		cmocka_unit_test_setup(long_text_keeps_both_ends, use_utf8),
		cmocka_unit_test_setup(any_text_takes_the_width_that_was_promised, use_utf8),
		cmocka_unit_test_setup(json_parses_and_keeps_valid_text, use_utf8),
		cmocka_unit_test_setup(csv_is_quoted_and_never_a_formula, use_utf8),
		cmocka_unit_test_setup(a_separated_field_ends_at_its_own_separator, use_utf8),
		cmocka_unit_test_setup(distinct_names_give_distinct_labels, use_utf8),
		cmocka_unit_test(html_has_no_markup_in_any_locale),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
