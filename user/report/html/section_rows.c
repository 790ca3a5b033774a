// SPDX-License-Identifier: MIT
/* The timeline of the view's rows. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "model/readings/states.h"
#include "report/html/assets.h"
#include "report/html/sections.h"
#include "report/table/notes.h"

#define TOOLTIP_ROWS 8

struct plot {
	const struct timeline *timeline;
	struct rate_unit unit;
	char *unit_words;
	bool has_other;
	bool has_peaks;

	/* The rates in each bin. */
	double tracks[DRAWN_LIMIT][BIN_LIMIT];
	double other[BIN_LIMIT];
	double peaks[BIN_LIMIT];
	double largest;
};

static char *unit_words(const struct event_info *event)
{
	if (event->is_time)
		return xstrdup(event->wait ? "threads" : "CPUs");
	return xasprintf("%s%sper second", event->unit, *event->unit ? " " : "");
}

static void measure_bin(struct plot *plot, size_t index)
{
	const struct timeline *timeline = plot->timeline;
	const struct tracks *tracks = &timeline->tracks;
	const struct bin *bin = &timeline->bins[index];
	const struct track *largest;
	const struct amount other = tracks_other(tracks, index, &largest);
	double stack = 0;

	for (size_t i = 0; i < tracks->drawn_count; i++) {
		const double rate = amount_rate(&tracks->drawn[i]->bins[index].amount, &plot->unit,
						bin->counted_ns);

		plot->tracks[i][index] = rate;
		plot->largest = fmax(plot->largest, rate);
		stack += fmax(rate, 0);
	}
	if (timeline->rows_overlap)
		return;
	plot->other[index] = amount_rate(&other, &plot->unit, bin->counted_ns);
	plot->has_other |= other.value > 0;
	stack += fmax(plot->other[index], 0);
	plot->largest = fmax(plot->largest, stack);
	if (!plot->has_peaks)
		return;
	plot->peaks[index] =
		fmax(amount_rate(&bin->peak.whole, &plot->unit, bin->peak.counted_ns), stack);
	plot->largest = fmax(plot->largest, plot->peaks[index]);
}

static int compare_in_bin(const void *left_slot, const void *right_slot, void *bin_slot)
{
	const struct track *left = *(const struct track *const *)left_slot;
	const struct track *right = *(const struct track *const *)right_slot;
	const size_t bin = *(const size_t *)bin_slot;
	const int order =
		compare_numbers(right->bins[bin].amount.value, left->bins[bin].amount.value);

	return order ? order : compare_numbers(left->number, right->number);
}

static void describe_tracks(struct tooltip *tooltip, const struct plot *plot, size_t index)
{
	const struct tracks *tracks = &plot->timeline->tracks;
	const uint64_t counted_ns = plot->timeline->bins[index].counted_ns;
	const struct track *ranked[DRAWN_LIMIT];
	size_t count = 0;

	for (size_t i = 0; i < tracks->drawn_count; i++) {
		const struct amount *amount = &tracks->drawn[i]->bins[index].amount;

		if (amount->value || amount->has_null || amount->status != STATUS_EXACT)
			ranked[count++] = tracks->drawn[i];
	}
	qsort_r(ranked, count, sizeof(struct track *), compare_in_bin, &index);
	for (size_t i = 0; i < count; i++) {
		const struct amount amount = track_amount(ranked[i], index);
		const struct figure figure = amount_figure(&amount, &plot->unit, counted_ns);

		if (i < TOOLTIP_ROWS)
			tooltip_rate(tooltip, &amount, &plot->unit, counted_ns, ranked[i]->label);
		else
			tooltip->is_marked |= figure_is_marked(&figure);
	}
}

static void describe_other(struct tooltip *tooltip, const struct plot *plot, size_t index)
{
	const struct track *largest;
	const struct amount other = tracks_other(&plot->timeline->tracks, index, &largest);
	char *words;

	if (!other.value && !other.has_null)
		return;
	words = largest ? xasprintf("(other), such as %s", largest->label) : xstrdup("(other)");
	tooltip_rate(tooltip, &other, &plot->unit, plot->timeline->bins[index].counted_ns, words);
	free(words);
}

static void describe_peak(struct tooltip *tooltip, const struct plot *plot, const struct peak *peak)
{
	char *words;

	if (!peak->leader)
		return;
	words = xasprintf("in the busiest interval, to %s, led by %s",
			  time_of_day(peak->realtime_ns, 2 * peak->counted_ns).text, peak->leader);
	tooltip_rate(tooltip, &peak->whole, &plot->unit, peak->counted_ns, words);
	free(words);
}

static void describe(struct tooltip *tooltip, const void *subject, size_t index)
{
	const struct plot *plot = subject;
	const struct bin *bin = &plot->timeline->bins[index];
	char *words = xasprintf("%s in all", plot->unit_words);

	tooltip->is_null = amount_is_null(&bin->whole);
	tooltip_rate(tooltip, &bin->whole, &plot->unit, bin->counted_ns, words);
	free(words);
	describe_tracks(tooltip, plot, index);
	if (!plot->timeline->rows_overlap)
		describe_other(tooltip, plot, index);
	if (plot->has_peaks)
		describe_peak(tooltip, plot, &bin->peak);
}

static char *caption(const struct plot *plot, const struct report *summary)
{
	const struct timeline *timeline = plot->timeline;
	const size_t sorted = summary->view.sort_event;
	struct note note = { .text = xstrdup("") };

	if (sorted < summary->events.count && sorted != (size_t)timeline->event)
		note_extend(&note, "No row has a value of %s. ", summary->events.infos[sorted].key);
	if (!timeline->tracks.drawn_count)
		note_extend(&note, "No row counted any. ");
	if (timeline->rows_overlap)
		note_extend(&note, "Some cgroups lie within others, so they are not stacked. ");
	if (summary->matched)
		note_extend(&note, "Only what matches is drawn. ");
	else if (summary->idle || view_is_of_cpus(&summary->view))
		note_extend(&note, "The idle task is left out. ");
	if (timeline->intervals_per_bin > 1)
		note_extend(&note, "A column is the mean of up to %zu intervals. ",
			    timeline->intervals_per_bin);
	if (timeline->tracks.is_crowded)
		note_extend(&note, "Until a row is among an interval's largest, it may be %s. ",
			    timeline->rows_overlap ? "drawn as 0" : "in (other)");
	return note.text;
}

static void draw(struct chart *chart, const struct plot *plot)
{
	const struct timeline *timeline = plot->timeline;
	const struct tracks *tracks = &timeline->tracks;

	for (size_t i = 0; i < tracks->drawn_count; i++) {
		if (timeline->rows_overlap)
			chart_line(chart, track_styles[i], plot->tracks[i]);
		else
			chart_stack(chart, track_styles[i], plot->tracks[i]);
	}
	if (plot->has_other)
		chart_stack(chart, "other", plot->other);
	if (plot->has_peaks)
		chart_band(chart, "peak", chart->stacked, plot->peaks);

	chart_annotate(chart, describe, plot);
	for (size_t i = 0; i < tracks->drawn_count; i++)
		chart_key(chart->out, track_styles[i], tracks->drawn[i]->label);
	if (plot->has_other)
		chart_key(chart->out, "other", "(other)");
	if (plot->has_peaks)
		chart_key(chart->out, "peak", "busiest interval");
}

void section_rows(struct chart *chart, const struct report *summary)
{
	const struct timeline *timeline = chart->timeline;
	const struct event_info *event;
	struct plot *plot;
	char *words;

	if (timeline->event == NO_SUCH_EVENT)
		return;
	event = &summary->events.infos[timeline->event];
	plot = xcalloc(1, sizeof(*plot));
	plot->timeline = timeline;
	plot->unit = (struct rate_unit){ event->is_time ? 1 : event->scale * (double)NS_PER_SECOND,
					 event->is_time };
	plot->unit_words = unit_words(event);
	plot->has_peaks = timeline->intervals_per_bin > 1 && !timeline->rows_overlap;
	for (size_t i = 0; i < timeline->bin_count; i++)
		measure_bin(plot, i);

	chart_begin(chart, &(struct chart_heading){ "rows", event->key, plot->unit_words, "",
						    plot->largest });
	draw(chart, plot);
	words = caption(plot, summary);
	chart_end(chart, words);
	free(words);
	free(plot->unit_words);
	free(plot);
}
