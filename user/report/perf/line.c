// SPDX-License-Identifier: MIT
#include "report/perf/line.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "model/rows/cpu_group.h"

#define NOT_COUNTED "<not counted>"
#define NOT_SUPPORTED "<not supported>"

struct printer {
	const struct format_context *context;
	const struct report *report;
	void (*write)(const struct format_context *context, const struct perf_line *line);
};

static void set_id(struct perf_line *line, const struct row *row)
{
	const struct cpu_place *place = &row->place;

	line->id_prefix = row->kind == ROW_CPU ? "CPU" : "";
	line->has_cpus = is_cpu_group(row->kind);
	line->cpus = row->cpus;
	if (row->kind == ROW_THREAD)
		snprintf(line->id, sizeof(line->id), "%s-%d", row->identity.comm,
			 row->identity.tid);
	else if (row->kind == ROW_CPU)
		snprintf(line->id, sizeof(line->id), "%d", place->cpu);
	else if (is_cpu_group(row->kind))
		cpu_group_name(line->id, sizeof(line->id), row);
	else
		return;
	line->id_key = row_kind_name(row->kind);
}

static const char *unit_of(const struct event_info *event)
{
	if (perf_is_clock(event))
		return "msec";
	return event->is_time && !*event->unit ? "ns" : event->unit;
}

/* A line that has no value yet. */
static struct perf_line start_line(const struct printer *printer, const struct row *row,
				   size_t event)
{
	const struct report *report = printer->report;
	struct perf_line line = {
		.has_time = printer->context->interval_ns && !report->is_summary,
		.time_ns = report->time_ns,
		.is_summary = report->is_summary,
		.missing = NOT_COUNTED,
		.unit = unit_of(&report->events.infos[event]),
		.event = report->events.infos[event].label,
		.cgroup = printer->context->cgroup_label,
		.has_variance = report->runs > 1,
		.running_percent = 100,
	};

	set_id(&line, row);
	if (row->kind == ROW_CGROUP)
		line.cgroup = row->label ? row->label : row->cgroup;
	return line;
}

/* `source` is `row`, except for duration_time. */
static void set_value(struct perf_line *line, const struct report *report, const struct row *row,
		      const struct row *source, size_t event)
{
	const struct event_info *info = &report->events.infos[event];
	const struct measurement *measurement = &source->measurements[event];
	struct spread_summary summary;

	if (measurement->status == STATUS_NOT_SUPPORTED) {
		line->missing = NOT_SUPPORTED;
		line->cpus = 1; /* perf stops at the first CPU that has no reading */
		return;
	}
	line->running_ns = measurement->raw.running_ns / (report->runs ? report->runs : 1);
	line->running_percent = 100 * reading_coverage(&measurement->raw);
	/* To perf, a row that did not run was not counted. */
	if (!measurement->has_value || (!measurement->raw.enabled_ns && !measurement->value))
		return;

	line->missing = NULL;
	line->value = measurement->value;
	if (report->runs > 1 && source->spreads &&
	    spread_summarize(&source->spreads[event], measurement, report->runs, &summary)) {
		line->value = summary.mean;
		line->variance_percent = summary.error_percent;
	}
	if (perf_is_clock(info))
		line->value /= NS_PER_MS;
	else
		line->value *= info->scale;
	line->decimals = perf_is_clock(info) || floor(info->scale) != info->scale ? 2 : 0;
	line->metric = perf_metric_of(report, row, event, measurement->value);
}

/* No row owns duration_time. perf gives it to every thread and cgroup, but to one CPU only. */
static void write_duration(const struct printer *printer, const struct row *row, size_t event)
{
	const struct report *report = printer->report;
	struct perf_line line = start_line(printer, row, event);

	line.cpus = !view_is_of_cpus(&report->view) || row == report_row_at(report, 0);
	if (line.cpus)
		set_value(&line, report, row, report->total, event);
	if (line.cpus || line.has_cpus)
		printer->write(printer->context, &line);
}

static void write_line(const struct printer *printer, const struct row *row, size_t event)
{
	const struct report *report = printer->report;
	struct perf_line line;

	if (report->events.infos[event].role == ROLE_DURATION) {
		write_duration(printer, row, event);
		return;
	}
	/* Of the whole host's threads, perf lists only those that have a count. */
	if (row->kind == ROW_THREAD && report->idle && !row->measurements[event].value)
		return;
	line = start_line(printer, row, event);
	set_value(&line, report, row, row, event);
	printer->write(printer->context, &line);
}

static void write_row(const struct printer *printer, const struct row *row)
{
	for (size_t event = 0; event < printer->report->events.count; event++)
		write_line(printer, row, event);
}

static void write_event_by_event(const struct printer *printer)
{
	const struct report *report = printer->report;
	const bool sorts_each = report->view.kind == VIEW_THREAD && !report->view.is_sorted;

	for (size_t event = 0; event < report->events.count; event++) {
		uint32_t *order = sorts_each ? report_order(report, event) : NULL;

		for (size_t i = 0; i < report->row_count; i++)
			write_line(printer, report_row_at(report, order ? order[i] : i), event);
		free(order);
	}
}

void perf_lines_write(const struct format_context *context, const struct report *report,
		      void (*write)(const struct format_context *context,
				    const struct perf_line *line))
{
	const struct printer printer = { context, report, write };

	switch (report->view.kind) {
	case VIEW_THREAD:
	case VIEW_CPU:
	case VIEW_WHOLE_CPU:
		write_event_by_event(&printer);
		break;
	case VIEW_CORE:
	case VIEW_SOCKET:
	case VIEW_DIE:
	case VIEW_NODE:
	case VIEW_CLUSTER:
	case VIEW_CACHE:
	case VIEW_CGROUP:
	case VIEW_SUBTREES:
		for (size_t i = 0; i < report->row_count; i++)
			write_row(&printer, report_row_at(report, i));
		break;
	default:
		write_row(&printer, report->matched ? report->matched : report->total);
	}
}
