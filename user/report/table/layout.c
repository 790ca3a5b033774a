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
#include "report/table/heading.h"

#define COVERAGE_LABEL "coverage"
#define COVERAGE_WIDTH (sizeof("100%") - 1)
/* A name is cut only if it is wider than this, or the terminal is very narrow. */
#define FULL_NAME_WIDTH (THREAD_NAME_SIZE - 1)
#define CGROUP_NAME_WIDTH 28
/* Below these widths, blocks are tight, and then bare. */
#define ROOMY_BLOCK_WIDTH 100
#define BARE_BLOCK_WIDTH 72

/* What is given up for room, in this order. */
enum rank {
	RANK_PROCESS_NAME,
	RANK_GHZ,
	RANK_MISS_RATE,
	RANK_COVERAGE,
	RANK_THREAD_PID,
	RANK_ESSENTIAL,
	RANK_KEY, /* in every block */
};

struct style {
	enum heading_style headings;
	bool compact;
	size_t gap;
	enum rank lowest_rank;
};

/* The first that fits is used. */
static const struct style styles[] = {
	{ HEADING_ONE_LINE, false, 2, RANK_PROCESS_NAME },
	{ HEADING_STACKED, false, 2, RANK_PROCESS_NAME },
	{ HEADING_STACKED, true, 2, RANK_PROCESS_NAME },
	{ HEADING_ABBREVIATED, true, 2, RANK_PROCESS_NAME },
	{ HEADING_ABBREVIATED, true, 2, RANK_GHZ },
	{ HEADING_ABBREVIATED, true, 1, RANK_GHZ },
	{ HEADING_ABBREVIATED, true, 1, RANK_MISS_RATE },
	{ HEADING_ABBREVIATED, true, 1, RANK_COVERAGE },
	{ HEADING_ABBREVIATED, true, 1, RANK_THREAD_PID },
	{ HEADING_ABBREVIATED, true, 1, RANK_ESSENTIAL },
};

static const struct style roomy_blocks = { HEADING_STACKED, true, 2, RANK_GHZ };
static const struct style tight_blocks = { HEADING_ABBREVIATED, true, 1, RANK_GHZ };
static const struct style bare_blocks = { HEADING_ABBREVIATED, true, 1, RANK_ESSENTIAL };

struct column {
	struct field field;
	enum rank rank;
	struct heading headings[HEADING_STYLES];
	bool is_telling;
	size_t widest_cell;
	size_t widest_compact_cell;

	/* Set by fitting. */
	size_t width; /* 0 if it is not shown */
	size_t block;
};

struct layout {
	struct column *columns;
	size_t count;
	size_t capacity;
	size_t name_width; /* that names may claim when room is short */
	const struct style *style;
};

static void add_column(struct layout *layout, const struct report *report, enum field_kind kind,
		       size_t index, enum rank rank)
{
	struct column *column;

	layout->columns =
		xreserve(layout->columns, &layout->capacity, layout->count + 1, sizeof(*column));
	column = &layout->columns[layout->count++];
	*column = (struct column){ .field = { kind, index }, .rank = rank };
	for (int style = 0; style < HEADING_STYLES; style++)
		heading_init(&column->headings[style], &column->field, report, style);
}

static enum rank ratio_rank(const struct ratio *ratio)
{
	switch (ratio->kind) {
	case RATIO_CPUS_USED:
		return RANK_KEY;
	case RATIO_IPC:
		return RANK_ESSENTIAL;
	case RATIO_GHZ:
		return RANK_GHZ;
	default:
		return RANK_MISS_RATE;
	}
}

/* A ratio follows the event that it describes. */
static void add_event(struct layout *layout, const struct report *report, size_t event)
{
	add_column(layout, report, FIELD_EVENT, event, RANK_ESSENTIAL);
	add_column(layout, report, FIELD_SPREAD, event, RANK_ESSENTIAL);
	for (size_t i = 1; i < report->ratio_count; i++)
		if (report->ratios[i].numerator == (int)event)
			add_column(layout, report, FIELD_RATIO, i, ratio_rank(&report->ratios[i]));
}

struct layout *layout_new(const struct report *report)
{
	struct layout *layout = xcalloc(1, sizeof(*layout));
	enum view_kind view = report->view.kind;
	bool of_cgroups = view_row_kind(&report->view) == ROW_CGROUP;

	layout->name_width = of_cgroups ? CGROUP_NAME_WIDTH : FULL_NAME_WIDTH;
	if (view == VIEW_THREAD) {
		add_column(layout, report, FIELD_PID, 0, RANK_THREAD_PID);
		add_column(layout, report, FIELD_PROCESS, 0, RANK_PROCESS_NAME);
		add_column(layout, report, FIELD_TID, 0, RANK_KEY);
	} else if (view == VIEW_PROCESS) {
		add_column(layout, report, FIELD_PID, 0, RANK_KEY);
	}
	add_column(layout, report, FIELD_NAME, 0, RANK_KEY);
	add_column(layout, report, FIELD_EXITED, 0, RANK_KEY);
	if (view != VIEW_THREAD)
		add_column(layout, report, FIELD_THREADS, 0, RANK_THREAD_PID);
	add_column(layout, report, FIELD_RATIO, 0, ratio_rank(&report->ratios[0]));
	for (size_t event = 0; event < report->events.count; event++)
		add_event(layout, report, event);
	add_column(layout, report, FIELD_COVERAGE, 0, RANK_COVERAGE);
	return layout;
}

void layout_free(struct layout *layout)
{
	if (!layout)
		return;
	for (size_t i = 0; i < layout->count; i++)
		for (int style = 0; style < HEADING_STYLES; style++)
			heading_free(&layout->columns[i].headings[style]);
	free(layout->columns);
	free(layout);
}

/* Frees the text. */
static void make_room(size_t *widest, char *text)
{
	size_t width = text_width(text);

	*widest = MAX(*widest, width);
	free(text);
}

void layout_measure(struct layout *layout, const struct report *report, const struct row *row)
{
	for (size_t i = 0; i < layout->count; i++) {
		struct column *column = &layout->columns[i];
		const struct field *field = &column->field;

		column->is_telling |= cell_is_telling(field, report, row);
		make_room(&column->widest_cell, cell_text(field, report, row, false));
		make_room(&column->widest_compact_cell, cell_text(field, report, row, true));
	}
}

static bool holds_names(const struct column *column)
{
	return column->field.kind == FIELD_NAME || column->field.kind == FIELD_PROCESS;
}

static size_t column_width(const struct column *column, const struct style *style,
			   size_t name_width)
{
	size_t width = style->compact ? column->widest_compact_cell : column->widest_cell;

	if (!column->is_telling || column->rank < style->lowest_rank)
		return 0;
	if (holds_names(column))
		width = MAX(MIN(width, name_width), strlen(COVERAGE_LABEL));
	if (column->field.kind == FIELD_EVENT)
		width = MAX(width, COVERAGE_WIDTH);
	return MAX(width, column->headings[style->headings].width);
}

static void apply_style(struct layout *layout, const struct style *style, size_t name_width)
{
	layout->style = style;
	for (size_t i = 0; i < layout->count; i++) {
		layout->columns[i].width = column_width(&layout->columns[i], style, name_width);
		layout->columns[i].block = 0;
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
		if (is_in_block(&layout->columns[i], block))
			width += layout->style->gap + layout->columns[i].width;
	return width;
}

size_t layout_block_width(const struct layout *layout, size_t block)
{
	return room_taken(layout, block, layout->count) - layout->style->gap;
}

/* An event and its spread stay together, and a block has an event or a ratio at least. */
static size_t split_into_blocks(struct layout *layout, size_t width)
{
	size_t block = 0, first = 0;

	while (layout->columns[first].field.kind != FIELD_EVENT)
		first++;
	for (size_t i = first + 1; i < layout->count; i++) {
		struct column *column = &layout->columns[i];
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

size_t layout_fit(struct layout *layout, size_t width)
{
	const struct style *style = &roomy_blocks;

	for (size_t i = 0; i < ARRAY_SIZE(styles); i++) {
		size_t used;

		apply_style(layout, &styles[i], SIZE_MAX);
		if (layout_block_width(layout, 0) <= width)
			return 1;
		if (!styles[i].compact)
			continue;
		apply_style(layout, &styles[i], layout->name_width);
		used = layout_block_width(layout, 0);
		if (used <= width) {
			/* What is left over goes to the two columns that names can have. */
			apply_style(layout, &styles[i], layout->name_width + (width - used) / 2);
			return 1;
		}
	}
	if (width < ROOMY_BLOCK_WIDTH)
		style = width < BARE_BLOCK_WIDTH ? &bare_blocks : &tight_blocks;
	apply_style(layout, style, MIN(layout->name_width, width / 3));
	return split_into_blocks(layout, width);
}

static const struct heading *heading_of(const struct layout *layout, const struct column *column)
{
	return &column->headings[layout->style->headings];
}

size_t layout_heading_lines(const struct layout *layout, size_t block)
{
	size_t lines = 1;

	for (size_t i = 0; i < layout->count; i++)
		if (is_in_block(&layout->columns[i], block))
			lines = MAX(lines, heading_of(layout, &layout->columns[i])->line_count);
	return lines;
}

bool layout_is_compact(const struct layout *layout)
{
	return layout->style->compact;
}

bool layout_find(const struct layout *layout, const struct field *field, struct placement *place)
{
	for (size_t i = 0; i < layout->count; i++) {
		const struct column *column = &layout->columns[i];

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
	char *line = NULL;
	size_t size, blanks = 0;
	FILE *out = memory_check(open_memstream(&line, &size));

	for (size_t i = 0; i < layout->count; i++) {
		const struct column *column = &layout->columns[i];
		char *text, *fitted;
		size_t padding, before;

		if (!is_in_block(column, block))
			continue;
		text = make_cell(layout, column, source);
		fitted = text_fit(text, column->width);
		padding = column->width - text_width(fitted);
		before = holds_names(column) ? 0 : padding;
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
	fclose(out);
	return memory_check(line);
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
	return cell_text(&column->field, source->report, source->row, layout->style->compact);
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
