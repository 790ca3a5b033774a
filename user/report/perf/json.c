// SPDX-License-Identifier: MIT
/* perf stat's -j, down to its spaces. */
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
	if (line->has_time) {
		put_key(out, "interval");
		number_write_seconds(out, line->time_ns);
		fputs(", ", out);
	}
	if (line->id_key)
		put_text(out, line->id_key, line->id);
	if (line->has_cpus)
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

static const char *metric_unit_of(const struct perf_line *line)
{
	if (line->metric.unit)
		return line->metric.unit;
	/* perf prints a null pointer for a count that has no metric. */
	return line->missing ? "" : "(null)";
}

static void put_line(const struct format_context *context, const struct perf_line *line)
{
	FILE *out = context->out;

	putc('{', out);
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
	put_number(out, "metric-value", line->metric.value, VALUE_DECIMALS);
	put_key(out, "metric-unit");
	text_write_json(out, metric_unit_of(line));
	fputs("}\n", out);
}

static void perf_json_report(void *state, const struct format_context *context,
			     const struct report *report)
{
	(void)state;
	perf_lines_write(context, report, put_line);
}

const struct format format_perf_json = {
	.name = "perf-json",
	.is_perf = true,
	.report = perf_json_report,
};
