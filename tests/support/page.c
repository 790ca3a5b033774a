// SPDX-License-Identifier: MIT
#include "support/page.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/report.h"

#define DEEPEST 16
#define ELEMENTS \
	" html head title style body h1 h2 small bdi dl div dt dd figure figcaption svg pattern g " \
	"rect line path text ul li i b span section table thead tbody tfoot tr th td details " \
	"summary script "

static const char *copy_of(const char *start, size_t length)
{
	return test_format("%.*s", (int)length, start);
}

static void assert_tags_nest(const char *page)
{
	const char *open[DEEPEST] = { 0 };
	size_t depth = 0;

	for (const char *tag = strstr(page, "<html"); tag; tag = strchr(tag + 1, '<')) {
		const bool closes = tag[1] == '/';
		const char *name = copy_of(tag + 1 + closes, strcspn(tag + 1 + closes, " >"));

		if (!strcmp(name, "meta") || !strcmp(name, "br"))
			continue;
		assert_contains(ELEMENTS, test_format(" %s ", name));
		assert_true(closes ? depth > 0 : depth < DEEPEST);
		if (closes)
			assert_string_equal(name, open[--depth]);
		else if (tag[strcspn(tag, ">") - 1] != '/')
			open[depth++] = name;
		if (!closes && !strcmp(name, "script"))
			tag += strlen(page_between(tag, "<", "</script>"));
	}
	assert_int_equal(depth, 0);
}

void assert_page_is_sound(const char *page)
{
	assert_true(test_is_utf8(page));
	assert_ptr_equal(strstr(page, "<!DOCTYPE html>"), page);
	assert_tags_nest(page);
	assert_contains(page, "content=\"default-src 'none';");
	assert_lacks(page_between(page, "<script>", "</html>"), "<script");
	assert_lacks(page, "href=\"");
	assert_lacks(page, "src=\"");
	assert_lacks(page, "nan%");
}

const char *page_between(const char *text, const char *start, const char *end)
{
	const char *from = strstr(text, start),
		   *to = from ? strstr(from + strlen(start), end) : NULL;

	if (!to)
		test_fail("no %s...%s in: %.2000s", start, end, text);
	from += strlen(start);
	return copy_of(from, (size_t)(to - from));
}

const char *page_chart(const char *page, const char *id)
{
	return page_between(page, test_format("<figure id=\"%s\">", id), "</figure>");
}

const char *page_style_of(const char *chart, const char *name)
{
	const char *end = strstr(chart, test_format("\"></i><bdi>%s</bdi>", name));
	const char *start;

	if (!end)
		test_fail("no %s in the legend: %s", name, page_between(chart, "<ul", "</ul>"));
	start = (const char *)memrchr(chart, '"', (size_t)(end - chart)) + 1;
	return copy_of(start, (size_t)(end - start));
}

static double top_of_axis(const char *chart)
{
	char *suffix;
	const double top = strtod(page_between(chart, "x=\"-8\" y=\"0.00%\">", "<"), &suffix);

	return *suffix == 'k' ? top * 1e3 : *suffix == 'M' ? top * 1e6 : top;
}

struct extent page_extent(const char *chart, const char *style, double place)
{
	const char *path = page_between(chart, test_format("class=\"%s\" d=\"", style), "\"");
	char *rest;
	const double width = strtod(page_between(chart, "viewBox=\"0 0 ", "\""), &rest);
	const double height = strtod(rest, NULL), top = top_of_axis(chart);
	struct extent extent = { NAN, NAN };
	double x = 0, y = 0;

	while (*path) {
		const char command = *path;
		const double number = strtod(path + 1, &rest), before = x;

		if (command == 'M' || command == 'H')
			x = number;
		if (command == 'M' || command == 'V')
			y = command == 'M' ? strtod(rest, &rest) : number;
		if (command == 'H' && (before <= place * width) != (x <= place * width)) {
			extent.low = fmin(extent.low, top * (1 - y / height));
			extent.high = fmax(extent.high, top * (1 - y / height));
		}
		path = rest;
	}
	return extent;
}

const char *page_tooltip(const char *chart, double place)
{
	static const char start[] = "<rect class=\"bin\" x=\"";

	for (const char *bin = strstr(chart, start); bin; bin = strstr(bin + 1, start)) {
		char *rest;
		const double left = strtod(bin + strlen(start), &rest);

		if (left <= 100 * place &&
		    100 * place < left + strtod(rest + strlen("%\" width=\""), NULL))
			return page_between(bin, "<title>", "</title>");
	}
	return "";
}

/* The text of a row's cell, without tags; NULL past the last. */
static const char *cell_at(const char *row, size_t column)
{
	char *text = test_format("%s", row), *end = text;

	for (const char *at = row; *at; at++) {
		if (*at != '<') {
			*end++ = *at;
			continue;
		}
		if (!strncmp(at, "</t", 3) && strchr("dh", at[3])) {
			*end = '\0';
			if (!column--)
				return text;
			end = text;
		}
		at += strcspn(at, ">");
	}
	return NULL;
}

static size_t column_of(const char *line, const char *wanted)
{
	const char *cell;

	for (size_t column = 0; (cell = cell_at(line, column)); column++)
		if (!strcmp(cell, wanted))
			return column;
	return SIZE_MAX;
}

const char *page_cell(const char *page, const char *row, const char *heading)
{
	char *table = test_format("%s", page_between(page, "<thead>", "</table>"));
	const size_t column = column_of(strsep(&table, "\n"), heading);

	for (const char *line; column != SIZE_MAX && (line = strsep(&table, "\n"));)
		if (column_of(line, row) != SIZE_MAX)
			return cell_at(line, column);
	test_fail("no cell for %s and %s in: %s", row, heading,
		  page_between(page, "<thead>", "</table>"));
}
