// SPDX-License-Identifier: MIT
#include "report/perf/line.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "model/readings/sparse.h"
#include "report/perf/transpose.h"

#define NOT_COUNTED "<not counted>"
#define NOT_SUPPORTED "<not supported>"
#define CTIME_SIZE 26

struct printer {
	const struct format_context *context;
	const struct report *report;
	perf_line_writer *write;
	struct perf_metric *metrics; /* of the line in hand */
	int unit_width;
};

static const char *unit_of(const struct event_info *event)
{
	if (perf_is_clock(event))
		return "msec";
	return event->is_time && !*event->unit ? "ns" : event->unit;
}

static struct printer printer_new(const struct format_context *context, const struct report *report,
				  perf_line_writer *write)
{
	struct printer printer = {
		.context = context,
		.report = report,
		.write = write,
		.metrics = xcalloc(perf_metric_limit(report), sizeof(*printer.metrics)),
		.unit_width = (int)strlen("unit"),
	};

	for (size_t i = 0; i < report->events.count; i++)
		printer.unit_width =
			MAX(printer.unit_width, (int)text_width(unit_of(&report->events.infos[i])));
	return printer;
}

static struct perf_line start_row(const struct printer *printer, const struct row *row)
{
	const struct report *report = printer->report;
	struct perf_line line = {
		.has_time = printer->context->interval_ns && !report->is_summary,
		.time_ns = report->time_ns,
		.is_summary = report->is_summary,
		.events = &report->events,
		.split = perf_split_of(row->kind),
		.cpus = row->cpus,
		.unit_width = printer->unit_width,
		.cgroup = printer->context->cgroup_label,
		.metrics = printer->metrics,
	};

	if (line.split->identify)
		line.split->identify(line.id, sizeof(line.id), row);
	if (row->kind == ROW_CGROUP)
		line.cgroup = row->label ? row->label : row->cgroup;
	return line;
}

/* A line that has no value yet. */
static struct perf_line start_line(const struct printer *printer, const struct row *row,
				   size_t event)
{
	const struct event_info *info = &printer->report->events.infos[event];
	struct perf_line line = start_row(printer, row);

	line.missing = NOT_COUNTED;
	line.unit = unit_of(info);
	line.event = info->label;
	line.has_variance = printer->report->runs > 1;
	line.running_percent = 100;
	return line;
}

static void set_value(struct perf_line *line, const struct printer *printer, const struct row *row,
		      size_t event)
{
	const struct report *report = printer->report;
	const struct event_info *info = &report->events.infos[event];
	const struct measurement *measurement = &row->measurements[event];
	struct spread_summary summary;

	if (measurement->status == STATUS_NOT_SUPPORTED) {
		line->missing = NOT_SUPPORTED;
		line->cpus = 1; /* perf stops at the first CPU that has no reading */
		return;
	}
	line->running_ns = measurement->raw.running_ns / (report->runs ? report->runs : 1);
	line->running_percent = 100 * reading_coverage(&measurement->raw);
	line->has_gap = reading_has_gap(&measurement->raw);
	/* To perf, a row that did not run was not counted. */
	if (!measurement->has_value || (!measurement->raw.enabled_ns && !measurement->value))
		return;

	line->missing = NULL;
	line->value = measurement->value;
	if (report->runs > 1 && row->spreads &&
	    spread_summarize(&row->spreads[event], measurement, report->runs, &summary)) {
		line->value = summary.mean;
		line->variance_percent = summary.error_percent;
	}
	if (perf_is_clock(info))
		line->value /= NS_PER_MS;
	else
		line->value *= info->scale;
	line->decimals = perf_is_clock(info) || floor(info->scale) != info->scale ? 2 : 0;
}

/* One that was asked for may have a number where the event on whose line it stands has none. */
static bool has_named_value(const struct perf_line *line)
{
	for (size_t i = 0; i < line->metric_count; i++)
		if (line->metrics[i].definition && line->metrics[i].has_value)
			return true;
	return false;
}

static void set_metrics(struct perf_line *line, const struct printer *printer,
			const struct row *row, size_t event)
{
	line->metric_count = perf_metrics_of(printer->report, row, event, printer->metrics);
	if (line->missing && !has_named_value(line))
		line->metric_count = 0;
}

/* No row owns duration_time. perf gives it to every thread and cgroup, but to one CPU only. */
static void write_duration(const struct printer *printer, const struct row *row, size_t event)
{
	const struct report *report = printer->report;
	struct perf_line line = start_line(printer, row, event);

	line.cpus = !view_is_of_cpus(&report->view) || row == report_row_at(report, 0);
	if (line.cpus)
		set_value(&line, printer, report->total, event);
	set_metrics(&line, printer, row, event);
	if (printer->context->perf.hides_duration && !has_named_value(&line))
		return;
	if (line.cpus || line.split->has_cpus || has_named_value(&line))
		printer->write(printer->context, &line);
}

static void write_line(const struct printer *printer, const struct row *row, size_t event)
{
	const struct report *report = printer->report;
	struct perf_line line;
	bool is_listed;

	if (report->events.infos[event].role == ROLE_DURATION) {
		write_duration(printer, row, event);
		return;
	}
	/* Of the whole host's threads, perf lists only those that have a count. */
	is_listed = row->kind != ROW_THREAD || !report->idle || row->measurements[event].value;
	if (!is_listed && !report_wants_ratios(report))
		return;
	line = start_line(printer, row, event);
	/* On a hybrid CPU, perf takes only the CPUs that have the event. */
	line.cpus -= row->cpus_without ? row->cpus_without[event] : 0;
	if (row->cpus && !line.cpus)
		return;
	set_value(&line, printer, row, event);
	set_metrics(&line, printer, row, event);
	if (is_listed || has_named_value(&line))
		printer->write(printer->context, &line);
}

static void set_columns(struct perf_line *line, const struct printer *printer,
			const struct row *row)
{
	struct perf_metric *metrics = printer->metrics;
	size_t count = 0;

	for (size_t event = 0; event < printer->report->events.count; event++)
		count += perf_metrics_of(printer->report, row, event, metrics + count);
	for (size_t i = 0; i < count; i++)
		if (metrics[i].is_column)
			metrics[line->metric_count++] = metrics[i];
}

static void write_row(const struct printer *printer, const struct row *row)
{
	if (printer->report->view.metric_only) {
		struct perf_line line = start_row(printer, row);

		set_columns(&line, printer, row);
		printer->write(printer->context, &line);
		return;
	}
	for (size_t event = 0; event < printer->report->events.count; event++)
		write_line(printer, row, event);
}

static void write_line_to(const void *original, FILE *out, const struct row *row, size_t event)
{
	struct printer printer = *(const struct printer *)original;
	struct format_context context = *printer.context;

	context.out = out;
	printer.context = &context;
	write_line(&printer, row, event);
}

static void write_event_by_event(const struct printer *printer)
{
	const struct report *report = printer->report;
	const bool sorts_each = report->view.kind == VIEW_THREAD && !report->view.is_sorted;

	if (report->packed && readings_are_many(report->events.count)) {
		transpose_write(printer->context->out, report, sorts_each, write_line_to, printer);
		return;
	}
	for (size_t event = 0; event < report->events.count; event++) {
		uint32_t *order = sorts_each ? report_order(report, event) : NULL;

		for (size_t i = 0; i < report->row_count; i++)
			write_line(printer, report_row_at(report, order ? order[i] : i), event);
		free(order);
	}
}

static enum row_kind kind_of_lines(const struct report *report)
{
	return report->view.kind == VIEW_TOTAL ? ROW_TOTAL : view_row_kind(&report->view);
}

void perf_lines_write(const struct format_context *context, const struct report *report,
		      const struct perf_spelling *spelling)
{
	const bool metric_only = report->view.metric_only;
	const struct printer printer =
		printer_new(context, report, metric_only ? spelling->metrics : spelling->count);
	const enum row_kind kind = kind_of_lines(report);
	const struct perf_split *split = perf_split_of(kind);

	if (!split->identify && kind != ROW_CGROUP)
		write_row(&printer, report->matched ? report->matched : report->total);
	else if (split->identify && !split->has_cpus && !metric_only)
		write_event_by_event(&printer);
	else
		for (size_t i = 0; i < report->row_count; i++)
			write_row(&printer, report_row_at(report, i));
	free(printer.metrics);
}

void perf_heading_write(const struct format_context *context, const struct report *report,
			perf_line_writer *write)
{
	const struct printer printer = printer_new(context, report, write);
	struct perf_line line = start_row(&printer, report->total);

	line.split = perf_split_of(kind_of_lines(report));
	if (kind_of_lines(report) == ROW_CGROUP)
		line.cgroup = "";
	set_columns(&line, &printer, report->total);
	write(context, &line);
	free(printer.metrics);
}

void perf_start_write(const struct format_context *context)
{
	const time_t started = (time_t)(context->run.started_ns / NS_PER_SECOND);
	char text[CTIME_SIZE];

	if (context->is_file && ctime_r(&started, text))
		fprintf(context->out, "# started on %s\n", text);
}
