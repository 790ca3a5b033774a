// SPDX-License-Identifier: MIT
/* perf stat's -x. */
#include <inttypes.h>
#include <time.h>

#include "base/clock.h"
#include "base/text.h"
#include "report/format.h"
#include "report/number.h"
#include "report/perf/line.h"

#define CTIME_SIZE 26
#define PERCENT_DECIMALS 2

static void *perf_csv_begin(const struct format_context *context)
{
	const time_t started = (time_t)(context->run.started_ns / NS_PER_SECOND);
	char text[CTIME_SIZE];

	if (context->is_file && ctime_r(&started, text))
		fprintf(context->out, "# started on %s\n", text);
	return NULL;
}

static void put_text(const struct format_context *context, const char *text)
{
	text_write_separated(context->out, text, context->separator);
	fputs(context->separator, context->out);
}

static void put_word(const struct format_context *context, const char *word)
{
	fputs(word, context->out);
	fputs(context->separator, context->out);
}

static void put_number(const struct format_context *context, long double number, int decimals,
		       const char *suffix)
{
	number_write_fixed(context->out, number, decimals);
	put_word(context, suffix);
}

static void put_place(const struct format_context *context, const struct perf_line *line)
{
	FILE *out = context->out;

	if (line->has_time)
		fprintf(out, "%6" PRIu64 ".%09" PRIu64 "%s", line->time_ns / NS_PER_SECOND,
			line->time_ns % NS_PER_SECOND, context->separator);
	if (line->is_summary)
		fprintf(out, "%16s%s", "summary", context->separator);
	if (line->id_key) {
		fputs(line->id_prefix, out);
		put_text(context, line->id);
	}
	if (line->has_cpus)
		put_number(context, line->cpus, 0, "");
}

static void put_line(const struct format_context *context, const struct perf_line *line)
{
	put_place(context, line);
	if (line->missing)
		put_word(context, line->missing);
	else
		put_number(context, line->value, line->decimals, "");
	put_text(context, line->unit);
	put_text(context, line->event);
	if (line->cgroup)
		put_text(context, line->cgroup);
	if (line->has_variance)
		put_number(context, line->variance_percent, PERCENT_DECIMALS, "%");
	put_number(context, line->running_ns, 0, "");
	put_number(context, line->running_percent, PERCENT_DECIMALS, "");
	if (line->metric.unit) {
		put_number(context, line->metric.value, line->metric.decimals, "");
		fputs(line->metric.unit, context->out);
	} else {
		put_word(context, "");
	}
	putc('\n', context->out);
}

static void perf_csv_report(void *state, const struct format_context *context,
			    const struct report *report)
{
	(void)state;
	perf_lines_write(context, report, put_line);
}

const struct format format_perf_csv = {
	.name = "perf-csv",
	.is_perf = true,
	.begin = perf_csv_begin,
	.report = perf_csv_report,
};
