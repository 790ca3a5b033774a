// SPDX-License-Identifier: MIT
#include "model/comparison/derived_rows.h"

#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

static void set_unmeasured(struct measurement *measurement, const struct measurement *cause)
{
	*measurement = (struct measurement){
		.margin = MARGIN_UNKNOWN,
		.status = cause ? cause->status : STATUS_NOT_COUNTED,
		.reason = cause ? cause->reason : REASON_NONE,
	};
}

/* A CPU, a named cgroup and the idle task have a row whenever they are counted, even at 0. */
static bool absence_means_zero(const struct report *report, const struct row *row)
{
	if (row->kind == ROW_OTHER || row->kind == ROW_UNATTRIBUTED)
		return true;
	return row->kind != ROW_IDLE && row->kind != ROW_TOTAL && !view_is_of_cpus(&report->view) &&
	       report->view.kind != VIEW_SUBTREES;
}

struct row *absent_row_new(const struct report *report, const struct row *like)
{
	const struct labels labels = row_labels(like);
	struct row *row = row_new(like->kind, report->events.count);

	row_set_labels(row, &labels);
	row->label = like->label ? xstrdup(like->label) : NULL;
	if (report->runs)
		row->spreads = xcalloc(report->events.count, sizeof(*row->spreads));
	report_judge_row(report, row);
	for (size_t i = 0; i < report->events.count; i++) {
		const struct measurement *total = &report->total->measurements[i];

		if (!total->has_value)
			set_unmeasured(&row->measurements[i], total);
		else if (!absence_means_zero(report, row))
			set_unmeasured(&row->measurements[i], NULL);
		else if (row->spreads)
			row->spreads[i].values = report->runs;
	}
	return row;
}

static bool has_idle_part(const struct report *report, size_t event)
{
	const struct measurement *part = report->total->idle_part;

	return part && (part[event].raw.enabled_ns || part[event].raw.count);
}

bool report_counts_idle(const struct report *report)
{
	for (size_t i = 0; i < report->events.count; i++)
		if (has_idle_part(report, i))
			return true;
	return report->idle;
}

static void subtract_idle(struct measurement *busy, const struct measurement *idle)
{
	if (!idle->has_value) {
		set_unmeasured(busy, idle);
		return;
	}
	busy->value = subtract_saturating(busy->value, idle->value);
	busy->margin = add_saturating(busy->margin, idle->margin);
	busy->status = MAX(busy->status, idle->status);
}

struct row *busy_row_new(const struct report *report)
{
	const size_t count = report->events.count;
	struct row *busy = row_new(ROW_TOTAL, count), *part = row_new(ROW_IDLE, count);
	const struct row *idle = report->idle ? report->idle : part;

	/* Rows of whole CPUs leave no idle row, but the total knows its part. */
	if (report->total->idle_part)
		memcpy(part->measurements, report->total->idle_part,
		       count * sizeof(struct measurement));
	row_judge(part, &report->events, report->clustering.factors);
	for (size_t i = 0; i < count; i++) {
		busy->measurements[i] = report->total->measurements[i];
		if (busy->measurements[i].has_value && has_idle_part(report, i))
			subtract_idle(&busy->measurements[i], &idle->measurements[i]);
	}
	row_free(part);
	return busy;
}

static double scatter_of_busy_rows(const struct report *report, size_t event)
{
	const struct row *row;
	double sum = 0;

	for (size_t cursor = 0; (row = report_next_row(report, &cursor));)
		if (row != report->idle && row != report->total)
			sum += mean_of_row(report, row, event).scatter;
	return sum;
}

/* A sum or a difference varies at most by the scatters of its terms together. */
struct mean mean_of_busy_row(const struct report *report, const struct row *busy, size_t event)
{
	const struct mean total = mean_of_row(report, report->total, event);
	struct mean mean = mean_of_row(report, busy, event), idle;

	if (!has_idle_part(report, event) || report->events.infos[event].role == ROLE_DURATION)
		return total;
	if (!report->idle)
		return mean;
	idle = mean_of_row(report, report->idle, event);
	mean.scatter = fmin(total.scatter + idle.scatter, scatter_of_busy_rows(report, event));
	/* The sums hold runs that gave no value. */
	if (total.runs < mean.runs || idle.runs < mean.runs)
		mean.margin = NAN;
	return mean;
}
