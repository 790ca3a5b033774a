// SPDX-License-Identifier: MIT
/* IPC and coverage over time. */
#include <math.h>
#include <stdlib.h>

#include "report/html/sections.h"

#define PERCENT 100.0

struct plot {
	const struct timeline *timeline;
	const struct event_set *events;
};

static const char *whose(const struct report *summary)
{
	return summary->matched ? "of what matches" : "of the total";
}

static void describe_ipc(struct tooltip *tooltip, const void *subject, size_t index)
{
	const struct plot *plot = subject;
	struct figure figure;

	tooltip->is_null = isnan(bin_ipc(&plot->timeline->bins[index], &figure));
	tooltip_figure(tooltip, tooltip->is_null ? NULL : &figure, "instructions per cycle");
}

/* False if no bin has one. */
static bool draw_ipc(struct chart *chart, const struct plot *plot, const struct report *summary)
{
	double values[BIN_LIMIT], lows[BIN_LIMIT], highs[BIN_LIMIT], largest = NAN;
	bool has_margins = false;

	for (size_t i = 0; i < plot->timeline->bin_count; i++) {
		struct figure figure = { .margin = NAN };

		values[i] = bin_ipc(&plot->timeline->bins[i], &figure);
		lows[i] = values[i] - figure.margin;
		highs[i] = values[i] + figure.margin;
		has_margins |= figure.margin > 0;
		/* One wide margin must not flatten the line. */
		largest = fmax(largest, fmin(fmax(values[i], highs[i]), 2 * values[i]));
	}
	if (isnan(largest))
		return false;
	chart_begin(chart, &(struct chart_heading){ "ipc", "IPC", whose(summary), "", largest });
	if (has_margins)
		chart_band(chart, "margin", lows, highs);
	chart_line(chart, "ratio", values);
	chart_annotate(chart, describe_ipc, plot);
	if (has_margins)
		chart_key(chart->out, "margin", "margin");
	chart_end(chart, "");
	return true;
}

static double coverage_of(const struct bin *bin)
{
	return bin->has_coverage && !bin->coverage_is_unknown ? bin->coverage : NAN;
}

static void describe_coverage(struct tooltip *tooltip, const void *subject, size_t index)
{
	const struct plot *plot = subject;
	const struct bin *bin = &plot->timeline->bins[index];

	tooltip->is_null = isnan(coverage_of(bin));
	if (tooltip->is_null)
		tooltip_figure(tooltip, NULL, bin->coverage_is_unknown ? "unknown" : "nothing ran");
	else
		tooltip_figure(
			tooltip, &(struct figure){ .shown = quantity_coverage(bin->coverage) },
			bin->coverage < 1 ? plot->events->infos[bin->least_covered_event].key :
					    "every event");
}

/* Software events are always covered, which is not worth a chart. */
static bool coverage_is_telling(const struct plot *plot)
{
	for (size_t i = 0; i < plot->events->count; i++)
		if (plot->events->infos[i].can_rotate &&
		    plot->events->infos[i].support == SUPPORT_COUNTS)
			return true;
	for (size_t i = 0; i < plot->timeline->bin_count; i++)
		if (coverage_of(&plot->timeline->bins[i]) < 1)
			return true;
	return false;
}

static void draw_coverage(struct chart *chart, const struct plot *plot,
			  const struct report *summary)
{
	double values[BIN_LIMIT];

	for (size_t i = 0; i < plot->timeline->bin_count; i++)
		values[i] = PERCENT * coverage_of(&plot->timeline->bins[i]);
	chart_begin(chart, &(struct chart_heading){ "coverage", "Coverage", whose(summary), "%",
						    PERCENT });
	chart_line(chart, "ratio", values);
	chart_annotate(chart, describe_coverage, plot);
	chart_end(chart, "The share of the time in which an event had a counter: "
			 "the lowest of any event, in any interval of a column.");
}

void section_counters(struct chart *chart, const struct report *summary)
{
	const struct plot plot = { chart->timeline, &summary->events };

	if (draw_ipc(chart, &plot, summary) || coverage_is_telling(&plot))
		draw_coverage(chart, &plot, summary);
}
