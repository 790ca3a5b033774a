/* SPDX-License-Identifier: MIT */
/* Which columns a view has, in their order, and how much each is worth when room is short. */
#ifndef BPFSTAT_REPORT_TABLE_COLUMNS_H
#define BPFSTAT_REPORT_TABLE_COLUMNS_H

#include "report/table/gist.h"
#include "report/table/heading.h"

/* What is given up for room, in this order. */
enum rank {
	RANK_PROCESS_NAME,
	RANK_GHZ,
	RANK_MISS_RATE,
	RANK_COVERAGE,
	RANK_BESIDE_STATES, /* events that nobody named */
	RANK_THREAD_PID,
	RANK_START,
	RANK_LIFETIME,
	RANK_COMMAND_PID,
	RANK_ESSENTIAL,
	RANK_KEY, /* in every block */
};

/* What becomes of the events that the states imply. */
enum states_style {
	STATES_AS_EVENTS,
	STATES_HIDDEN,
	STATES_AS_SHARES,
	STATES_WITH_BARS,
};

struct column_options {
	/* Labels that get a column only where there is room to spare, the most wanted first. */
	const struct dimension_list *extras; /* may be NULL */
	enum states_style states;
	bool with_holders;
	bool lists_fired; /* as fired_print(), so of many tracepoints only the sort key has a column
			   */
};

struct column {
	struct field field;
	enum rank rank;
	size_t extra; /* its place among the extras, from 1; or 0 */
	size_t claim; /* for text, the width below which it is cut only in need; else 0 */
	struct heading headings[HEADING_STYLES];

	/* Set by measuring. */
	bool is_telling;
	size_t widest_cell;
	size_t widest_compact_cell;

	/* Set by fitting. */
	size_t width; /* 0 if it is not shown */
	size_t block;
};

struct columns {
	struct column *items;
	size_t count;
	size_t capacity;
	struct gist_peers commands; /* of the rows that were measured */
};

void columns_init(struct columns *columns, const struct report *report,
		  const struct column_options *options);
void columns_free(struct columns *columns);
/* Makes room for a row. */
void columns_measure(struct columns *columns, const struct report *report, const struct row *row);

#endif
