// SPDX-License-Identifier: MIT
#include "commands/top/browser.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "commands/top/selection.h"
#include "model/readings/states.h"

/* Between two intervals. What they have slept so far goes only into the sums. */
static void list_sleepers(struct browser *browser)
{
	struct report *arrears[TOP_VIEW_LIMIT];

	browser->lists_sleepers = true;
	accumulator_list_sleepers(browser->accumulator);
	if (!browser->reports[0])
		return;
	accumulator_reports(browser->accumulator, arrears);
	for (size_t i = 0; i < browser->views.count; i++) {
		cumulation_amend(&browser->cumulations[i], arrears[i]);
		report_free(arrears[i]);
	}
}

static void list_sleepers_if_due(struct browser *browser)
{
	if (browser->shows_states && states_are_complete(&browser->events) &&
	    !browser->lists_sleepers && !browser->is_within_interval)
		list_sleepers(browser);
}

static void open_accumulator(struct browser *browser)
{
	browser->accumulator = accumulator_new(&browser->events, &browser->views.items[0]);
	for (size_t i = 1; i < browser->views.count; i++)
		accumulator_add_view(browser->accumulator, &browser->views.items[i]);
}

void browser_init(struct browser *browser, const struct event_set *events,
		  const struct top_views *views, size_t sort_event)
{
	struct ratio *ratios;

	*browser = (struct browser){
		.views = *views,
		.listings[0].view = views->first,
		.events = *events,
		.sort_event = sort_event,
	};
	ratios = ratios_find(events, &browser->ratio_count);
	ratios_free(ratios, browser->ratio_count);
	open_accumulator(browser);
	for (size_t i = 0; i < events->count; i++)
		if (wait_is_sleep(events->infos[i].wait) && !events->infos[i].is_implied)
			list_sleepers(browser);
}

static void close_listing(struct browser *browser)
{
	row_free(browser->listings[browser->depth--].parent);
}

static void free_counts(struct browser *browser)
{
	accumulator_free(browser->accumulator);
	for (size_t i = 0; i < browser->views.count; i++) {
		report_free(browser->reports[i]);
		report_free(browser->sums[i]);
		cumulation_free(&browser->cumulations[i]);
		browser->reports[i] = browser->sums[i] = NULL;
		browser->cumulations[i] = (struct cumulation){ 0 };
	}
	browser->row_count = 0;
}

/* In a replay, w must not wait for the next interval. */
void browser_restart(struct browser *browser)
{
	free_counts(browser);
	open_accumulator(browser);
	if (states_are_complete(&browser->events) || browser->lists_sleepers)
		list_sleepers(browser);
}

void browser_free(struct browser *browser)
{
	while (browser->depth)
		close_listing(browser);
	free_counts(browser);
	row_free(browser->matching);
	free(browser->rows);
}

const struct listing *browser_listing(const struct browser *browser)
{
	return &browser->listings[browser->depth];
}

const struct report *browser_report(const struct browser *browser)
{
	const enum top_view view = browser_listing(browser)->view;

	if (browser->shows_states &&
	    !(browser->reports_have_sleepers && states_are_complete(&browser->events)))
		return NULL;
	return browser->shows_sums ? browser->sums[view] : browser->reports[view];
}

static void sum_rows(struct browser *browser, const struct report *report)
{
	browser->matching = row_new(ROW_TOTAL, browser->events.count);
	for (size_t i = 0; i < browser->row_count; i++)
		row_add_row(browser->matching, browser->rows[i], browser->events.count);
	report_judge_row(report, browser->matching);
}

static struct report *sums_of(struct browser *browser, enum top_view view)
{
	if (!browser->sums[view] && browser->reports[view])
		browser->sums[view] = cumulation_report(&browser->cumulations[view]);
	return browser->sums[view];
}

static void select_rows(struct browser *browser)
{
	const struct listing *listing = browser_listing(browser);
	struct report *report = browser->shows_sums ? sums_of(browser, listing->view) :
						      browser->reports[listing->view];

	browser->row_count = 0;
	if (!browser_report(browser))
		return;
	report->view.with_waiters = browser->shows_states;
	report_sort(report, browser->sort_event);
	browser->rows = xreserve(browser->rows, &browser->row_capacity, report->row_count + 1,
				 sizeof(struct row *));
	for (size_t i = 0; i < report->row_count; i++) {
		const struct row *row = report->rows[i];

		if ((browser->shows_states || row_was_runnable(report, row)) &&
		    (!listing->parent ||
		     row_belongs_to(row, listing->parent, listing->parent_view)) &&
		    row_passes(row, &report->view, listing->filter))
			browser->rows[browser->row_count++] = row;
	}
	row_free(browser->matching);
	browser->matching = NULL;
	if (listing->parent || listing->filter[0])
		sum_rows(browser, report);
	browser_move(browser, 0);
}

/* A pause holds the sums too, which go on growing behind it. */
static void hold_sums(struct browser *browser)
{
	for (size_t i = 0; browser->paused && i < browser->views.count; i++)
		sums_of(browser, i);
}

static void take_report(struct browser *browser, enum top_view view, struct report *report)
{
	cumulation_add(&browser->cumulations[view], report);
	if (browser->paused && browser->reports[view]) {
		report_free(report);
		return;
	}
	report_free(browser->reports[view]);
	report_free(browser->sums[view]);
	browser->reports[view] = report;
	browser->sums[view] = NULL;
}

void browser_add(struct browser *browser, const struct snapshot *snapshot, bool ends_interval)
{
	struct report *reports[TOP_VIEW_LIMIT];

	accumulator_add(browser->accumulator, snapshot, ends_interval);
	browser->is_within_interval = !ends_interval;
	if (!ends_interval)
		return;
	accumulator_reports(browser->accumulator, reports);
	hold_sums(browser);
	if (!browser->paused || !browser->reports[0])
		browser->reports_have_sleepers = browser->lists_sleepers;
	for (size_t i = 0; i < browser->views.count; i++)
		take_report(browser, i, reports[i]);
	list_sleepers_if_due(browser);
	select_rows(browser);
}

void browser_set_view(struct browser *browser, enum top_view view)
{
	while (browser->depth)
		close_listing(browser);
	browser->listings[0].view = view;
	browser->listings[0].cursor = 0;
	select_rows(browser);
}

void browser_toggle_sums(struct browser *browser)
{
	browser->shows_sums = !browser->shows_sums;
	select_rows(browser);
}

void browser_toggle_states(struct browser *browser, bool keeps_order)
{
	browser->shows_states = !browser->shows_states;
	list_sleepers_if_due(browser);
	if (!keeps_order)
		browser->sort_event = browser->shows_states ? SORT_BY_DEMAND :
							      view_default_sort(&browser->events);
	select_rows(browser);
}

void browser_set_filter(struct browser *browser, const char *filter)
{
	struct listing *listing = &browser->listings[browser->depth];

	snprintf(listing->filter, sizeof(listing->filter), "%s", filter);
	listing->cursor = 0;
	select_rows(browser);
}

/* CPU% is left out, since it gives the order of task-clock. */
static bool can_sort_by(const struct browser *browser, size_t key)
{
	const struct event_info *events = browser->events.infos;

	if (key > SORT_BY_RATIO)
		return !browser->shows_states;
	if (key >= browser->events.count)
		return false;
	if (browser->shows_states)
		return events[key].wait;
	if (browser_report(browser) && !report_shows_event(browser_report(browser), key))
		return false;
	return !events[key].is_implied && !browser->views.items[0].metric_only;
}

void browser_step_sort(struct browser *browser, int step)
{
	const size_t count = SORT_BY_RATIO + browser->ratio_count;
	size_t key = browser->sort_event;

	for (size_t tried = 0; tried < count; tried++) {
		key = (key + (step > 0 ? 1 : count - 1)) % count;
		if (can_sort_by(browser, key)) {
			browser->sort_event = key;
			break;
		}
	}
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
	const struct view *view = &browser->views.items[listing->view];
	const bool splits_processes = listing->view == TOP_PROCESSES ||
				      dimension_list_has(view_dimensions(view), DIMENSION_COMM);
	const struct row *row;
	struct labels labels;
	struct row *parent;

	if (!browser->row_count || listing->view == TOP_THREADS)
		return;
	row = browser->rows[listing->cursor];
	parent = row_new(row->kind, 0);
	labels = row_labels(row);
	row_set_labels(parent, &labels);
	browser->listings[++browser->depth] = (struct listing){
		.view = splits_processes ? TOP_THREADS : TOP_PROCESSES,
		.parent = parent,
		.parent_view = view,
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
