// SPDX-License-Identifier: MIT
#include "report/table/layout.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/macros.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "report/table/columns.h"

#define COVERAGE_LABEL "coverage"
#define COVERAGE_WIDTH (sizeof("100%") - 1)
#define NARROWEST_TEXT (sizeof(COVERAGE_LABEL) - 1)
/* Below these widths, blocks are tight, and then bare. */
#define ROOMY_BLOCK_WIDTH 100
#define BARE_BLOCK_WIDTH 72
/* Below this width there are no extras. */
#define WIDE 100

struct style {
	enum heading_style headings;
	bool compact; /* and names may be cut */
	size_t gap;
	enum rank lowest_rank;
	size_t command_width; /* the least that a long command gets; 0 for what it claims */
};

/* The first that fits is used. */
static const struct style styles[] = {
	{ HEADING_ONE_LINE, false, 2, RANK_PROCESS_NAME, 40 },
	{ HEADING_STACKED, false, 2, RANK_PROCESS_NAME, 36 },
	{ HEADING_STACKED, true, 2, RANK_PROCESS_NAME, 32 },
	{ HEADING_ABBREVIATED, true, 2, RANK_PROCESS_NAME, 28 },
	{ HEADING_ABBREVIATED, true, 2, RANK_GHZ, 28 },
	{ HEADING_ABBREVIATED, true, 1, RANK_GHZ, 28 },
	{ HEADING_ABBREVIATED, true, 1, RANK_MISS_RATE, 28 },
	{ HEADING_ABBREVIATED, true, 1, RANK_COVERAGE, 28 },
	{ HEADING_ABBREVIATED, true, 1, RANK_THREAD_PID, 24 },
	{ HEADING_ABBREVIATED, true, 1, RANK_START, 0 },
	{ HEADING_ABBREVIATED, true, 1, RANK_LIFETIME, 0 },
	{ HEADING_ABBREVIATED, true, 1, RANK_COMMAND_PID, 0 },
	{ HEADING_ABBREVIATED, true, 1, RANK_ESSENTIAL, 15 },
};

static const struct style roomy_blocks = { HEADING_STACKED, true, 2, RANK_GHZ, 32 };
static const struct style tight_blocks = { HEADING_ABBREVIATED, true, 1, RANK_GHZ, 24 };
static const struct style bare_blocks = { HEADING_ABBREVIATED, true, 1, RANK_ESSENTIAL, 24 };

struct layout {
	struct columns columns;
	size_t extra_count;
	bool is_fitted; /* so the next row is the first of another report */
	const struct style *style;
};

struct layout *layout_new(const struct report *report, const struct column_options *options)
{
	struct layout *layout = xcalloc(1, sizeof(*layout));

	columns_init(&layout->columns, report, options);
	layout->extra_count = options->extras ? options->extras->count : 0;
	return layout;
}

void layout_free(struct layout *layout)
{
	if (!layout)
		return;
	columns_free(&layout->columns);
	free(layout);
}

void layout_measure(struct layout *layout, const struct report *report, const struct row *row)
{
	if (layout->is_fitted)
		gist_peers_clear(&layout->columns.commands);
	layout->is_fitted = false;
	columns_measure(&layout->columns, report, row);
}

static size_t column_width(const struct column *column, const struct style *style,
			   size_t text_limit)
{
	size_t width = style->compact ? column->widest_compact_cell : column->widest_cell;

	if (!column->is_telling || column->rank < style->lowest_rank)
		return 0;
	if (field_is_command(&column->field))
		width = MIN(width, style->command_width ? style->command_width : column->claim);
	else if (column->claim && style->compact)
		width = MIN(width, column->claim);
	if (column->claim)
		width = MIN(width, text_limit);
	if (column->claim && column->field.kind != FIELD_LABEL)
		width = MAX(width, NARROWEST_TEXT);
	if (column->field.kind == FIELD_EVENT && !column->field.is_share)
		width = MAX(width, COVERAGE_WIDTH);
	return MAX(width, column->headings[style->headings].width);
}

static bool shows_commands(const struct columns *columns, size_t extras)
{
	for (size_t i = 0; i < columns->count; i++)
		if (field_is_command(&columns->items[i].field))
			return columns->items[i].is_telling && columns->items[i].extra <= extras;
	return false;
}

/* With so many of the extras, and no text wider than the limit. */
static void apply_style(struct layout *layout, const struct style *style, size_t extras,
			size_t text_limit)
{
	const bool has_commands = shows_commands(&layout->columns, extras);

	layout->style = style;
	for (size_t i = 0; i < layout->columns.count; i++) {
		struct column *column = &layout->columns.items[i];
		const bool is_redundant = has_commands && column->field.kind == FIELD_PROCESS;

		column->block = 0;
		column->width = column->extra > extras || is_redundant ?
					0 :
					column_width(column, style, text_limit);
	}
}

static bool is_in_block(const struct column *column, size_t block)
{
	return column->width && (column->rank == RANK_KEY || column->block == block);
}

/* With the gap before each column, so that of the first too. */
static size_t room_taken(const struct layout *layout, size_t block, size_t end)
{
	size_t width = 0;

	for (size_t i = 0; i < end; i++)
		if (is_in_block(&layout->columns.items[i], block))
			width += layout->style->gap + layout->columns.items[i].width;
	return width;
}

size_t layout_block_width(const struct layout *layout, size_t block)
{
	return room_taken(layout, block, layout->columns.count) - layout->style->gap;
}

/* CPU% is the ratio that every block has. */
static bool is_figure(const struct field *field)
{
	return field->kind == FIELD_EVENT || (field->kind == FIELD_RATIO && field->index);
}

/* An event and its spread stay together, and a block has an event or a ratio at least. */
static size_t split_into_blocks(struct layout *layout, size_t width)
{
	size_t block = 0, first = 0;

	while (first < layout->columns.count && !is_figure(&layout->columns.items[first].field))
		first++;
	for (size_t i = first + 1; i < layout->columns.count; i++) {
		struct column *column = &layout->columns.items[i];
		size_t needed = column->width;

		if (column->field.kind == FIELD_EVENT && column[1].width)
			needed += layout->style->gap + column[1].width;
		if (needed && column->field.kind != FIELD_SPREAD &&
		    room_taken(layout, block, i) + needed > width)
			block++;
		column->block = block;
	}
	return block + 1;
}

/* What is left over goes to the texts that are cut, in turn. */
static void share_out(struct layout *layout, size_t spare)
{
	for (size_t before = 0; spare != before;) {
		before = spare;
		for (size_t i = 0; spare && i < layout->columns.count; i++) {
			struct column *column = &layout->columns.items[i];

			if (column->claim && column->width && column->width < column->widest_cell) {
				column->width++;
				spare--;
			}
		}
	}
}

/* No column is given up for an extra. */
static bool fit_one_block(struct layout *layout, size_t width, size_t extras)
{
	for (size_t i = 0; i < ARRAY_SIZE(styles); i++) {
		if (extras && styles[i].lowest_rank != RANK_PROCESS_NAME)
			break;
		apply_style(layout, &styles[i], extras, SIZE_MAX);
		if (layout_block_width(layout, 0) <= width) {
			share_out(layout, width - layout_block_width(layout, 0));
			return true;
		}
	}
	return false;
}

static bool blocks_fit(const struct layout *layout, size_t blocks, size_t width)
{
	for (size_t block = 0; block < blocks; block++)
		if (layout_block_width(layout, block) > width)
			return false;
	return true;
}

/* Every block repeats the texts, so several of them have to make do with less. */
static size_t fit_blocks(struct layout *layout, size_t width)
{
	const struct style *style = &roomy_blocks;
	size_t text_limit = width / 3;

	if (width < ROOMY_BLOCK_WIDTH)
		style = width < BARE_BLOCK_WIDTH ? &bare_blocks : &tight_blocks;
	for (;;) {
		size_t blocks;

		apply_style(layout, style, 0, text_limit);
		blocks = split_into_blocks(layout, width);
		if (blocks_fit(layout, blocks, width))
			return blocks;
		if (style != &bare_blocks)
			style = &bare_blocks;
		else if (text_limit-- <= NARROWEST_TEXT)
			return blocks;
	}
}

size_t layout_fit(struct layout *layout, size_t width)
{
	layout->is_fitted = true;
	for (size_t extras = width < WIDE ? 0 : layout->extra_count; extras; extras--)
		if (fit_one_block(layout, width, extras))
			return 1;
	return fit_one_block(layout, width, 0) ? 1 : fit_blocks(layout, width);
}

static const struct heading *heading_of(const struct layout *layout, const struct column *column)
{
	return &column->headings[layout->style->headings];
}

size_t layout_heading_lines(const struct layout *layout, size_t block)
{
	size_t lines = 1;

	for (size_t i = 0; i < layout->columns.count; i++)
		if (is_in_block(&layout->columns.items[i], block))
			lines = MAX(lines,
				    heading_of(layout, &layout->columns.items[i])->line_count);
	return lines;
}

bool layout_is_compact(const struct layout *layout)
{
	return layout->style->compact;
}

bool layout_find(const struct layout *layout, const struct field *field, struct placement *place)
{
	for (size_t i = 0; i < layout->columns.count; i++) {
		const struct column *column = &layout->columns.items[i];

		if (column->field.kind != field->kind || column->field.index != field->index)
			continue;
		*place = (struct placement){ column->block, room_taken(layout, column->block, i),
					     column->width };
		return column->width;
	}
	return false;
}

/* What a line is made from; each kind of line uses its part. */
struct line_source {
	const struct report *report;
	const struct row *row;
	size_t lines_below; /* in the heading */
};

/* Returns text for the caller to free. */
typedef char *cell_maker(const struct layout *layout, const struct column *column,
			 const struct line_source *source);

static char *make_line(const struct layout *layout, size_t block, cell_maker *make_cell,
		       const struct line_source *source)
{
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);
	size_t blanks = 0;

	for (size_t i = 0; i < layout->columns.count; i++) {
		const struct column *column = &layout->columns.items[i];
		char *text, *fitted;
		size_t padding, before;

		if (!is_in_block(column, block))
			continue;
		text = make_cell(layout, column, source);
		fitted = text_fit(text, column->width);
		padding = column->width - text_width(fitted);
		before = column->claim ? 0 : padding;
		/* Blanks wait for text to follow them, so that no line ends in any. */
		blanks += before;
		if (*fitted) {
			fprintf(out, "%*s%s", (int)blanks, "", fitted);
			blanks = 0;
		}
		blanks += padding - before + layout->style->gap;
		free(fitted);
		free(text);
	}
	return text_stream_close(&stream);
}

static char *heading_cell(const struct layout *layout, const struct column *column,
			  const struct line_source *source)
{
	const struct heading *heading = heading_of(layout, column);

	if (source->lines_below >= heading->line_count)
		return xstrdup("");
	return xstrdup(heading->lines[heading->line_count - 1 - source->lines_below]);
}

char *layout_heading(const struct layout *layout, size_t block, size_t line)
{
	struct line_source source = { .lines_below =
					      layout_heading_lines(layout, block) - 1 - line };

	return make_line(layout, block, heading_cell, &source);
}

static char *row_cell(const struct layout *layout, const struct column *column,
		      const struct line_source *source)
{
	char *text = cell_text(&column->field, source->report, source->row, layout->style->compact);
	char *gist;

	if (!field_is_command(&column->field))
		return text;
	gist = gist_fit(&layout->columns.commands, text, column->width);
	free(text);
	return gist;
}

char *layout_row(const struct layout *layout, size_t block, const struct report *report,
		 const struct row *row)
{
	return make_line(layout, block, row_cell, &(struct line_source){ report, row, 0 });
}

static char *coverage_cell(const struct layout *layout, const struct column *column,
			   const struct line_source *source)
{
	(void)layout;
	if (column->field.kind == FIELD_EVENT)
		return cell_coverage(source->row, column->field.index);
	return xstrdup(column->field.kind == FIELD_NAME ? COVERAGE_LABEL : "");
}

char *layout_coverage(const struct layout *layout, size_t block, const struct report *report)
{
	return make_line(layout, block, coverage_cell,
			 &(struct line_source){ report, report->total, 0 });
}
