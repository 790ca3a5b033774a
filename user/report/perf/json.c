// SPDX-License-Identifier: MIT
/* perf stat's -j, down to its spaces. */
#include "base/macros.h"
#include "base/text.h"
#include "report/format.h"
#include "report/number.h"
#include "report/perf/line.h"

#define VALUE_DECIMALS 6
#define PERCENT_DECIMALS 2

static void put_key(FILE *out, const char *key)
{
	putc('"', out);
	fputs(key, out);
	fputs("\" : ", out);
}

static void put_text(FILE *out, const char *key, const char *text)
{
	put_key(out, key);
	text_write_json(out, text);
	fputs(", ", out);
}

static void put_number(FILE *out, const char *key, long double number, int decimals)
{
	put_key(out, key);
	number_write_fixed(out, number, decimals);
	fputs(", ", out);
}

static void put_place(FILE *out, const struct perf_line *line)
{
	putc('{', out);
	if (line->has_time) {
		put_key(out, "interval");
		number_write_seconds(out, line->time_ns);
		fputs(", ", out);
	}
	if (line->split->identify)
		put_text(out, row_kind_name(line->split->kind), line->id);
	if (line->split->has_cpus)
		put_number(out, "aggregate-number", line->cpus, 0);
}

/* A string, even when it holds a number. */
static void put_value(FILE *out, const struct perf_line *line)
{
	put_key(out, "counter-value");
	putc('"', out);
	if (line->missing)
		fputs(line->missing, out);
	else
		number_write_fixed(out, line->value, VALUE_DECIMALS);
	fputs("\", ", out);
}

static void put_metric(FILE *out, const struct perf_line *line, const struct perf_metric *metric)
{
	const bool has_value = metric && metric->has_value;

	put_number(out, "metric-value", has_value ? metric->value : 0, VALUE_DECIMALS);
	put_key(out, "metric-unit");
	if (has_value)
		text_write_json(out, perf_metric_label(metric).text);
	else /* perf prints a null pointer for a count that has no metric. */
		text_write_json(out, line->missing ? "" : "(null)");
	fputs("}\n", out);
}

static void put_count(const struct format_context *context, const struct perf_line *line)
{
	FILE *out = context->out;

	put_place(out, line);
	put_value(out, line);
	put_text(out, "unit", line->unit);
	put_text(out, "event", line->event);
	if (line->cgroup)
		put_text(out, "cgroup", line->cgroup);
	if (line->has_variance)
		put_number(out, "variance", line->variance_percent, PERCENT_DECIMALS);
	put_number(out, "event-runtime", line->running_ns, 0);
	put_number(out, "pcnt-running", line->running_percent, PERCENT_DECIMALS);
	put_metric(out, line, line->metric_count ? line->metrics : NULL);
	for (size_t i = 1; i < line->metric_count; i++) {
		put_place(out, line);
		put_metric(out, line, &line->metrics[i]);
	}
}

/* What perf 6.1 prints here is not JSON, so this is what later versions do. */
static void put_metrics(const struct format_context *context, const struct perf_line *line)
{
	FILE *out = context->out;
	bool has_any = false;

	put_place(out, line);
	if (line->cgroup)
		put_text(out, "cgroup", line->cgroup);
	for (size_t i = 0; i < line->metric_count; i++) {
		const struct perf_metric *metric = &line->metrics[i];

		if (!metric->has_value)
			continue;
		fputs(has_any ? ", " : "", out);
		text_write_json(out, perf_metric_heading(metric, line->events).text);
		fputs(" : \"", out);
		number_write_fixed(out, metric->value, metric->notation->decimals);
		putc('"', out);
		has_any = true;
	}
	fputs(has_any ? "}\n" : "\"metric-value\" : \"none\"}\n", out);
}

static void *perf_json_begin(const struct format_context *context)
{
	if (context->perf.comments_json)
		perf_start_write(context);
	return NULL;
}

static void perf_json_report(UNUSED void *state, const struct format_context *context,
			     const struct report *report)
{
	perf_lines_write(context, report, &(struct perf_spelling){ put_count, put_metrics });
}

const struct format format_perf_json = {
	.name = "perf-json",
	.is_perf = true,
	.begin = perf_json_begin,
	.report = perf_json_report,
};
