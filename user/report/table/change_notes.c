// SPDX-License-Identifier: MIT
#include "report/table/change_notes.h"

#include <stdlib.h>

#include "base/memory.h"
#include "report/table/cell.h"
#include "report/table/changes.h"
#include "report/table/heading.h"
#include "report/table/quantity.h"

static void note_noise(struct notes *notes, const struct comparison *comparison,
		       const char *repeat_option)
{
	const bool before_varies = comparison->before->runs > 1;
	const bool after_varies = comparison->after->runs > 1;
	struct note *note = notes_add(notes, MARK_EXCEEDS_NOISE, "The change exceeds the noise");

	if (!before_varies && !after_varies) {
		note_extend(
			note,
			", which here is the margins alone: one run on each side does not show how runs vary.");
		if (repeat_option)
			note_extend(note, " Add %s to measure that.", repeat_option);
		return;
	}
	note_extend(
		note,
		": what the scatter of the runs explains 999 times in 1,000, plus any margins.");
	if (before_varies != after_varies)
		note_extend(note, " Only %s was repeated, so its scatter stands for both.",
			    before_varies ? "the baseline" : "this run");
}

static bool lacks_noise(const struct comparison *comparison, const struct compared_row *row)
{
	for (size_t i = 0; i < comparison->after->events.count; i++)
		if (!isnan(row->changes[i].amount) && row->changes[i].verdict == CHANGE_UNKNOWN)
			return true;
	return false;
}

/* It stands in for a CPU, a named cgroup or the idle task, which one side did not count. */
static bool was_not_counted(const struct comparison *comparison, const struct compared_row *row)
{
	const struct row *absent = row->presence == PRESENCE_CAME ? row->before : row->after;
	const struct report *side =
		row->presence == PRESENCE_CAME ? comparison->before : comparison->after;

	for (size_t i = 0; row->presence != PRESENCE_BOTH && i < side->events.count; i++)
		if (!absent->measurements[i].has_value && side->total->measurements[i].has_value)
			return true;
	return false;
}

static void note_unknowns(struct notes *notes, const struct comparison *comparison)
{
	bool any_lacks_noise = lacks_noise(comparison, comparison_work(comparison));
	bool any_not_counted = false;
	const struct compared_row *row;

	for (size_t cursor = 0; (row = comparison_next_row(comparison, &cursor));) {
		any_lacks_noise |= lacks_noise(comparison, row);
		any_not_counted |= was_not_counted(comparison, row);
	}
	if (any_lacks_noise)
		notes_add(notes, MARK_NULL,
			  "The noise is unknown where a side's margin or scatter is.");
	if (any_not_counted)
		notes_add(
			notes, MARK_NULL,
			"A row that came or went has no value on the side that did not count it.");
}

static void note_new_events(struct notes *notes, const struct comparison *comparison)
{
	const struct event_set *events = &comparison->after->events;
	struct note *note = NULL;

	for (size_t i = 0; i < events->count; i++) {
		if (comparison->baseline_events[i] != NOT_IN_BASELINE ||
		    !report_shows_event(comparison->after, i))
			continue;
		if (note)
			note_extend(note, ", %s", events->infos[i].key);
		else
			note = notes_add(notes, MARK_NULL, "Not in the baseline: %s",
					 events->infos[i].key);
	}
	if (note)
		note_extend(note, ".");
}

static void note_hidden_rows(struct notes *notes, const struct comparison *comparison)
{
	const size_t *counts = comparison->over_limit_by_presence;

	if (counts[PRESENCE_CAME] || counts[PRESENCE_WENT])
		notes_add(notes, "", "Past the limit of rows: %zu that came, and %zu that went.",
			  counts[PRESENCE_CAME], counts[PRESENCE_WENT])
			->has_figures = true;
}

/* For the caller to free. `ratio` is NULL if that side lacks its events. */
static char *metric_text(const struct report *side, const struct row *row,
			 const struct ratio *ratio)
{
	struct ratio_result result = { .state = RATIO_LEFT_OUT };
	struct figure figure;

	if (ratio)
		result = report_ratio(side, row, ratio);
	if (!ratio_has_value(&result))
		return xstrdup(MARK_NULL);
	figure = figure_of_ratio(ratio, &result);
	return figure_text(&figure, false);
}

/* The baseline is judged by this run's metrics, whatever it was recorded with. */
static void note_metrics(struct notes *notes, const struct comparison *comparison)
{
	const struct report *before = comparison->before, *after = comparison->after;
	const struct compared_row *sum =
		comparison->matched ? comparison->matched : comparison->total;
	const struct event_set events = { before->events.infos, before->events.count,
					  after->events.metrics };
	size_t count;
	struct ratio *earlier = ratios_find(&events, &count);

	for (size_t i = 0; i < after->ratio_count; i++) {
		const struct ratio *ratio = &after->ratios[i];
		const struct ratio *same = ratios_find_key(earlier, count, ratio->key);
		char *title, *from, *to;

		if (ratio->kind != RATIO_NAMED)
			continue;
		title = heading_of_ratio(ratio);
		from = metric_text(before, sum->before,
				   same && same->definition == ratio->definition ? same : NULL);
		to = metric_text(after, sum->after, ratio);
		notes_add(notes, "", "%s, in total: %s before, %s after.", title, from, to)
			->has_figures = true;
		free(title);
		free(from);
		free(to);
	}
	ratios_free(earlier, count);
}

/* The table has no ratios, and the baseline's threads are long gone. */
static void explain_marks(struct notes *notes, const struct report *side, bool names_threads)
{
	struct report shown = *side;

	shown.ratio_count = 0;
	if (!names_threads)
		shown.worst_hit_count = 0;
	notes_explain(notes, &shown);
}

void notes_on_changes(struct notes *notes, const struct comparison *comparison,
		      const char *repeat_option)
{
	note_metrics(notes, comparison);
	if (comparison_times_differ(comparison))
		notes_add(
			notes, "",
			"The times differ: %s before, %s after. These are counts, not rates, so a steady load changes with the time.",
			quantity_time(comparison_counted_ns(comparison->before)).text,
			quantity_time(comparison_counted_ns(comparison->after)).text);
	note_noise(notes, comparison, repeat_option);
	note_unknowns(notes, comparison);
	note_new_events(notes, comparison);
	note_hidden_rows(notes, comparison);
	explain_marks(notes, comparison->after, true);
	explain_marks(notes, comparison->before, false);
}
