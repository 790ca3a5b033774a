// SPDX-License-Identifier: MIT
/* The default format: a title, a row for each thread, a total, and notes in plain words. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/hashmap.h"
#include "base/memory.h"
#include "model/readings/states.h"
#include "report/format.h"
#include "report/lapse_text.h"
#include "report/table/change_notes.h"
#include "report/table/changes.h"
#include "report/table/fired.h"
#include "report/table/heading.h"
#include "report/table/layout.h"
#include "report/table/notes.h"
#include "report/table/quantity.h"
#include "report/table/wait_notes.h"

#define DEFAULT_WIDTH 100
#define MIN_WIDTH 40
#define DEFAULT_ROWS 20

struct table {
	FILE *out;
	size_t width;
	struct column_options options;
	struct layout *layout; /* NULL before the first report */
	struct hashmap told;   /* the notes that an interval need not repeat */
	bool has_reports;
	bool has_notes; /* since the last rows */
};

static void *table_begin(const struct format_context *context)
{
	struct table *table = xcalloc(1, sizeof(*table));

	table->out = context->out;
	table->width = context->width ? MAX(context->width, MIN_WIDTH) : DEFAULT_WIDTH;
	table->options.with_holders = context->shows_blame;
	table->options.lists_fired = true;
	if (context->shows_states && states_are_complete(&context->run.events))
		table->options.states = context->is_tty ? STATES_WITH_BARS : STATES_AS_SHARES;
	return table;
}

static void table_free(void *state)
{
	struct table *table = state;

	layout_free(table->layout);
	hashmap_clear(&table->told, NULL);
	free(table);
}

/* Frees the line. */
static void print_line(const struct table *table, char *line)
{
	fprintf(table->out, "%s\n", line);
	free(line);
}

static void print_wrapped(const struct table *table, const struct note *note)
{
	char *lines = note_wrap(note, table->width);

	fputs(lines, table->out);
	free(lines);
}

static void print_title(const struct table *table, const struct format_context *context,
			const struct report *report)
{
	const struct row *total = report->total;
	double runs = report->runs ? (double)report->runs : 1;
	struct note title = { .mark = "", .text = xstrdup("") };

	if (context->interval_ns && !report->is_summary)
		note_extend(&title, "At %.3fs (%s), ", (double)report->time_ns / NS_PER_SECOND,
			    quantity_local_time(report->realtime_ns).text);
	else
		note_extend(&title, report->is_summary ? "In all, " : "Counted ");
	if (context->run.target)
		note_extend(&title, "%s ", context->run.target);
	if (context->run.is_replay && (!context->interval_ns || report->is_summary))
		note_extend(&title, "from %s to %s, ",
			    quantity_local_time(context->run.started_ns).text,
			    quantity_local_time(report->realtime_ns).text);
	note_extend(&title, "for %s", quantity_time((double)report->counted_ns / runs).text);
	if (report->counted_ns < report->period_ns)
		note_extend(&title, " (and paused for %s)",
			    quantity_time((double)(report->period_ns - report->counted_ns) / runs)
				    .text);
	if (report->runs > 1)
		note_extend(&title, ", the mean of %s runs (elapsed +-%.2f%%)",
			    quantity_exact(report->runs).text,
			    report_mean_period(report).error_percent);
	else if (row_counts_threads(total))
		note_extend(&title, ": %s %s ran", quantity_exact(total->threads).text,
			    total->threads == 1 ? "thread" : "threads");
	if (report->runs <= 1 && total->members > total->threads)
		note_extend(&title, ", of %s", quantity_exact(total->members).text);
	print_wrapped(table, &title);
	free(title.text);
}

static void print_block(const struct table *table, const struct report *report, size_t block)
{
	const struct layout *layout = table->layout;
	const struct row *row;
	size_t cursor = 0;

	putc('\n', table->out);
	for (size_t line = 0; line < layout_heading_lines(layout, block); line++)
		print_line(table, layout_heading(layout, block, line));
	while ((row = report_next_row(report, &cursor)) != report->total)
		print_line(table, layout_row(layout, block, report, row));
	for (size_t i = layout_block_width(layout, block); i > 0; i--)
		putc('-', table->out);
	putc('\n', table->out);
	print_line(table, layout_row(layout, block, report, report->total));
	if (cell_is_telling(&(struct field){ .kind = FIELD_COVERAGE }, report, report->total))
		print_line(table, layout_coverage(layout, block, report));
	if (report->matched)
		print_line(table, layout_row(layout, block, report, report->matched));
}

static void print_rows(struct table *table, const struct report *report)
{
	const struct row *row;
	size_t cursor = 0, blocks;

	if (!table->layout)
		table->layout = layout_new(report, &table->options);
	while ((row = report_next_row(report, &cursor)))
		layout_measure(table->layout, report, row);
	if (report->matched)
		layout_measure(table->layout, report, report->matched);
	blocks = layout_fit(table->layout, table->width);
	for (size_t block = 0; block < blocks; block++)
		print_block(table, report, block);
}

/* Frees the title. */
static void note_if_dropped(struct note **note, struct notes *notes, const struct table *table,
			    const struct report *report, struct field field, char *title)
{
	struct placement place;

	if (!layout_find(table->layout, &field, &place)) {
		char *value = cell_text(&field, report, report->total, true);

		if (*note)
			note_extend(*note, ",");
		else
			*note = notes_add(notes, "", "In total:");
		note_extend(*note, " %s %s", title, value);
		free(value);
	}
	free(title);
}

/* What lost its column to the width still has its total told. CPU% never does. */
static void note_dropped_columns(struct notes *notes, const struct table *table,
				 const struct report *report)
{
	struct note *note = NULL;

	for (size_t i = 0; i < report->events.count; i++)
		if (!report->events.infos[i].wait && !report->view.metric_only &&
		    !event_is_one_of_many(&report->events, i))
			note_if_dropped(&note, notes, table, report,
					(struct field){ .kind = FIELD_EVENT, .index = i },
					xstrdup(report->events.infos[i].key));
	for (size_t i = 1; i < report->ratio_count; i++)
		note_if_dropped(&note, notes, table, report,
				(struct field){ .kind = FIELD_RATIO, .index = i },
				heading_of_ratio(&report->ratios[i]));
	if (note) {
		note_extend(note, " (a wider terminal shows each row's).");
		note->has_figures = true;
	}
}

static void note_no_match(struct notes *notes, const struct view *view)
{
	struct note *note = notes_add(notes, "", "Nothing");

	if (view->comm_glob)
		note_extend(note, " named %s", view->comm_glob);
	for (size_t i = 0; i < view->condition_count; i++)
		note_extend(note, " %s %s=%s", i ? "and" : "with",
			    dimensions[view->conditions[i].key].name, view->conditions[i].glob);
	note_extend(note, " ran.");
	if (view->condition_count)
		note_extend(note, " A glob must match the whole value: for a part, write *PART*.");
}

static void note_layout(struct notes *notes, const struct table *table, const struct report *report)
{
	struct placement place;

	if (table->options.states || table->options.with_holders)
		notes_on_longest_wait(notes, report);
	if (table->options.states)
		notes_on_states(
			notes, report,
			layout_find(table->layout, &(struct field){ .kind = FIELD_BAR }, &place));
	if (table->options.with_holders)
		notes_add(
			notes, MARK_SCALED,
			"Estimated: who had the CPU most, and for how much of the wait that no quota explains.");
	note_dropped_columns(notes, table, report);
	if (layout_is_compact(table->layout) &&
	    layout_find(table->layout, &(struct field){ .kind = FIELD_EXITED }, &place))
		notes_add(notes, MARK_EXITED, "Exited, or went on to another program.");
	if (report->runs > 1)
		notes_add(notes, "", "+- is the standard error of the mean.");
	if (report->matched && !report->row_count)
		note_no_match(notes, &report->view);
}

/* Frees the notes. */
static void print_notes(struct table *table, struct notes *notes)
{
	for (size_t i = 0; i < notes->count; i++) {
		const struct note *note = &notes->items[i];

		if (!note->has_figures) {
			if (hashmap_get(&table->told, note->text, strlen(note->text)))
				continue;
			hashmap_put(&table->told, note->text, strlen(note->text), table);
		}
		if (!table->has_notes)
			putc('\n', table->out);
		table->has_notes = true;
		print_wrapped(table, note);
	}
	notes_free(notes);
}

static void open_report(struct table *table, const struct format_context *context,
			const struct report *report)
{
	/* On a terminal, a COMMAND's output or an echoed ^C comes before. */
	if (table->has_reports || context->is_tty)
		putc('\n', table->out);
	if (report->is_summary)
		hashmap_clear(&table->told, NULL);
	table->has_reports = true;
	table->has_notes = false;
	print_title(table, context, report);
}

static void table_report(void *state, const struct format_context *context,
			 const struct report *report)
{
	struct table *table = state;
	struct notes notes = { 0 };

	open_report(table, context, report);
	print_rows(table, report);
	fired_print(table->out, report, table->width);
	note_layout(&notes, table, report);
	notes_explain(&notes, report);
	notes_on_scope(&notes, context->run.event_note, context->run.uncounted_descendants);
	print_notes(table, &notes);
}

static void print_baseline(const struct table *table, const char *path, const struct report *before)
{
	struct note title = {
		.mark = "",
		.text = xasprintf("Compared with %s, counted for %s", path,
				  quantity_time(comparison_counted_ns(before)).text),
	};

	if (before->runs > 1)
		note_extend(&title, ", the mean of %s runs", quantity_exact(before->runs).text);
	print_wrapped(table, &title);
	free(title.text);
}

static void table_compare(void *state, const struct format_context *context,
			  const struct comparison *comparison)
{
	const struct report *after = comparison->after;
	struct table *table = state;
	struct notes notes = { 0 };

	open_report(table, context, after);
	print_baseline(table, context->baseline, comparison->before);
	changes_print(table->out, comparison, table->width);
	notes_on_changes(&notes, comparison, context->repeat_option);
	if (after->matched && !after->row_count)
		note_no_match(&notes, &after->view);
	notes_on_scope(&notes, context->run.event_note, context->run.uncounted_descendants);
	print_notes(table, &notes);
}

static void table_lapse(void *state, const struct format_context *context,
			const struct lapse *lapse)
{
	const struct table *table = state;
	char *words = lapse_describe(lapse);
	struct note note = { .mark = "", .text = xasprintf("Note: %s.", words) };

	if (table->has_reports || context->is_tty)
		putc('\n', table->out);
	print_wrapped(table, &note);
	free(note.text);
	free(words);
}

static void table_end(void *state, const struct format_context *context,
		      const struct run_outcome *outcome)
{
	struct notes notes = { 0 };

	if (context->run.machine)
		notes_add(&notes, "", "Recorded on %s.", context->run.machine);
	notes_on_outcome(&notes, outcome);
	print_notes(state, &notes);
}

/* A full thread table is a warning as well: the report may be in a file that nobody reads yet. */
const struct format format_table = {
	.name = "table",
	.for_people = true,
	.has_blame = true,
	.tells = TELLS_LOSSES | TELLS_NULLS | TELLS_NOTES,
	.default_limit = DEFAULT_ROWS,
	.begin = table_begin,
	.report = table_report,
	.compare = table_compare,
	.lapse = table_lapse,
	.end = table_end,
	.free = table_free,
};
