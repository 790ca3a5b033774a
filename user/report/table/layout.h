/* SPDX-License-Identifier: MIT */
/*
 * Fits a report's columns into a width. It tightens headings, numbers and gaps first, then gives
 * up columns that only repeat or derive from others, and at last splits the events into blocks.
 * An event's column is never dropped, but that of a default beside the states.
 */
#ifndef BPFSTAT_REPORT_TABLE_LAYOUT_H
#define BPFSTAT_REPORT_TABLE_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>

#include "model/rows/report.h"
#include "report/table/columns.h"

struct layout;

/* Where a column is, in the terminal's columns. */
struct placement {
	size_t block;
	size_t offset;
	size_t width;
};

/* Serves any report with the same events and view. */
struct layout *layout_new(const struct report *report, const struct column_options *options);
void layout_free(struct layout *layout);

/*
 * Makes room for a row. Columns only ever grow, so they stay put from report to report. Commands
 * are told apart from those that were measured for the same fit.
 */
void layout_measure(struct layout *layout, const struct report *report, const struct row *row);

/* After measuring, and before all that follows. Returns the number of blocks, at least one. */
size_t layout_fit(struct layout *layout, size_t width);

size_t layout_heading_lines(const struct layout *layout, size_t block);
size_t layout_block_width(const struct layout *layout, size_t block);
bool layout_is_compact(const struct layout *layout);
/* False if the field has no column. */
bool layout_find(const struct layout *layout, const struct field *field, struct placement *place);

/* Each is a line that is safe for a terminal, without its newline, for the caller to free. */
char *layout_heading(const struct layout *layout, size_t block, size_t line);
char *layout_row(const struct layout *layout, size_t block, const struct report *report,
		 const struct row *row);
/* Each event's coverage in the total. */
char *layout_coverage(const struct layout *layout, size_t block, const struct report *report);

#endif
