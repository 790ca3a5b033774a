// SPDX-License-Identifier: MIT
#include "report/table/cell.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/memory.h"
#include "base/text.h"
#include "model/cgroup_name.h"
#include "model/rows/cpu_group.h"
#include "report/table/quantity.h"
#include "report/table/wait_cells.h"

/* As EXACT_LIMIT, where room is short. */
#define COMPACT_EXACT_LIMIT 10000

static char *blank(void)
{
	return xstrdup("");
}

static char *id_text(int32_t id)
{
	return id == ID_HIDDEN ? xstrdup(MARK_NULL) : xasprintf("%d", id);
}

static const char *name_or_stand_in(const char *comm)
{
	return comm[strspn(comm, " ")] ? comm : "(no name)";
}

const char *cell_name(const struct thread_identity *identity)
{
	return name_or_stand_in(identity->comm);
}

bool field_is_command(const struct field *field)
{
	return (field->kind == FIELD_NAME || field->kind == FIELD_LABEL) &&
	       field->index == DIMENSION_COMMAND;
}

/* NULL if it is absent. */
static const char *label_of(const struct row *row, enum dimension_id key)
{
	const struct labels labels = row_labels(row);

	if (!row_has_labels(row))
		return NULL;
	/* The name in `labels` is a copy, which does not outlive this call. */
	return key == DIMENSION_COMM ? row->identity.comm : dimension_text(key, &labels);
}

static char *label_text(const struct row *row, enum dimension_id key)
{
	const char *text = label_of(row, key);

	if (!text)
		return row_has_labels(row) ? xstrdup(MARK_NULL) : blank();
	return key == DIMENSION_CGROUP ? cgroup_short_name(text) : xstrdup(name_or_stand_in(text));
}

/* The command stands for the name too, unless the process has taken another. */
static char *process_text(const struct row *row, enum dimension_id key)
{
	const char *command = key == DIMENSION_COMMAND ? label_of(row, key) : NULL;

	if (!command)
		return xstrdup(cell_name(&row->identity));
	if (strstr(command, row->identity.comm))
		return xstrdup(name_or_stand_in(command));
	return xasprintf("%s: %s", row->identity.comm, command);
}

static char *name_text(const struct report *report, const struct row *row, enum dimension_id key)
{
	char name[CPU_GROUP_NAME_SIZE];

	switch (row->kind) {
	case ROW_PROCESS:
		return process_text(row, key);
	case ROW_GROUP:
		return label_text(row, key);
	case ROW_THREAD:
	case ROW_COMM:
		return xstrdup(cell_name(&row->identity));
	case ROW_CGROUP:
		return cgroup_short_name(row->cgroup);
	case ROW_CPU:
		return xasprintf("CPU%d", row->place.cpu);
	case ROW_CORE:
	case ROW_SOCKET:
	case ROW_DIE:
	case ROW_NODE:
	case ROW_CLUSTER:
	case ROW_CACHE:
		cpu_group_name(name, sizeof(name), row);
		return xstrdup(name);
	case ROW_OTHER:
		if (report->rows_over_limit && !report->matched)
			return xasprintf("(%zu more)", report->rows_over_limit);
		break;
	case ROW_TOTAL:
		return xstrdup(row == report->total ? "total" : "matching");
	case ROW_IDLE:
	case ROW_UNATTRIBUTED:
		break;
	}
	return xasprintf("(%s)", row_kind_name(row->kind));
}

char *cell_row_name(const struct report *report, const struct row *row)
{
	const struct dimension_list *keys = view_dimensions(&report->view);
	char *name = name_text(report, row, keys->ids[0]);

	for (size_t i = 1; row->kind == ROW_GROUP && i < keys->count; i++) {
		char *shorter = name, *label = label_text(row, keys->ids[i]);

		name = xasprintf("%s, %s", shorter, label);
		free(label);
		free(shorter);
	}
	return name;
}

static bool summarize(const struct report *report, const struct row *row, size_t event,
		      struct spread_summary *summary)
{
	return report->runs && row->spreads && row->measurements[event].has_value &&
	       spread_summarize(&row->spreads[event], &row->measurements[event], report->runs,
				summary);
}

static double mean_of_runs(const struct report *report, uint64_t sum)
{
	return (double)sum / (double)(report->runs ? report->runs : 1);
}

static uint64_t thread_count(const struct report *report, const struct row *row)
{
	return report->view.with_waiters ? row->members : row->threads;
}

static char *threads_text(const struct report *report, const struct row *row)
{
	const uint64_t count = thread_count(report, row);

	if (!row_counts_threads(row))
		return blank();
	if (report->runs > 1)
		return xstrdup(quantity_rounded(mean_of_runs(report, count)).text);
	return xstrdup(quantity_exact(count).text);
}

/* The runs of -r have no common start. */
static bool has_lifetime(const struct report *report, const struct row *row)
{
	return report->view.with_lifetimes && report->runs <= 1 && row->kind == ROW_PROCESS;
}

static char *start_text(const struct report *report, const struct row *row)
{
	const uint64_t origin_ns = subtract_saturating(report->uptime_ns, report->time_ns);
	const uint64_t start_ns = row->identity.process.start_ns;

	if (!has_lifetime(report, row))
		return blank();
	if (start_ns < origin_ns)
		return xasprintf("-%s", quantity_time((double)(origin_ns - start_ns)).text);
	return xstrdup(quantity_time((double)(start_ns - origin_ns)).text);
}

static char *lifetime_text(const struct report *report, const struct row *row)
{
	if (!has_lifetime(report, row))
		return blank();
	return xstrdup(quantity_time((double)report_lifetime_ns(report, row)).text);
}

/*
 * What CPU% is a share of: for a process, the part of the period in which it lived. If counting was
 * paused, nobody knows how much of that part was counted.
 */
static uint64_t time_at_hand(const struct report *report, const struct row *row)
{
	const uint64_t began_ns = subtract_saturating(report->uptime_ns, report->period_ns);
	const uint64_t before_ns = subtract_saturating(began_ns, row->identity.process.start_ns);

	if (!has_lifetime(report, row) || report->counted_ns < report->period_ns)
		return report->counted_ns;
	return subtract_saturating(report_lifetime_ns(report, row), before_ns);
}

static double event_value(const struct report *report, const struct row *row, size_t event)
{
	struct spread_summary summary;

	if (summarize(report, row, event, &summary))
		return summary.mean;
	return mean_of_runs(report, row->measurements[event].value);
}

/* False if there is no number. */
static bool event_figure(const struct report *report, const struct row *row, size_t event,
			 bool compact, struct figure *figure)
{
	const struct event_info *info = &report->events.infos[event];
	const struct measurement *measurement = &row->measurements[event];
	const uint64_t margin = measurement->margin;
	const double scale = info->is_time ? 1 : info->scale;
	const double value = event_value(report, row, event) * scale;

	if (!measurement->has_value || !isfinite(value))
		return false;
	*figure = (struct figure){
		.status = measurement->status,
		.margin = margin == MARGIN_UNKNOWN ? NAN : mean_of_runs(report, margin) * scale,
		.count = value,
		.is_time = info->is_time,
	};
	if (info->is_time)
		figure->shown = quantity_time(value);
	/* An estimate's last digits would only be noise. */
	else if (measurement->status == STATUS_SCALED || value != floor(value) ||
		 value >= (compact ? COMPACT_EXACT_LIMIT : EXACT_LIMIT))
		figure->shown = quantity_rounded(value);
	else
		figure->shown = quantity_exact((uint64_t)value);
	return true;
}

static char *event_text(const struct report *report, const struct row *row, size_t event,
			bool compact)
{
	struct figure figure;

	if (!row_has_event(row, &report->events.infos[event]))
		return blank();
	return event_figure(report, row, event, compact, &figure) ? figure_text(&figure, compact) :
								    xstrdup(MARK_NULL);
}

static char *share_text(uint64_t ns, uint64_t margin_ns, uint64_t time_ns)
{
	struct figure figure = {
		.shown = quantity_whole_percent((double)ns / (double)time_ns),
		.status = margin_ns ? STATUS_APPROXIMATE : STATUS_EXACT,
		.margin = margin_ns == MARGIN_UNKNOWN ? NAN :
							100 * (double)margin_ns / (double)time_ns,
	};

	figure.margin = ceil(2 * figure.margin) > 1 ? ceil(figure.margin) : figure.margin;
	return figure_text(&figure, true);
}

static char *wait_share_text(const struct report *report, const struct row *row, size_t event)
{
	const struct measurement *measurement = &row->measurements[event];
	const uint64_t time_ns = report_lived_ns(report, row);

	if (!time_ns)
		return blank();
	return measurement->has_value ?
		       share_text(measurement->value, measurement->margin, time_ns) :
		       xstrdup(MARK_NULL);
}

static char *running_share_text(const struct report *report, const struct row *row)
{
	const uint64_t time_ns = report_lived_ns(report, row);

	return time_ns ?
		       share_text(report_running_ns(report, row), row->judged_margin_ns, time_ns) :
		       blank();
}

static char *spread_text(const struct report *report, const struct row *row, size_t event)
{
	struct spread_summary summary;

	if (report->runs < 2 || !row_has_event(row, &report->events.infos[event]) ||
	    !summarize(report, row, event, &summary))
		return blank();
	return xasprintf("%s%%", quantity_percent(summary.error_percent / 100).text);
}

/* False if there is no number. */
static bool ratio_figure(const struct report *report, const struct row *row,
			 const struct ratio *ratio, struct figure *figure)
{
	struct ratio_period period = report_period(report);
	struct ratio_result result;

	if (ratio->kind == RATIO_CPUS_USED)
		period.counted_ns = time_at_hand(report, row);
	result = ratio_evaluate(ratio, row, &period);
	if (!ratio_has_value(&result))
		return false;
	*figure = figure_of_ratio(ratio, &result);
	return true;
}

static char *ratio_text(const struct report *report, const struct row *row,
			const struct ratio *ratio, bool compact)
{
	struct figure figure;

	return ratio_figure(report, row, ratio, &figure) ? figure_text(&figure, compact) :
							   xstrdup(MARK_NULL);
}

bool cell_row_shows_doubt(const struct report *report, const struct row *row)
{
	bool has_doubt = row->judged_margin_ns;
	struct figure figure;

	for (size_t event = 0; event < report->events.count; event++) {
		if (row->measurements[event].status != STATUS_APPROXIMATE)
			continue;
		if (event_figure(report, row, event, false, &figure) && figure_shows_doubt(&figure))
			return true;
		has_doubt = true;
	}
	for (size_t i = 0; has_doubt && i < report->ratio_count; i++)
		if (ratio_figure(report, row, &report->ratios[i], &figure) &&
		    figure_shows_doubt(&figure))
			return true;
	return false;
}

bool cell_ratio_lacks_margin(const struct report *report, const struct row *row,
			     const struct ratio *ratio)
{
	struct figure figure;

	return ratio_figure(report, row, ratio, &figure) && figure.status == STATUS_SCALED &&
	       !isfinite(figure.margin);
}

static bool has_coverage(const struct measurement *measurement)
{
	return measurement->raw.enabled_ns && measurement->status != STATUS_NOT_SUPPORTED &&
	       !(measurement->raw.reasons & REASON_COVERAGE_UNKNOWN);
}

/* 1 if no event is known to have a gap. */
static double lowest_coverage(const struct report *report, const struct row *row)
{
	double lowest = 1;

	for (size_t event = 0; event < report->events.count; event++)
		if (has_coverage(&row->measurements[event]))
			lowest = fmin(lowest, reading_coverage(&row->measurements[event].raw));
	return lowest;
}

static char *lowest_coverage_text(const struct report *report, const struct row *row)
{
	for (size_t event = 0; event < report->events.count; event++)
		if (row->measurements[event].raw.reasons & REASON_COVERAGE_UNKNOWN)
			return xstrdup(MARK_NULL);
	return xstrdup(quantity_coverage(lowest_coverage(report, row)).text);
}

char *cell_coverage(const struct row *row, size_t event)
{
	const struct measurement *measurement = &row->measurements[event];

	if (!has_coverage(measurement))
		return blank();
	return xstrdup(quantity_coverage(reading_coverage(&measurement->raw)).text);
}

char *cell_text(const struct field *field, const struct report *report, const struct row *row,
		bool compact)
{
	bool is_thread = row->kind == ROW_THREAD;

	switch (field->kind) {
	case FIELD_PID:
		return is_thread || row->kind == ROW_PROCESS ? id_text(row->identity.pid) : blank();
	case FIELD_TID:
		return is_thread ? id_text(row->identity.tid) : blank();
	case FIELD_NAME:
		return name_text(report, row, field->index);
	case FIELD_LABEL:
		return label_text(row, field->index);
	case FIELD_EXITED:
		return row->exited ? xstrdup(compact ? MARK_EXITED : "exited") : blank();
	case FIELD_PROCESS:
		return is_thread ? xstrdup(name_or_stand_in(row->identity.process_comm)) : blank();
	case FIELD_THREADS:
		return threads_text(report, row);
	case FIELD_START:
		return start_text(report, row);
	case FIELD_LIFETIME:
		return lifetime_text(report, row);
	case FIELD_EVENT:
		return field->is_share ? wait_share_text(report, row, field->index) :
					 event_text(report, row, field->index, compact);
	case FIELD_SPREAD:
		return spread_text(report, row, field->index);
	case FIELD_RATIO:
		return ratio_text(report, row, &report->ratios[field->index], compact);
	case FIELD_COVERAGE:
		return lowest_coverage_text(report, row);
	case FIELD_BAR:
		return waits_bar(report, row);
	case FIELD_RUNNING:
		return running_share_text(report, row);
	case FIELD_HOLDER:
		return waits_main_holder(report, row, MARK_SCALED);
	}
	return blank();
}

bool cell_is_telling(const struct field *field, const struct report *report, const struct row *row)
{
	switch (field->kind) {
	case FIELD_EXITED:
		return row->exited;
	case FIELD_PROCESS:
		return row->kind == ROW_THREAD &&
		       strcmp(row->identity.comm, row->identity.process_comm);
	case FIELD_THREADS:
		if (report->view.with_lifetimes)
			return row->kind == ROW_PROCESS && thread_count(report, row) > 1;
		return row_counts_threads(row) && row->kind != ROW_TOTAL && !report->is_cumulative;
	case FIELD_START:
	case FIELD_LIFETIME:
		return has_lifetime(report, row);
	case FIELD_LABEL:
		return dimension_list_has(view_labels(&report->view), field->index) ||
		       label_of(row, field->index);
	case FIELD_EVENT:
		if (!report_shows_event(report, field->index))
			return field->index == report->view.sort_event && report->view.is_sorted;
		return !field->is_share || row->measurements[field->index].value ||
		       report->events.infos[field->index].wait == WAIT_RUNQUEUE;
	case FIELD_SPREAD:
		return report->runs > 1 && report_shows_event(report, field->index);
	case FIELD_COVERAGE:
		return lowest_coverage(report, row) < 1;
	default:
		return true;
	}
}
