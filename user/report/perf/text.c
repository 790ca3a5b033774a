// SPDX-License-Identifier: MIT
/* perf stat's text, down to the blanks that end its lines. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/format.h"
#include "report/perf/elapsed.h"
#include "report/perf/line.h"

#define CPUS_WIDTH 4
#define VALUE_WIDTH 18
#define EVENT_WIDTH 32
#define MISSING_EVENT_WIDTH 25
#define METRIC_WIDTH 35
/* Of a metric on a line of its own. */
#define METRIC_INDENT 49
#define METRIC_INDENT_OF_CPU 57
#define COLUMN_WIDTH 20
#define INTERVALS_PER_HEADING 25
#define NUMBER_SIZE 400 /* any double fits */

struct perf_text {
	uint64_t intervals;
};

static void pad(FILE *out, int width)
{
	fprintf(out, "%*s", MAX(width, 0), "");
}

static void put_left(FILE *out, const char *text, int width)
{
	text_write_terminal(out, text);
	pad(out, width - (int)text_width(text));
}

static void put_right(FILE *out, const char *text, int width)
{
	pad(out, width - (int)text_width(text));
	text_write_terminal(out, text);
}

static void put_id(FILE *out, const struct perf_split *split, const char *id)
{
	int digits = 0;

	for (const char *at = id; *at; at++)
		digits = *at >= '0' && *at <= '9' ? digits + 1 : 0;
	fputs(split->prefix ?: "", out);
	put_right(out, id, split->stem_width + digits);
	pad(out, split->number_width - digits);
	putc(' ', out);
}

static void put_place(FILE *out, const struct perf_line *line)
{
	const struct perf_split *split = line->split;

	if (line->has_time)
		fprintf(out, "%6" PRIu64 ".%09" PRIu64 " ", line->time_ns / NS_PER_SECOND,
			line->time_ns % NS_PER_SECOND);
	if (split->identify)
		put_id(out, split, line->id);
	if (split->has_cpus)
		fprintf(out, "%*u ", CPUS_WIDTH, line->cpus);
}

static void put_value(const struct format_context *context, const struct perf_line *line)
{
	if (line->missing)
		fprintf(context->out, "%*s ", VALUE_WIDTH, line->missing);
	else
		fprintf(context->out, context->perf.groups_digits ? "%'*.*Lf " : "%*.*Lf ",
			VALUE_WIDTH, line->decimals, line->value);
}

static int format_metric(char text[NUMBER_SIZE], const struct perf_metric *metric)
{
	const struct perf_notation *notation = metric->notation;

	return snprintf(text, NUMBER_SIZE, "%*.*f%s", notation->width, notation->decimals,
			metric->value, notation->suffix);
}

static void put_comment(FILE *out, const struct perf_metric *metric)
{
	char number[NUMBER_SIZE];
	int used;

	format_metric(number, metric);
	used = fprintf(out, " # %s ", number);
	put_left(out, perf_metric_label(metric).text, METRIC_WIDTH - used);
}

static void put_comments(FILE *out, const struct perf_line *line)
{
	if (!line->metric_count)
		pad(out, METRIC_WIDTH);
	for (size_t i = 0; i < line->metric_count; i++) {
		if (!line->metrics[i].has_value) {
			pad(out, METRIC_WIDTH);
			continue;
		}
		if (i) {
			putc('\n', out);
			put_place(out, line);
			pad(out,
			    line->split->kind == ROW_CPU ? METRIC_INDENT_OF_CPU : METRIC_INDENT);
		}
		put_comment(out, &line->metrics[i]);
	}
}

static void put_cgroup(FILE *out, const struct perf_line *line)
{
	if (!line->cgroup)
		return;
	putc(' ', out);
	text_write_terminal(out, line->cgroup);
}

static void put_count(const struct format_context *context, const struct perf_line *line)
{
	FILE *out = context->out;

	put_place(out, line);
	put_value(context, line);
	put_left(out, line->unit, line->unit_width);
	putc(' ', out);
	put_left(out, line->event, line->missing ? MISSING_EVENT_WIDTH : EVENT_WIDTH);
	put_cgroup(out, line);
	put_comments(out, line);
	perf_noise_write(out, line->variance_percent);
	if (line->has_gap)
		fprintf(out, "  (%.2f%%)", line->running_percent);
	putc('\n', out);
}

static void put_metrics(const struct format_context *context, const struct perf_line *line)
{
	put_place(context->out, line);
	for (size_t i = 0; i < line->metric_count; i++) {
		const struct perf_metric *metric = &line->metrics[i];
		const int width = (int)text_width(perf_metric_heading(metric, line->events).text);
		char number[NUMBER_SIZE] = "";

		if (metric->has_value)
			format_metric(number, metric);
		fprintf(context->out, "%*s ", width > COLUMN_WIDTH ? width + 1 : COLUMN_WIDTH,
			number);
	}
	put_cgroup(context->out, line);
	putc('\n', context->out);
}

static void put_metric_headings(const struct format_context *context, const struct perf_line *line)
{
	if (line->has_time)
		fprintf(context->out, "#           time%s ", line->split->heading);
	else
		pad(context->out, line->split->metrics_indent);
	for (size_t i = 0; i < line->metric_count; i++) {
		put_right(context->out, perf_metric_heading(&line->metrics[i], line->events).text,
			  COLUMN_WIDTH);
		putc(' ', context->out);
	}
	putc('\n', context->out);
}

static void put_count_headings(const struct format_context *context, const struct perf_line *line)
{
	if (line->has_time)
		fprintf(context->out, "#           time%s%*s %*s events\n", line->split->heading,
			line->split->counts_width, "counts", line->unit_width, "unit");
}

static void put_title(const struct format_context *context, const struct report *report)
{
	const struct perf_style *style = &context->perf;

	fprintf(context->out, "\n Performance counter stats for %s'", style->subject_kind ?: "");
	text_write_terminal(context->out, style->subject ?: context->run.target ?: "");
	putc('\'', context->out);
	if (report->runs > 1)
		fprintf(context->out, " (%" PRIu64 " runs)", report->runs);
	fputs(":\n\n", context->out);
}

static void *perf_text_begin(const struct format_context *context)
{
	perf_start_write(context);
	return xcalloc(1, sizeof(struct perf_text));
}

static void perf_text_report(void *state, const struct format_context *context,
			     const struct report *report)
{
	const bool is_interval = context->interval_ns && !report->is_summary;
	struct perf_text *text = state;

	if (!is_interval)
		put_title(context, report);
	if (!is_interval || context->clears_screen ||
	    text->intervals++ % INTERVALS_PER_HEADING == 0)
		perf_heading_write(context, report,
				   report->view.metric_only ? put_metric_headings :
							      put_count_headings);
	perf_lines_write(context, report, &(struct perf_spelling){ put_count, put_metrics });
	if (!is_interval)
		perf_elapsed_write(context, report);
}

const struct format format_perf_text = {
	.name = "perf",
	.is_perf = true,
	.begin = perf_text_begin,
	.report = perf_text_report,
	.free = free,
};
