// SPDX-License-Identifier: MIT
/* RFC 4180: a header, then a line for each row and event or metric. Labels and a baseline add
 * columns. */
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/letters.h"
#include "base/memory.h"
#include "base/text.h"
#include "model/rows/cpu_group.h"
#include "report/format.h"
#include "report/number.h"

#define LINE_END "\r\n"
#define ROW_COLUMNS \
	"type,time,summary,serial,pid,tid,ppid,comm,exited,cgroup,cpu,socket,die,core,threads,slices"
#define EVENT_COLUMNS \
	"event,status,reason,value,count,enabled_ns,running_ns,slices_with_gap,unit,scale," \
	"mean,mean_error_percent"

#define FIRST_HEADER ROW_COLUMNS "," EVENT_COLUMNS
#define HEADER_WITH_MARGINS FIRST_HEADER ",timestamp,margin"
#define HEADER HEADER_WITH_MARGINS ",started,lifetime_ns"
#define CHANGE_COLUMNS \
	",presence,before_status,before,after,change,change_percent,noise,exceeds_noise,scatter_from"
#define DOMAIN_COLUMNS ",node,cluster,cache_level,cache"
#define NO_CHANGE ",,,,,,,,,"

#define MEAN_DECIMALS 3

/* Lines that are longer than their header would spoil a file that an earlier release began. */
enum columns {
	COLUMNS_FIRST,
	COLUMNS_WITH_MARGINS,
	COLUMNS_ALL,
};

/* Each writes a comma and then its field, which stays empty if it does not apply. */
static void put_word(FILE *out, bool applies, const char *word)
{
	putc_unlocked(',', out);
	if (applies)
		fputs_unlocked(word, out);
}

static void put_flag(FILE *out, bool applies, bool flag)
{
	put_word(out, applies, flag ? "true" : "false");
}

static void put_number(FILE *out, bool applies, uint64_t number)
{
	putc_unlocked(',', out);
	if (applies)
		number_write(out, number);
}

static void put_real(FILE *out, bool applies, double number)
{
	putc_unlocked(',', out);
	if (applies)
		fprintf(out, "%.*g", DBL_DIG, number);
}

static void put_id(FILE *out, bool applies, int id)
{
	put_number(out, applies && id >= 0, (uint64_t)id);
}

static void put_text(FILE *out, bool applies, const char *text)
{
	putc_unlocked(',', out);
	if (applies)
		text_write_csv(out, text);
}

static void put_place(FILE *out, const struct row *row, enum place_part_id first,
		      enum place_part_id last)
{
	for (enum place_part_id part = first; part <= last; part++)
		put_id(out, cpu_group_has(row->kind, part), place_part_of(&row->place, part));
}

static void put_row_columns(FILE *out, const struct report *report, const struct row *row)
{
	const bool is_thread = row->kind == ROW_THREAD;
	const bool is_task = is_thread || row->kind == ROW_PROCESS;

	fputs_unlocked(row_kind_name(row->kind), out);
	putc_unlocked(',', out);
	number_write_seconds(out, report->time_ns);
	put_flag(out, true, report->is_summary);
	put_number(out, is_thread, row->identity.serial);
	put_id(out, is_task, row->identity.pid);
	put_id(out, is_thread, row->identity.tid);
	put_id(out, is_task, row->identity.ppid);
	put_text(out, is_task || row->kind == ROW_COMM, row->identity.comm);
	put_flag(out, is_task, row->exited);
	put_text(out, row->cgroup != NULL, row->cgroup);
	put_id(out, row->kind == ROW_CPU, row->place.cpu);
	put_place(out, row, PLACE_SOCKET, PLACE_CORE);
	put_number(out, row_counts_threads(row), row->threads);
	put_number(out, true, row->slices);
}

static void put_unit(FILE *out, const struct event_info *event)
{
	put_text(out, true, event->is_time && !*event->unit ? "ns" : event->unit);
	if (event->scale == 1)
		put_word(out, true, "1");
	else
		fprintf(out, ",%.17g", event->scale);
}

static void put_event_columns(FILE *out, const struct report *report, const struct row *row,
			      size_t index)
{
	const struct measurement *measurement = &row->measurements[index];
	struct spread_summary summary;

	put_text(out, true, report->events.infos[index].key);
	put_word(out, true, status_name(measurement->status));
	put_word(out, true, reason_name(measurement->reason));
	put_number(out, measurement->has_value, measurement->value);
	put_number(out, true, measurement->raw.count);
	put_number(out, true, measurement->raw.enabled_ns);
	put_number(out, true, measurement->raw.running_ns);
	put_number(out, true, measurement->raw.slices_with_gap);
	put_unit(out, &report->events.infos[index]);
	if (row->spreads && measurement->has_value &&
	    spread_summarize(&row->spreads[index], measurement, report->runs, &summary))
		fprintf(out, ",%.3f,%.3f", summary.mean, summary.error_percent);
	else
		fputs_unlocked(",,", out);
}

/* It has a value, a status and a unit, as an event has, but no reading. */
static void put_metric_columns(FILE *out, const struct ratio *ratio,
			       const struct ratio_result *result)
{
	put_text(out, true, ratio->key);
	put_word(out, true,
		 result->state == RATIO_UNDEFINED ? "undefined" : status_name(result->status));
	put_word(out, false, NULL);
	put_real(out, ratio_has_value(result), result->value);
	fputs_unlocked(",,,,", out);
	put_text(out, ratio->definition->unit, ratio->definition->unit);
	put_real(out, true, ratio->definition->scale);
	fputs_unlocked(",,", out);
}

static void put_margin_columns(FILE *out, const struct measurement *measurement,
			       const struct timestamp *end)
{
	const uint64_t margin = measurement->margin;

	put_word(out, true, end->text);
	put_number(out,
		   measurement->has_value && measurement->status != STATUS_EXACT &&
			   margin != MARGIN_UNKNOWN,
		   margin);
}

static void put_label_columns(FILE *out, const struct report *report, const struct row *row)
{
	const struct dimension_list *keys = view_labels(&report->view);
	const struct labels labels = row_labels(row);

	if (row->kind == ROW_PROCESS)
		put_word(out, true, number_timestamp(report_started_ns(report, row)).text);
	else
		put_word(out, false, NULL);
	put_number(out, row->kind == ROW_PROCESS, report_lifetime_ns(report, row));
	for (size_t i = 0; i < keys->count; i++) {
		const char *text = dimension_text(keys->ids[i], &labels);

		put_text(out, row_has_labels(row) && text, text);
	}
}

static void put_mean(FILE *out, long double mean)
{
	putc_unlocked(',', out);
	if (!isnan(mean))
		number_write_fixed(out, mean, MEAN_DECIMALS);
}

static void put_change_columns(FILE *out, const struct compared_row *row, size_t event)
{
	const struct change *change = &row->changes[event];

	put_word(out, true, presence_name(row->presence));
	put_word(out, true, status_name(change->before.status));
	put_mean(out, change->before.value);
	put_mean(out, change->after.value);
	put_mean(out, change->amount);
	putc_unlocked(',', out);
	if (!isnan(change->percent))
		fprintf(out, "%.6g", change->percent);
	put_mean(out, change->noise);
	put_flag(out, change->verdict != CHANGE_UNKNOWN, change->verdict == CHANGE_EXCEEDS_NOISE);
	put_word(out, true, scatter_source_name(change->scatter_source));
}

static enum columns columns_of(const struct format_context *context)
{
	if (context->is_appended && !strcmp(context->first_line, FIRST_HEADER))
		return COLUMNS_FIRST;
	if (context->is_appended && !strcmp(context->first_line, HEADER_WITH_MARGINS))
		return COLUMNS_WITH_MARGINS;
	return COLUMNS_ALL;
}

static bool has_domains(const struct format_context *context)
{
	return cpu_group_needs(context->row_kind) & NEED_DOMAINS;
}

/* For the caller to free. */
static char *header_of(const struct format_context *context)
{
	char *header = xstrdup(HEADER), *whole;

	for (size_t i = 0; i < context->labels.count; i++) {
		char *longer =
			xasprintf("%s,label_%s", header, dimensions[context->labels.ids[i]].name);

		free(header);
		header = longer;
	}
	whole = xasprintf("%s%s%s", header, context->baseline ? CHANGE_COLUMNS : "",
			  has_domains(context) ? DOMAIN_COLUMNS : "");
	free(header);
	return whole;
}

static int csv_check(const struct format_context *context, struct error *error)
{
	char *header = header_of(context);
	const bool is_ours = starts_with(context->first_line, FIRST_HEADER);
	const bool has_labels = context->labels.count || strstr(context->first_line, ",label_");
	const bool has_changes = strstr(context->first_line, CHANGE_COLUMNS);
	const bool had_domains = strstr(context->first_line, DOMAIN_COLUMNS);
	const bool is_same = !strcmp(context->first_line, header);

	free(header);
	if (*context->first_line && has_changes != (context->baseline != NULL)) {
		error_usage(error,
			    "the file to add to %s the columns of a comparison with a baseline",
			    has_changes ? "has" : "lacks");
		return error_hint(error, "name a new file");
	}
	if (*context->first_line && had_domains != has_domains(context)) {
		error_usage(error,
			    "the file to add to %s the columns of nodes, clusters and caches",
			    had_domains ? "has" : "lacks");
		return error_hint(error, "name a new file");
	}
	if (!is_ours || !has_labels || is_same)
		return 0;
	error_usage(error, "the file to add to has other columns of labels than this report");
	return error_hint(error,
			  "ask for the labels of its header, in that order, or name a new file");
}

static void *csv_begin(const struct format_context *context)
{
	char *header = header_of(context);

	/* With --append, a second header would be read as data. */
	if (!context->is_appended)
		fprintf(context->out, "%s" LINE_END, header);
	free(header);
	return NULL;
}

static void end_line(const struct format_context *context, enum columns columns,
		     const struct report *report, const struct row *row,
		     const struct compared_row *compared, size_t event)
{
	if (columns == COLUMNS_ALL)
		put_label_columns(context->out, report, row);
	if (compared)
		put_change_columns(context->out, compared, event);
	else if (context->baseline)
		fputs_unlocked(NO_CHANGE, context->out);
	if (has_domains(context))
		put_place(context->out, row, PLACE_NODE, PLACE_CACHE);
	fputs_unlocked(LINE_END, context->out);
}

static void put_metric_lines(const struct format_context *context, const struct report *report,
			     const struct row *row, const struct timestamp *end)
{
	const enum columns columns = columns_of(context);

	for (size_t i = 0; i < report->ratio_count; i++) {
		const struct ratio_result result = report_ratio(report, row, &report->ratios[i]);

		put_row_columns(context->out, report, row);
		put_metric_columns(context->out, &report->ratios[i], &result);
		if (columns >= COLUMNS_WITH_MARGINS) {
			put_word(context->out, true, end->text);
			put_real(context->out,
				 ratio_has_value(&result) && result.status != STATUS_EXACT &&
					 !isnan(result.margin),
				 result.margin);
		}
		end_line(context, columns, report, row, NULL, 0);
	}
}

/* `compared` is NULL without a baseline. */
static void put_lines(const struct format_context *context, const struct report *report,
		      const struct row *row, const struct compared_row *compared,
		      const struct timestamp *end)
{
	const enum columns columns = columns_of(context);

	for (size_t i = 0; i < report->events.count; i++) {
		if (report->view.metric_only || !row_has_event(row, &report->events.infos[i]))
			continue;
		put_row_columns(context->out, report, row);
		put_event_columns(context->out, report, row, i);
		if (columns >= COLUMNS_WITH_MARGINS)
			put_margin_columns(context->out, &row->measurements[i], end);
		end_line(context, columns, report, row, compared, i);
	}
	if (report_wants_ratios(report) && !(compared && compared->presence == PRESENCE_WENT))
		put_metric_lines(context, report, row, end);
}

static void csv_report(void *state, const struct format_context *context,
		       const struct report *report)
{
	const struct timestamp end = number_timestamp(report->realtime_ns);
	const struct row *row;

	(void)state;
	for (size_t cursor = 0; (row = report_next_row(report, &cursor));)
		put_lines(context, report, row, NULL, &end);
}

static void csv_compare(void *state, const struct format_context *context,
			const struct comparison *comparison)
{
	const struct timestamp end = number_timestamp(comparison->after->realtime_ns);
	const struct compared_row *row;

	(void)state;
	for (size_t cursor = 0; (row = comparison_next_row(comparison, &cursor));)
		put_lines(context, comparison->after, row->after, row, &end);
}

const struct format format_csv = {
	.name = "csv",
	.check = csv_check,
	.begin = csv_begin,
	.report = csv_report,
	.compare = csv_compare,
};
