/* SPDX-License-Identifier: MIT */
/* What top is showing: the last interval in each view, and the rows that the user has chosen. */
#ifndef BPFSTAT_COMMANDS_TOP_BROWSER_H
#define BPFSTAT_COMMANDS_TOP_BROWSER_H

#include <stdbool.h>
#include <stddef.h>

#include "commands/top/views.h"
#include "model/rows/accumulator.h"
#include "model/rows/cumulation.h"

#define FILTER_SIZE 64
/* A cgroup or a group, one of its processes, and its threads. */
#define BROWSER_DEPTH 3

/* One list of rows. Opening a row stacks another on it. */
struct listing {
	enum top_view view;
	struct row *parent; /* a copy of the row that was opened, without its counts; or NULL */
	const struct view *parent_view;
	char filter[FILTER_SIZE];
	size_t cursor;
};

struct browser {
	struct top_views views;
	struct accumulator *accumulator;
	struct report *reports[TOP_VIEW_LIMIT]; /* NULL before the first interval ends */
	struct cumulation cumulations[TOP_VIEW_LIMIT];
	struct report *sums[TOP_VIEW_LIMIT]; /* of those, as of `reports`; NULL until needed */
	struct listing listings[BROWSER_DEPTH];
	size_t depth;
	struct event_set events;
	size_t ratio_count;
	size_t sort_event; /* as a view's */
	bool paused;       /* intervals go only into the cumulations */
	bool shows_sums;
	bool shows_states; /* and rows that only slept */
	/* Sleepers cost nothing until they are first asked for. */
	bool lists_sleepers;
	bool reports_have_sleepers;
	bool is_within_interval;

	/* What the present listing comes to. */
	const struct row **rows;
	size_t row_count;
	size_t row_capacity;
	struct row *matching; /* their sum; NULL unless a parent or a filter selects them */
};

void browser_init(struct browser *browser, const struct event_set *events,
		  const struct top_views *views, size_t sort_event);
void browser_free(struct browser *browser);

/* Drops the sums and all threads, and keeps the listings. Add an interval before it is shown. */
void browser_restart(struct browser *browser);
void browser_add(struct browser *browser, const struct snapshot *snapshot, bool ends_interval);

const struct listing *browser_listing(const struct browser *browser);
/* NULL before the first interval ends, or the first that has the states if those are shown. */
const struct report *browser_report(const struct browser *browser);

/* Closes any open row, and keeps the filter of the outermost listing. */
void browser_set_view(struct browser *browser, enum top_view view);
/* Between the last interval and the sums since the start. */
void browser_toggle_sums(struct browser *browser);
/* Between the events and the states. Each has its own first order. */
void browser_toggle_states(struct browser *browser, bool keeps_order);
/* Keeps the rows whose name, process, id, cgroup or a label holds the text, in any letter case. */
void browser_set_filter(struct browser *browser, const char *filter);
/* Sorts by the next event or ratio to the right (1) or left (-1), going round. */
void browser_step_sort(struct browser *browser, int step);
/* Stops at either end. */
void browser_move(struct browser *browser, long distance);
/* Opens the row at the cursor: into threads if it goes by a process or a name, else processes. */
void browser_open(struct browser *browser);
/* Clears the filter, or without one, closes the open row. */
void browser_back(struct browser *browser);

#endif
