// SPDX-License-Identifier: MIT
#include "support/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

const char *table_words(const char *text)
{
	char *words = test_format("%s", text), *end = words;

	for (; *text; text++)
		if (!isspace((unsigned char)*text))
			*end++ = *text;
		else if (end > words && end[-1] != ' ')
			*end++ = ' ';
	*end = '\0';
	return words;
}

/* The line at `start`, with a byte for each column, and '*' for what is not ASCII. */
static char *columns_of(const char *start)
{
	size_t length = strcspn(start, "\n");
	char *columns = test_own(calloc(length + 1, 1)), *end = columns;

	for (size_t at = 0; at < length;) {
		wchar_t wide = 0;
		int size = mbtowc(&wide, start + at, length - at);

		if (size < 0 || wcwidth(wide) < 0)
			test_fail("byte %zu cannot be printed in: %.*s", at, (int)length, start);
		memset(end, size == 1 ? start[at] : '*', (size_t)wcwidth(wide));
		end += wcwidth(wide);
		at += (size_t)size;
	}
	return columns;
}

static const char *next_line(const char *line)
{
	line = strchrnul(line, '\n');
	return *line ? line + 1 : line;
}

/* The column after the word, or 0. */
static size_t end_of_word(const char *line, const char *word)
{
	const char *padded = test_format(" %s ", columns_of(line));
	const char *found = strstr(padded, test_format(" %s ", columns_of(word)));

	return found ? (size_t)(found - padded) + strlen(columns_of(word)) : 0;
}

static const char *word_ending_at(const char *line, size_t end)
{
	char *columns = columns_of(line);
	const char *space;

	if (strlen(columns) < end || (columns[end] && columns[end] != ' '))
		return "";
	columns[end] = '\0';
	space = strrchr(columns, ' ');
	return space ? space + 1 : columns;
}

const char *table_cell(const char *text, const char *row, const char *heading)
{
	size_t end = 0;

	for (const char *line = text; *line; line = next_line(line)) {
		if ((end_of_word(line, "CPU%") || end_of_word(line, "run%")) &&
		    end_of_word(line, heading))
			end = end_of_word(line, heading);
		else if (end && end_of_word(line, row))
			return word_ending_at(line, end);
	}
	return "";
}

void assert_table_is_tidy(const char *text, size_t width)
{
	size_t share_end = 0, row_width = 0, rules = 0;

	for (const char *line = text; *line; line = next_line(line)) {
		const char *columns = columns_of(line);

		if (strlen(columns) > width)
			test_fail("a line is wider than %zu:\n%s", width, text);
		if (end_of_word(line, "CPU%")) {
			share_end = end_of_word(line, "CPU%");
			row_width = strlen(columns);
		} else if (share_end && strspn(columns, "-") == row_width) {
			share_end = 0;
			rules++;
		} else if (share_end && (strlen(columns) != row_width ||
					 !strpbrk(word_ending_at(line, share_end), "0123456789"))) {
			test_fail("this row is out of line:\n%s\nin:\n%s", columns, text);
		}
	}
	if (!rules || share_end)
		test_fail("a block has no rule of its own width:\n%s", text);
}
