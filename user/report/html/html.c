// SPDX-License-Identifier: MIT
/* One page with charts and a table, which needs no other file. It is written when the run ends. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "model/readings/states.h"
#include "report/format.h"
#include "report/html/assets.h"
#include "report/html/sections.h"
#include "report/lapse_text.h"
#include "report/table/wait_notes.h"

#define DEFAULT_ROWS 100
#define INTERVAL_NOTE_LIMIT 64

struct html {
	FILE *out;
	struct timeline timeline;
	struct notes of_intervals; /* their marks, which the whole run need not have */
	unsigned int reasons;      /* for which anything in an interval was approximate */
	bool has_summary;
};

static void *html_begin(const struct format_context *context)
{
	struct html *html = xcalloc(1, sizeof(*html));

	html->out = context->out;
	return html;
}

static void html_free(void *state)
{
	struct html *html = state;

	timeline_free(&html->timeline);
	notes_free(&html->of_intervals);
	free(html);
}

static bool has_note(const struct notes *notes, const char *text)
{
	for (size_t i = 0; i < notes->count; i++)
		if (!strcmp(notes->items[i].text, text))
			return true;
	return false;
}

static unsigned int reasons_of_approximate(const struct report *report)
{
	unsigned int reasons = 0;
	const struct row *row;

	for (size_t cursor = 0; (row = report_next_row(report, &cursor));) {
		for (size_t i = 0; i < report->events.count; i++) {
			if (row->measurements[i].status == STATUS_APPROXIMATE)
				reasons |= row->measurements[i].reason;
			if (row->idle_part && row->idle_part[i].raw.margin)
				reasons |= row->idle_part[i].raw.reasons;
		}
	}
	return reasons;
}

static void add_interval(struct html *html, const struct report *report)
{
	struct notes notes = { 0 };

	timeline_add(&html->timeline, report);
	html->reasons |= reasons_of_approximate(report);
	notes_explain(&notes, report);
	for (size_t i = 0; i < notes.count; i++) {
		const struct note *note = &notes.items[i];

		if (*note->mark && html->of_intervals.count < INTERVAL_NOTE_LIMIT &&
		    !has_note(&html->of_intervals, note->text))
			notes_add(&html->of_intervals, note->mark, "%s", note->text);
	}
	notes_free(&notes);
}

static void write_head(FILE *out, const struct run_info *run)
{
	const char *target = run->target ? run->target : "";

	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n", out);
	assets_write_head(out);
	fputs("<title>bpfstat: ", out);
	text_write_html(out, target);
	fputs("</title>\n</head>\n<body>\n<h1><small>bpfstat</small> <bdi>", out);
	text_write_html(out, target);
	fputs("</bdi></h1>\n", out);
	assets_write_patterns(out);
}

static void write_fact(FILE *out, const char *name, const char *value)
{
	fprintf(out, "<div><dt>%s</dt> <dd><bdi>", name);
	text_write_html(out, value);
	fputs("</bdi></dd></div>\n", out);
}

static void write_moment(FILE *out, const char *name, uint64_t realtime_ns)
{
	char *text = xasprintf("%s %s", quantity_local_time(realtime_ns).text,
			       time_zone_name(realtime_ns).text);

	write_fact(out, name, text);
	free(text);
}

static void write_facts(const struct html *html, const struct format_context *context,
			const struct report *summary)
{
	const struct timeline *timeline = &html->timeline;
	FILE *out = html->out;

	fputs("<dl>\n", out);
	if (context->run.machine)
		write_fact(out, "Recorded on", context->run.machine);
	if (timeline->bin_count)
		write_moment(out, "From",
			     timeline_realtime_ns(timeline, timeline_start_ns(timeline)));
	write_moment(out, "To", summary->realtime_ns);
	write_fact(out, "Counted", quantity_time((double)summary->counted_ns).text);
	if (summary->counted_ns < summary->period_ns)
		write_fact(out, "Paused",
			   quantity_time((double)(summary->period_ns - summary->counted_ns)).text);
	write_fact(out, "Interval", quantity_time((double)context->interval_ns).text);
	write_fact(out, "Threads that ran", quantity_exact(summary->total->threads).text);
	fputs("</dl>\n", out);
}

static void write_charts(const struct html *html, const struct report *summary)
{
	struct time_axis time;
	struct chart chart = { .out = html->out, .timeline = &html->timeline, .time = &time };

	if (!html->timeline.bin_count)
		return;
	time_axis_init(&time, &html->timeline);
	section_rows(&chart, summary);
	section_phases(&chart, summary);
	section_counters(&chart, summary);
}

/* A browser would break a line between the mark of an approximation and its number. */
static void write_sentence(FILE *out, char *text)
{
	for (const char *word; (word = strsep(&text, " "));) {
		const bool is_marked = *word == *MARK_APPROXIMATE;

		fputs(is_marked ? "<span>" : "", out);
		text_write_html(out, word);
		fputs(is_marked ? "</span>" : "", out);
		fputs(text ? " " : "", out);
	}
}

/* Frees the notes. */
static void write_notes(FILE *out, struct notes *notes)
{
	fputs("<ul class=\"notes\">\n", out);
	for (size_t i = 0; i < notes->count; i++) {
		fprintf(out, "<li><b>%s</b>", notes->items[i].mark);
		write_sentence(out, notes->items[i].text);
		fputs("</li>\n", out);
	}
	fputs("</ul>\n", out);
	notes_free(notes);
}

static void note_lapses(struct notes *notes, const struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->lapse_count; i++) {
		char *words = lapse_describe(&timeline->lapses[i].lapse);

		notes_add(notes, "", "Note: %s.", words);
		free(words);
	}
	if (timeline->unlisted_lapses)
		notes_add(notes, "", "Later holes and clock steps, which are not listed: %zu.",
			  timeline->unlisted_lapses);
}

static bool has_doubtful_sums(const struct timeline *timeline)
{
	const struct tracks *tracks = &timeline->tracks;

	for (size_t i = 0; i < timeline->bin_count; i++)
		if (timeline->bins[i].instructions.has_null && timeline->bins[i].intervals > 1)
			return true;
	return tracks->is_crowded || tracks->has_nulls;
}

static bool lost_margins_with_idle(const struct timeline *timeline, const struct report *summary)
{
	for (size_t i = 0; i < timeline->bin_count; i++)
		if (timeline->bins[i].whole.status == STATUS_SCALED &&
		    timeline->bins[i].whole.margin == MARGIN_UNKNOWN)
			return view_is_of_cpus(&summary->view) && !summary->idle;
	return false;
}

/* A tooltip can show a margin that is too small for any cell, and so has no note yet. */
static void note_small_margins(struct notes *notes, unsigned int reasons)
{
	struct note *note;

	if (!reasons)
		return;
	for (size_t i = 0; i < notes->count; i++)
		if (!strcmp(notes->items[i].mark, MARK_APPROXIMATE))
			return;
	note = notes_add(notes, MARK_APPROXIMATE, "Approximate in some intervals:");
	for (; reasons; reasons &= reasons - 1)
		note_extend(note, " %s%s", reason_name(reasons),
			    reasons & (reasons - 1) ? "," : ".");
}

static void note_charts(struct notes *notes, const struct html *html, const struct report *summary)
{
	for (size_t i = 0; i < html->of_intervals.count; i++) {
		const struct note *note = &html->of_intervals.items[i];

		if (!has_note(notes, note->text))
			notes_add(notes, note->mark, "In some intervals: %s", note->text);
	}
	note_small_margins(notes, html->reasons);
	if (has_doubtful_sums(&html->timeline))
		notes_add(
			notes, MARK_APPROXIMATE,
			"In a tooltip, also a sum that may lack a part: one that has no value, or is in (other).");
	if (lost_margins_with_idle(&html->timeline, summary))
		notes_add(
			notes, MARK_SCALED,
			"In a tooltip, also an estimate less that of the idle task, which leaves no margin.");
	note_lapses(notes, &html->timeline);
}

static void note_table(struct notes *notes, const struct report *summary,
		       const struct column_options *options)
{
	if (summary->matched && !summary->row_count)
		notes_add(notes, "", "Nothing that matches ran.");
	if (options->states || options->with_holders)
		notes_on_longest_wait(notes, summary);
	if (options->states)
		notes_on_states(notes, summary, false);
	if (options->with_holders)
		notes_add(
			notes, MARK_SCALED,
			"Estimated: who had the CPU most, and for how much of the wait that no quota explains.");
	notes_explain(notes, summary);
}

static void write_summary(struct html *html, const struct format_context *context,
			  const struct report *summary)
{
	struct column_options options = { .with_holders = context->shows_blame };
	struct notes notes = { 0 };

	if (context->shows_states && states_are_complete(&summary->events))
		options.states = STATES_WITH_BARS;
	timeline_finish(&html->timeline);
	write_head(html->out, &context->run);
	write_facts(html, context, summary);
	write_charts(html, summary);
	section_table(html->out, &html->timeline.tracks, summary, &options);

	note_table(&notes, summary, &options);
	note_charts(&notes, html, summary);
	notes_on_scope(&notes, context->run.event_note, context->run.uncounted_descendants);
	write_notes(html->out, &notes);
	html->has_summary = true;
}

static void html_report(void *state, const struct format_context *context,
			const struct report *report)
{
	struct html *html = state;

	if (report->is_summary)
		write_summary(html, context, report);
	else
		add_interval(html, report);
}

static void html_lapse(void *state, UNUSED const struct format_context *context,
		       const struct lapse *lapse)
{
	struct html *html = state;

	timeline_add_lapse(&html->timeline, lapse);
}

static void html_end(void *state, const struct format_context *context,
		     const struct run_outcome *outcome)
{
	const struct html *html = state;
	struct notes notes = { 0 };

	if (!html->has_summary)
		write_head(html->out, &context->run);
	notes_on_outcome(&notes, outcome);
	write_notes(html->out, &notes);
	assets_write_script(html->out);
	fputs("</body>\n</html>\n", html->out);
}

const struct format format_html = {
	.name = "html",
	.for_people = true,
	.has_blame = true,
	.is_page = true,
	.tells = TELLS_LOSSES | TELLS_NULLS | TELLS_NOTES,
	.default_limit = DEFAULT_ROWS,
	.begin = html_begin,
	.report = html_report,
	.lapse = html_lapse,
	.end = html_end,
	.free = html_free,
};
