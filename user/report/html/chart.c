// SPDX-License-Identifier: MIT
#include "report/html/chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "report/lapse_text.h"

#define PERCENT 100.0
/* Below this, an axis has its numbers in full. */
#define PLAIN_LIMIT 1000

static double percent_at(const struct chart *chart, uint64_t time_ns)
{
	return PERCENT * time_axis_place(chart->time, time_ns);
}

static long x_of(const struct chart *chart, uint64_t time_ns)
{
	return lround(CHART_WIDTH * time_axis_place(chart->time, time_ns));
}

static long y_of(const struct chart *chart, double value)
{
	return lround(CHART_HEIGHT * (1 - fmin(fmax(value / chart->top, 0), 1)));
}

static void write_value_axis(FILE *out, const struct value_axis *axis, const char *suffix)
{
	for (unsigned int i = 0; i <= axis->steps; i++) {
		const double value = i * axis->step, y = PERCENT * (axis->steps - i) / axis->steps;

		fprintf(out, "<line class=\"grid\" x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/>", y,
			y);
		fprintf(out, "<text class=\"y\" x=\"-8\" y=\"%.2f%%\">", y);
		if (value < PLAIN_LIMIT)
			fprintf(out, "%g", value);
		else
			fputs(quantity_rounded(value).text, out);
		fprintf(out, "%s</text>\n", suffix);
	}
}

static void write_time_axis(const struct chart *chart)
{
	fputs("<g class=\"x\">\n", chart->out);
	for (size_t i = 0; i < chart->time->tick_count; i++) {
		const struct tick *tick = &chart->time->ticks[i];
		const double x = percent_at(chart, tick->time_ns);

		fprintf(chart->out,
			"<line class=\"grid\" x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>"
			"<text x=\"%.2f%%\" y=\"100%%\" dy=\"18\">%s</text>\n",
			x, x, x, tick->label.text);
	}
	fputs("</g>\n", chart->out);
}

void chart_begin(struct chart *chart, const struct chart_heading *heading)
{
	const struct value_axis axis = value_axis_for(heading->largest);
	FILE *out = chart->out;

	chart->top = axis.step * axis.steps;
	chart->has_marks = chart->has_nulls = false;
	memset(chart->stacked, 0, sizeof(chart->stacked));

	fprintf(out, "<figure id=\"%s\">\n<h2 id=\"%s-title\">", heading->id, heading->id);
	text_write_html(out, heading->title);
	fputs(" <small>", out);
	text_write_html(out, heading->unit);
	fputs("</small></h2>\n", out);
	fprintf(out, "<svg class=\"chart\" role=\"img\" aria-labelledby=\"%s-title\">\n",
		heading->id);
	write_value_axis(out, &axis, heading->suffix);
	write_time_axis(chart);
	fprintf(out, "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\">\n", CHART_WIDTH,
		CHART_HEIGHT);
}

void chart_band(const struct chart *chart, const char *style, const double *lows,
		const double *highs)
{
	fprintf(chart->out, "<path class=\"%s\" d=\"", style);
	for (size_t i = 0; i < chart->timeline->bin_count; i++) {
		const struct bin *bin = &chart->timeline->bins[i];
		const long left = x_of(chart, bin->start_ns);

		if (!isnan(highs[i]) && y_of(chart, lows[i]) != y_of(chart, highs[i]))
			fprintf(chart->out, "M%ld %ldH%ldV%ldH%ldz", left, y_of(chart, lows[i]),
				x_of(chart, bin->end_ns), y_of(chart, highs[i]), left);
	}
	fputs("\"/>\n", chart->out);
}

void chart_stack(struct chart *chart, const char *style, const double *values)
{
	double tops[BIN_LIMIT] = { 0 };

	for (size_t i = 0; i < chart->timeline->bin_count; i++)
		tops[i] = chart->stacked[i] + (isnan(values[i]) ? 0 : values[i]);
	chart_band(chart, style, chart->stacked, tops);
	memcpy(chart->stacked, tops, sizeof(tops));
}

/* In steps: a slope would show values that were not measured. */
void chart_line(const struct chart *chart, const char *style, const double *values)
{
	fprintf(chart->out, "<path class=\"line %s\" d=\"", style);
	for (size_t i = 0; i < chart->timeline->bin_count; i++) {
		const struct bin *bin = &chart->timeline->bins[i];

		if (isnan(values[i]))
			continue;
		if (i && !isnan(values[i - 1]) && !bin->lapses)
			putc('V', chart->out);
		else
			fprintf(chart->out, "M%ld ", x_of(chart, bin->start_ns));
		fprintf(chart->out, "%ldH%ld", y_of(chart, values[i]), x_of(chart, bin->end_ns));
	}
	fputs("\"/>\n", chart->out);
}

/* Leaves the tag open. */
static void begin_stretch(const struct chart *chart, const char *style, uint64_t start_ns,
			  uint64_t end_ns)
{
	const double left = percent_at(chart, start_ns);

	fprintf(chart->out, "<rect class=\"%s\" x=\"%.3f%%\" width=\"%.3f%%\"", style, left,
		fmax(percent_at(chart, end_ns) - left, 0));
}

static void write_period(const struct chart *chart, const struct bin *bin)
{
	const uint64_t from_ns = timeline_realtime_ns(chart->timeline, bin->start_ns);
	/* An interval of a second is often a little shorter. */
	const uint64_t apart_ns = bin->period_ns + bin->period_ns / 2;
	const struct quantity date = quantity_local_time(from_ns);

	fprintf(chart->out, "%.*s %s to %s", (int)strcspn(date.text, " "), date.text,
		time_of_day(from_ns, apart_ns).text, time_of_day(bin->realtime_ns, apart_ns).text);
	if (bin->counted_ns < bin->period_ns)
		fprintf(chart->out, ", paused for %s",
			quantity_time((double)(bin->period_ns - bin->counted_ns)).text);
}

static struct tooltip write_tooltip(const struct chart *chart, chart_describer *describe,
				    const void *subject, size_t index)
{
	const struct bin *bin = &chart->timeline->bins[index];
	struct tooltip tooltip = { .out = chart->out, .is_null = !bin->counted_ns };

	begin_stretch(chart, "bin", bin->start_ns, bin->end_ns);
	fputs(" height=\"100%\"><title>", chart->out);
	write_period(chart, bin);
	if (bin->counted_ns)
		describe(&tooltip, subject, index);
	if (bin->unlisted_lapses)
		fprintf(chart->out, "\nHoles or clock steps here: %zu", bin->lapses);
	fputs("</title></rect>\n", chart->out);
	return tooltip;
}

static void write_flags(struct chart *chart, const struct bin *bin, const struct tooltip *tooltip)
{
	if (tooltip->is_null) {
		begin_stretch(chart, "null", bin->start_ns, bin->end_ns);
		fputs(" height=\"100%\"/>\n", chart->out);
		chart->has_nulls = true;
	} else if (tooltip->is_marked) {
		begin_stretch(chart, "marked", bin->start_ns, bin->end_ns);
		fputs(" y=\"-7\" height=\"4\"/>\n", chart->out);
		chart->has_marks = true;
	}
	if (bin->unlisted_lapses) {
		begin_stretch(chart, "unlisted", bin->start_ns, bin->end_ns);
		fputs(" height=\"100%\"/>\n", chart->out);
	}
}

/* A hole has a line too, since it may be narrower than a pixel. */
static void write_lapse(const struct chart *chart, const struct listed_lapse *listed)
{
	const bool is_hole = lapse_is_hole(&listed->lapse);
	const double x = percent_at(chart, listed->lapse.time_ns);
	char *words = lapse_describe(&listed->lapse);

	fprintf(chart->out, "<g><title>%s</title>", words);
	if (is_hole) {
		begin_stretch(chart, "hole", listed->start_ns, listed->lapse.time_ns);
		fputs(" height=\"100%\"/>", chart->out);
	}
	fprintf(chart->out, "<line class=\"%s\" x1=\"%.3f%%\" x2=\"%.3f%%\" y2=\"100%%\"/></g>\n",
		is_hole ? "edge" : "step", x, x);
	free(words);
}

void chart_annotate(struct chart *chart, chart_describer *describe, const void *subject)
{
	const struct timeline *timeline = chart->timeline;

	fputs("</svg>\n", chart->out);
	for (size_t i = 0; i < timeline->bin_count; i++) {
		const struct tooltip tooltip = write_tooltip(chart, describe, subject, i);

		write_flags(chart, &timeline->bins[i], &tooltip);
	}
	for (size_t i = 0; i < timeline->lapse_count; i++)
		write_lapse(chart, &timeline->lapses[i]);
	fputs("</svg>\n<ul class=\"legend\">\n", chart->out);
}

void chart_key(FILE *out, const char *style, const char *words)
{
	fprintf(out, "<li><i class=\"%s\"></i><bdi>", style);
	text_write_html(out, words);
	fputs("</bdi></li>\n", out);
}

void chart_end(const struct chart *chart, const char *caption)
{
	const struct timeline *timeline = chart->timeline;
	size_t holes = 0;

	for (size_t i = 0; i < timeline->lapse_count; i++)
		holes += lapse_is_hole(&timeline->lapses[i].lapse);
	if (chart->has_marks)
		chart_key(chart->out, "marked", "not exact: see the tooltip");
	if (chart->has_nulls)
		chart_key(chart->out, "null", "no value");
	if (holes)
		chart_key(chart->out, "hole", "hole");
	if (holes < timeline->lapse_count)
		chart_key(chart->out, "step", "clock step");
	if (timeline->unlisted_lapses)
		chart_key(chart->out, "unlisted", "more holes or clock steps");
	fputs("</ul>\n<figcaption>", chart->out);
	text_write_html(chart->out, caption);
	fputs("</figcaption>\n</figure>\n", chart->out);
}

void tooltip_figure(struct tooltip *tooltip, const struct figure *figure, const char *words)
{
	char *text = figure ? figure_text(figure, true) : NULL;

	putc('\n', tooltip->out);
	text_write_html(tooltip->out, text ? text : MARK_NULL);
	fputs("  ", tooltip->out);
	text_write_html(tooltip->out, words);
	tooltip->is_marked |= !figure || figure_is_marked(figure);
	free(text);
}

void tooltip_rate(struct tooltip *tooltip, const struct amount *amount,
		  const struct rate_unit *unit, uint64_t counted_ns, const char *words)
{
	struct figure figure;

	if (isnan(amount_rate(amount, unit, counted_ns))) {
		tooltip_figure(tooltip, NULL, words);
		return;
	}
	figure = amount_figure(amount, unit, counted_ns);
	tooltip_figure(tooltip, &figure, words);
}
