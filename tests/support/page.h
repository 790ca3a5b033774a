/* SPDX-License-Identifier: MIT */
/* Reading the HTML format as a person does: shapes against the axes, tooltips and cells. */
#ifndef BPFSTAT_SUPPORT_PAGE_H
#define BPFSTAT_SUPPORT_PAGE_H

#include "support/test.h"

/* It is UTF-8, its tags are known and nest, and it has one script and refers to no other file. */
void assert_page_is_sound(const char *page);

/* What lies between the first `start` and the next `end`. Fails the test without them. */
const char *page_between(const char *text, const char *start, const char *end);
/* The chart with that id. */
const char *page_chart(const char *page, const char *id);
/* The class that a chart's legend gives to that name. */
const char *page_style_of(const char *chart, const char *name);

/* In the units of the axis. A line has both the same; where nothing is drawn, both are NAN. */
struct extent {
	double low;
	double high;
};

/* `place` is from 0 to 1 along the time axis. */
struct extent page_extent(const char *chart, const char *style, double place);
const char *page_tooltip(const char *chart, double place);

/* The text below `heading` in the first row that has a cell `row`. */
const char *page_cell(const char *page, const char *row, const char *heading);

#endif
