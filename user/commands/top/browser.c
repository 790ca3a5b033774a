// SPDX-License-Identifier: MIT
#include "commands/top/browser.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

void browser_init(struct browser *browser, const struct event_set *events, enum view_kind view,
		  size_t sort_event)
{
	*browser = (struct browser){
		.accumulator = accumulator_new(events, &(struct view){ .kind = 0 }),
		.listings[0].view = view,
		.event_count = events->count,
		.sort_event = sort_event,
	};
	for (int kind = 1; kind < BROWSER_VIEWS; kind++)
		accumulator_add_view(browser->accumulator, &(struct view){ .kind = kind });
}

static void close_listing(struct browser *browser)
{
	row_free(browser->listings[browser->depth--].parent);
}

void browser_free(struct browser *browser)
{
	while (browser->depth)
		close_listing(browser);
	accumulator_free(browser->accumulator);
	for (int kind = 0; kind < BROWSER_VIEWS; kind++)
		report_free(browser->reports[kind]);
	row_free(browser->matching);
	free(browser->rows);
}

const struct listing *browser_listing(const struct browser *browser)
{
	return &browser->listings[browser->depth];
}

const struct report *browser_report(const struct browser *browser)
{
	return browser->reports[browser_listing(browser)->view];
}

static bool belongs_to(const struct row *row, const struct row *parent)
{
	const struct process_key *process = &row->identity.process;

	switch (parent->kind) {
	case ROW_CGROUP:
		return row->cgroup && !strcmp(row->cgroup, parent->cgroup);
	case ROW_COMM:
		return !strcmp(row->identity.comm, parent->identity.comm);
	default:
		/* Whatever program it runs, so that an exec does not empty the list. */
		return process->global_pid == parent->identity.process.global_pid &&
		       process->start_ns == parent->identity.process.start_ns;
	}
}

static bool is_id(int32_t id, const char *text)
{
	char digits[sizeof("-2147483648")];

	snprintf(digits, sizeof(digits), "%d", id);
	return id > 0 && !strcmp(digits, text);
}

/* Only by what the row shows, or the user could not tell why it is there. */
static bool passes(const struct row *row, const char *filter)
{
	const struct thread_identity *identity = &row->identity;

	if (row->kind == ROW_CGROUP)
		return strcasestr(row->cgroup, filter);
	if (row->kind == ROW_THREAD &&
	    (strcasestr(identity->process_comm, filter) || is_id(identity->tid, filter)))
		return true;
	return strcasestr(identity->comm, filter) ||
	       (row->kind != ROW_COMM && is_id(identity->pid, filter));
}

static void sum_rows(struct browser *browser, const struct report *report)
{
	browser->matching = row_new(ROW_TOTAL, browser->event_count);
	for (size_t i = 0; i < browser->row_count; i++)
		row_add_row(browser->matching, browser->rows[i], browser->event_count);
	report_judge_row(report, browser->matching);
}

static void select_rows(struct browser *browser)
{
	const struct listing *listing = browser_listing(browser);
	struct report *report = browser->reports[listing->view];

	if (!report)
		return;
	report_sort(report, browser->sort_event);
	browser->rows = xreserve(browser->rows, &browser->row_capacity, report->row_count + 1,
				 sizeof(struct row *));
	browser->row_count = 0;
	for (size_t i = 0; i < report->row_count; i++) {
		const struct row *row = report->rows[i];

		if ((!listing->parent || belongs_to(row, listing->parent)) &&
		    passes(row, listing->filter))
			browser->rows[browser->row_count++] = row;
	}
	row_free(browser->matching);
	browser->matching = NULL;
	if (listing->parent || listing->filter[0])
		sum_rows(browser, report);
	browser_move(browser, 0);
}

void browser_add(struct browser *browser, const struct snapshot *snapshot, bool ends_interval)
{
	struct report *reports[BROWSER_VIEWS];

	accumulator_add(browser->accumulator, snapshot, ends_interval);
	if (!ends_interval)
		return;
	accumulator_reports(browser->accumulator, reports);
	for (int kind = 0; kind < BROWSER_VIEWS; kind++) {
		if (browser->paused && browser->reports[kind]) {
			report_free(reports[kind]);
		} else {
			report_free(browser->reports[kind]);
			browser->reports[kind] = reports[kind];
		}
	}
	select_rows(browser);
}

void browser_set_view(struct browser *browser, enum view_kind view)
{
	while (browser->depth)
		close_listing(browser);
	browser->listings[0].view = view;
	browser->listings[0].cursor = 0;
	select_rows(browser);
}

void browser_set_filter(struct browser *browser, const char *filter)
{
	struct listing *listing = &browser->listings[browser->depth];

	snprintf(listing->filter, sizeof(listing->filter), "%s", filter);
	listing->cursor = 0;
	select_rows(browser);
}

void browser_step_sort(struct browser *browser, int step)
{
	long count = (long)browser->event_count;

	browser->sort_event = (size_t)(((long)browser->sort_event + count + step % count) % count);
	select_rows(browser);
}

void browser_move(struct browser *browser, long distance)
{
	struct listing *listing = &browser->listings[browser->depth];
	long wanted = MIN((long)listing->cursor + distance, (long)browser->row_count - 1);

	listing->cursor = (size_t)MAX(wanted, 0);
}

void browser_open(struct browser *browser)
{
	const struct listing *listing = browser_listing(browser);
	const struct row *row;
	struct labels labels;
	struct row *parent;

	if (!browser->row_count || listing->view == VIEW_THREAD)
		return;
	row = browser->rows[listing->cursor];
	parent = row_new(row->kind, 0);
	labels = row_labels(row);
	row_set_labels(parent, &labels);
	browser->listings[++browser->depth] = (struct listing){
		.view = row->kind == ROW_CGROUP ? VIEW_PROCESS : VIEW_THREAD,
		.parent = parent,
	};
	select_rows(browser);
}

void browser_back(struct browser *browser)
{
	if (browser_listing(browser)->filter[0]) {
		browser_set_filter(browser, "");
	} else if (browser->depth) {
		close_listing(browser);
		select_rows(browser);
	}
}
