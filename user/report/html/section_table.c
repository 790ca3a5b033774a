// SPDX-License-Identifier: MIT
/* The whole run's rows, with the columns and cells of the table format. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/html/assets.h"
#include "report/html/sections.h"

#define PERCENT 100.0
#define COMMAND_WIDTH 48

struct grid {
	FILE *out;
	const struct tracks *tracks;
	const struct report *report;
	struct columns columns;
};

static bool is_text(const struct field *field)
{
	return field->kind == FIELD_NAME || field->kind == FIELD_LABEL ||
	       field->kind == FIELD_PROCESS || field->kind == FIELD_EXITED ||
	       field->kind == FIELD_HOLDER || field->kind == FIELD_BAR;
}

static void measure_columns(struct grid *grid)
{
	const struct row *row;

	for (size_t cursor = 0; (row = report_next_row(grid->report, &cursor));)
		columns_measure(&grid->columns, grid->report, row);
}

static void write_heading(const struct grid *grid, const struct column *column)
{
	const struct heading *heading = &column->headings[HEADING_STACKED];

	fputs(is_text(&column->field) ? "<th class=\"text\">" : "<th>", grid->out);
	if (column->field.kind == FIELD_BAR)
		fputs("where the<br>time went", grid->out);
	for (size_t line = 0; line < heading->line_count; line++) {
		if (line)
			fputs("<br>", grid->out);
		text_write_html(grid->out, heading->lines[line]);
	}
	fputs("</th>", grid->out);
}

static double share_of_life(const struct report *report, const struct row *row, uint64_t ns)
{
	const uint64_t lived_ns = report_lived_ns(report, row);

	return lived_ns ? PERCENT * (double)ns / (double)lived_ns : 0;
}

/* For the script, where a cell's text has a unit or few digits. It reads the others as they are. */
static void write_sort_key(const struct grid *grid, const struct field *field,
			   const struct row *row)
{
	const struct report *report = grid->report;
	double key;

	if (field->kind == FIELD_EVENT && field->is_share)
		key = share_of_life(report, row, row->measurements[field->index].value);
	else if (field->kind == FIELD_EVENT)
		key = (double)row->measurements[field->index].value;
	else if (field->kind == FIELD_RUNNING || field->kind == FIELD_BAR)
		key = share_of_life(report, row, report_running_ns(report, row));
	else if (field->kind == FIELD_RATIO && field->index)
		key = report_ratio(report, row, &report->ratios[field->index]).value;
	else if (field->kind == FIELD_START)
		key = (double)row->identity.process.start_ns;
	else if (field->kind == FIELD_LIFETIME)
		key = (double)report_lifetime_ns(report, row);
	else
		return;
	fprintf(grid->out, " data-key=\"%.15g\"", key);
}

static void write_bar(const struct grid *grid, const struct row *row)
{
	double left = 0;

	if (!report_lived_ns(grid->report, row))
		return;
	fputs("<svg class=\"bar\">", grid->out);
	for (const struct phase *phase = phases; phase < phases + PHASE_COUNT; phase++) {
		const double width = share_of_life(grid->report, row,
						   phase_amount(phase, grid->report, row).value);

		if (width > 0)
			fprintf(grid->out,
				"<rect class=\"%s\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"100%%\">"
				"<title>%s</title></rect>",
				phase->style, left, width, phase->words);
		left += width;
	}
	fputs("</svg>", grid->out);
}

/* Its gist, which a click unfolds, also without scripts. */
static void write_long_command(const struct grid *grid, const char *command)
{
	char *gist = gist_fit(&grid->columns.commands, command, COMMAND_WIDTH);

	fputs("<details><summary>", grid->out);
	text_write_html(grid->out, gist);
	fputs("</summary>", grid->out);
	text_write_html(grid->out, command);
	fputs("</details>", grid->out);
	free(gist);
}

static void write_name(const struct grid *grid, const struct field *field, const struct row *row,
		       const char *text)
{
	if (field->kind == FIELD_NAME) {
		const size_t place = row->kind < ROW_OTHER ?
					     tracks_place_of(grid->tracks, grid->report, row) :
					     DRAWN_LIMIT;

		fprintf(grid->out, "<i class=\"%s\"></i>",
			place < DRAWN_LIMIT ? track_styles[place] : "none");
	}
	if (field_is_command(field) && text_width(text) > COMMAND_WIDTH) {
		write_long_command(grid, text);
		return;
	}
	fputs("<bdi>", grid->out);
	text_write_html(grid->out, text);
	fputs("</bdi>", grid->out);
}

static void write_cell(const struct grid *grid, const struct field *field, const struct row *row)
{
	char *text = cell_text(field, grid->report, row, false);

	fputs(is_text(field) ? "<td class=\"text\"" : "<td", grid->out);
	if (*text && strcmp(text, MARK_NULL) != 0)
		write_sort_key(grid, field, row);
	putc('>', grid->out);
	if (field->kind == FIELD_BAR)
		write_bar(grid, row);
	else if (is_text(field))
		write_name(grid, field, row, text);
	else
		text_write_html(grid->out, text);
	fputs("</td>", grid->out);
	free(text);
}

static void write_row(const struct grid *grid, const struct row *row)
{
	fputs(row->kind == ROW_TOTAL ? "<tr class=\"total\">" : "<tr>", grid->out);
	for (size_t i = 0; i < grid->columns.count; i++)
		if (grid->columns.items[i].is_telling)
			write_cell(grid, &grid->columns.items[i].field, row);
	fputs("</tr>\n", grid->out);
}

static void write_coverage(const struct grid *grid)
{
	fputs("<tr>", grid->out);
	for (size_t i = 0; i < grid->columns.count; i++) {
		const struct field *field = &grid->columns.items[i].field;

		if (!grid->columns.items[i].is_telling)
			continue;
		if (field->kind == FIELD_NAME) {
			fputs("<td class=\"text\"><i class=\"none\"></i>coverage", grid->out);
		} else if (field->kind == FIELD_EVENT && !field->is_share) {
			char *text = cell_coverage(grid->report->total, field->index);

			fputs("<td>", grid->out);
			text_write_html(grid->out, text);
			free(text);
		} else {
			fputs("<td>", grid->out);
		}
		fputs("</td>", grid->out);
	}
	fputs("</tr>\n", grid->out);
}

static void write_rows(const struct grid *grid)
{
	const struct report *report = grid->report;
	const struct row *row;
	size_t cursor = 0;

	fputs("<tbody>\n", grid->out);
	while (cursor < report->row_count)
		write_row(grid, report_next_row(report, &cursor));
	fputs("</tbody>\n<tfoot>\n", grid->out);
	while ((row = report_next_row(report, &cursor)))
		write_row(grid, row);
	if (cell_is_telling(&(struct field){ .kind = FIELD_COVERAGE }, report, report->total))
		write_coverage(grid);
	if (report->matched)
		write_row(grid, report->matched);
	fputs("</tfoot>\n", grid->out);
}

static void write_bar_legend(FILE *out, const struct report *report)
{
	fputs("<ul class=\"legend\">\n", out);
	for (const struct phase *phase = phases; phase < phases + PHASE_COUNT; phase++)
		if (phase_amount(phase, report, report->total).value)
			chart_key(out, phase->style, phase->words);
	fputs("</ul>\n", out);
}

void section_table(FILE *out, const struct tracks *tracks, const struct report *summary,
		   const struct column_options *options)
{
	struct grid grid = { .out = out, .tracks = tracks, .report = summary };

	columns_init(&grid.columns, summary, options);
	measure_columns(&grid);
	fputs("<section id=\"table\">\n<h2>The whole run</h2>\n", out);
	if (options->states == STATES_WITH_BARS)
		write_bar_legend(out, summary);
	fputs("<div class=\"wide\"><table>\n<thead><tr>", out);
	for (size_t i = 0; i < grid.columns.count; i++)
		if (grid.columns.items[i].is_telling)
			write_heading(&grid, &grid.columns.items[i]);
	fputs("</tr></thead>\n", out);
	write_rows(&grid);
	fputs("</table></div>\n</section>\n", out);
	columns_free(&grid.columns);
}
