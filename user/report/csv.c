// SPDX-License-Identifier: MIT
/* RFC 4180: a header, then a line for each row and event. Every view has the same columns. */
#include <string.h>

#include "base/text.h"
#include "report/format.h"
#include "report/number.h"

#define LINE_END "\r\n"
#define ROW_COLUMNS \
	"type,time,summary,serial,pid,tid,ppid,comm,exited,cgroup,cpu,socket,die,core,threads,slices"
#define EVENT_COLUMNS \
	"event,status,reason,value,count,enabled_ns,running_ns,slices_with_gap,unit,scale," \
	"mean,mean_error_percent"

#define LATER_COLUMNS "timestamp,margin"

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

static void put_row_columns(FILE *out, const struct report *report, const struct row *row)
{
	const bool is_thread = row->kind == ROW_THREAD;
	const bool is_task = is_thread || row->kind == ROW_PROCESS;
	const bool is_core = row->kind == ROW_CORE;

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
	put_id(out, is_core || row->kind == ROW_SOCKET, row->place.socket);
	put_id(out, is_core, row->place.die);
	put_id(out, is_core, row->place.core);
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

static void put_later_columns(FILE *out, const struct measurement *measurement,
			      const struct timestamp *end)
{
	const uint64_t margin = measurement->margin;

	put_word(out, true, end->text);
	put_number(out,
		   measurement->has_value && measurement->status != STATUS_EXACT &&
			   margin != MARGIN_UNKNOWN,
		   margin);
}

/* Lines that are longer than their header would spoil the file that an earlier release began. */
static bool has_later_columns(const struct format_context *context)
{
	return !context->is_appended ||
	       strcmp(context->first_line, ROW_COLUMNS "," EVENT_COLUMNS) != 0;
}

static void *csv_begin(const struct format_context *context)
{
	/* With --append, a second header would be read as data. */
	if (!context->is_appended)
		fputs(ROW_COLUMNS "," EVENT_COLUMNS "," LATER_COLUMNS LINE_END, context->out);
	return NULL;
}

static void csv_report(void *state, const struct format_context *context,
		       const struct report *report)
{
	const struct timestamp end = number_timestamp(report->realtime_ns);
	const bool is_wide = has_later_columns(context);
	const struct row *row;

	(void)state;
	for (size_t cursor = 0; (row = report_next_row(report, &cursor));) {
		for (size_t i = 0; i < report->events.count; i++) {
			if (!row_has_event(row, &report->events.infos[i]))
				continue;
			put_row_columns(context->out, report, row);
			put_event_columns(context->out, report, row, i);
			if (is_wide)
				put_later_columns(context->out, &row->measurements[i], &end);
			fputs_unlocked(LINE_END, context->out);
		}
	}
}

const struct format format_csv = {
	.name = "csv",
	.begin = csv_begin,
	.report = csv_report,
};
