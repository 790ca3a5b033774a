// SPDX-License-Identifier: MIT
#include "model/rows/report.h"

#include <stdlib.h>

#include "base/macros.h"
#include "base/memory.h"

struct report *report_new(const struct event_set *events, const struct view *view)
{
	struct report *report = xcalloc(1, sizeof(*report));

	report->events = *events;
	report->view = *view;
	report->ratios = ratios_find(events, &report->ratio_count);
	report->total = row_new(ROW_TOTAL, events->count);
	if (view->comm_glob && !view_is_of_cpus(view))
		report->matched = row_new(ROW_TOTAL, events->count);
	return report;
}

void report_free(struct report *report)
{
	if (!report)
		return;
	for (size_t i = 0; i < report->row_count; i++)
		row_free(report->rows[i]);
	row_free(report->other);
	row_free(report->idle);
	row_free(report->unattributed);
	row_free(report->total);
	row_free(report->matched);
	free(report->rows);
	free(report->ratios);
	free(report);
}

static void judge_row(const struct report *report, struct row *row)
{
	const uint64_t period_ns = report->period_ns;

	if (!row)
		return;
	for (size_t i = 0; row->kind == ROW_TOTAL && i < report->events.count; i++) {
		if (report->events.infos[i].role == ROLE_DURATION)
			row->measurements[i] = (struct measurement){
				.raw = { .count = period_ns,
					 .enabled_ns = period_ns,
					 .running_ns = period_ns },
			};
	}
	row_judge(row, &report->events, report->view.no_scale);
}

static int compare_places(const void *left_slot, const void *right_slot)
{
	const struct row *row = *(struct row *const *)left_slot;
	const struct cpu_place *left = &row->place;
	const struct cpu_place *right = &(*(struct row *const *)right_slot)->place;

	if (row->kind == ROW_CPU)
		return left->cpu - right->cpu;
	if (left->socket != right->socket)
		return left->socket - right->socket;
	return left->die != right->die ? left->die - right->die : left->core - right->core;
}

static void order_rows(struct report *report)
{
	const struct view *view = &report->view;

	if (!report->row_count || (view->kind == VIEW_SUBTREES && !view->is_sorted))
		return;
	if (view_is_of_cpus(view) && view->kind != VIEW_CPU && !view->is_sorted)
		qsort(report->rows, report->row_count, sizeof(struct row *), compare_places);
	else
		report_sort(report, view->sort_event);
}

void report_judge(struct report *report)
{
	for (size_t i = 0; i < report->row_count; i++)
		judge_row(report, report->rows[i]);
	judge_row(report, report->other);
	judge_row(report, report->idle);
	judge_row(report, report->unattributed);
	judge_row(report, report->total);
	judge_row(report, report->matched);
	order_rows(report);
}

void report_apply_limit(struct report *report)
{
	const size_t limit = report->view.limit;

	if (!limit || report->row_count <= limit)
		return;
	if (!report->other)
		report->other = row_new(ROW_OTHER, report->events.count);
	for (size_t i = limit; i < report->row_count; i++) {
		row_add_row(report->other, report->rows[i], report->events.count);
		row_free(report->rows[i]);
	}
	report->rows_over_limit = report->row_count - limit;
	report->row_count = limit;

	/* How a sum varied over the runs does not follow from how its parts did. */
	free(report->other->spreads);
	report->other->spreads = NULL;
	judge_row(report, report->other);
}

const struct row *report_next_row(const struct report *report, size_t *cursor)
{
	const struct row *const closing[] = { report->other, report->idle, report->unattributed,
					      report->total };

	if (*cursor < report->row_count)
		return report->rows[(*cursor)++];
	while (*cursor - report->row_count < ARRAY_SIZE(closing)) {
		const struct row *row = closing[(*cursor)++ - report->row_count];

		if (row)
			return row;
	}
	return NULL;
}

void report_sort(struct report *report, size_t event)
{
	if (event < report->events.count)
		rows_sort(report->rows, report->row_count, event);
}

double report_lowest_coverage(const struct report *report, size_t *event)
{
	double lowest = 1;

	*event = 0;
	for (size_t i = 0; i < report->events.count; i++) {
		const struct measurement *total = &report->total->measurements[i];
		const bool is_known = total->has_value && total->reason != REASON_COVERAGE_UNKNOWN;
		const double coverage = is_known ? reading_coverage(&total->raw) : 0;

		if (coverage < lowest) {
			lowest = coverage;
			*event = i;
		}
	}
	return lowest;
}
