/* SPDX-License-Identifier: MIT */
/*
 * One chart over the timeline, as inline SVG. Shapes are in a box that stretches with the page;
 * text is outside it, so it keeps its size. Call these in the order in which they are declared.
 */
#ifndef BPFSTAT_REPORT_HTML_CHART_H
#define BPFSTAT_REPORT_HTML_CHART_H

#include <stdio.h>

#include "report/html/axis.h"

#define CHART_WIDTH 10000
#define CHART_HEIGHT 1000

/* The caller fills in the first three. */
struct chart {
	FILE *out;
	const struct timeline *timeline;
	const struct time_axis *time;

	double top;
	double stacked[BIN_LIMIT];
	bool has_marks;
	bool has_nulls;
};

struct chart_heading {
	const char *id;
	const char *title; /* untrusted, like the next */
	const char *unit;
	const char *suffix; /* of the axis's numbers */
	double largest;
};

/* What a tooltip has shown. */
struct tooltip {
	FILE *out;
	bool is_marked;
	bool is_null; /* there is nothing to draw in this bin */
};

/* Writes the lines for one bin, in which some time was counted. */
typedef void chart_describer(struct tooltip *tooltip, const void *subject, size_t bin);

void chart_begin(struct chart *chart, const struct chart_heading *heading);

/* These take a value for each bin, which is NAN where there is none, and a class of the style. */
void chart_stack(struct chart *chart, const char *style, const double *values);
void chart_band(const struct chart *chart, const char *style, const double *lows,
		const double *highs);
void chart_line(const struct chart *chart, const char *style, const double *values);

/* Adds lapses, marks and tooltips, and begins the legend. */
void chart_annotate(struct chart *chart, chart_describer *describe, const void *subject);
/* An entry of a legend. The words are untrusted. */
void chart_key(FILE *out, const char *style, const char *words);
/* The caption is untrusted. */
void chart_end(const struct chart *chart, const char *caption);

/* A line of a tooltip: the number first, so that no name can reorder it. `figure` may be NULL. */
void tooltip_figure(struct tooltip *tooltip, const struct figure *figure, const char *words);
void tooltip_rate(struct tooltip *tooltip, const struct amount *amount,
		  const struct rate_unit *unit, uint64_t counted_ns, const char *words);

#endif
