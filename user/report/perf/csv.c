// SPDX-License-Identifier: MIT
/* perf stat's -x. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/format.h"
#include "report/number.h"
#include "report/perf/line.h"

#define PERCENT_DECIMALS 2
/* Before a metric on a line of its own. perf 6.1 is one short of the place that the first has. */
#define EMPTY_FIELDS 4

struct perf_csv {
	bool has_heading;
};

static void *perf_csv_begin(const struct format_context *context)
{
	perf_start_write(context);
	return xcalloc(1, sizeof(struct perf_csv));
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
	const struct perf_split *split = line->split;
	FILE *out = context->out;

	if (line->has_time)
		fprintf(out, "%6" PRIu64 ".%09" PRIu64 "%s", line->time_ns / NS_PER_SECOND,
			line->time_ns % NS_PER_SECOND, context->separator);
	if (line->is_summary && !context->perf.hides_summary_field)
		fprintf(out, "%16s%s", "summary", context->separator);
	if (split->identify) {
		fputs(split->prefix ?: "", out);
		put_text(context, line->id);
	}
	if (split->has_cpus)
		put_number(context, line->cpus, 0, "");
}

/* As in perf, without the blanks that a metric with an empty unit begins with. */
static const char *unpadded(const struct perf_label *label)
{
	return label->text + strspn(label->text, " ");
}

static void put_metric(const struct format_context *context, const struct perf_metric *metric)
{
	if (metric && metric->has_value) {
		const struct perf_label label = perf_metric_label(metric);

		put_number(context, metric->value, metric->notation->decimals, "");
		/* perf's own may have the separator in them, and its scripts expect that. */
		if (metric->definition)
			text_write_separated(context->out, unpadded(&label), context->separator);
		else
			fputs(label.text, context->out);
	} else {
		put_word(context, "");
	}
	putc('\n', context->out);
}

static void put_further_metric(const struct format_context *context, const struct perf_line *line,
			       const struct perf_metric *metric)
{
	const int fields = EMPTY_FIELDS + (line->split->identify != NULL) + line->split->has_cpus +
			   (line->cgroup != NULL);

	put_place(context, line);
	for (int i = 0; i < fields; i++)
		put_word(context, "");
	put_metric(context, metric);
}

static void put_count(const struct format_context *context, const struct perf_line *line)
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
	else if (line->has_time && context->perf.repeats)
		put_word(context, "");
	put_number(context, line->running_ns, 0, "");
	put_number(context, line->running_percent, PERCENT_DECIMALS, "");
	put_metric(context, line->metric_count ? line->metrics : NULL);
	for (size_t i = 1; i < line->metric_count; i++)
		put_further_metric(context, line, &line->metrics[i]);
}

static void put_headings(const struct format_context *context, const struct perf_line *line)
{
	if (line->has_time)
		put_word(context, " time");
	if (line->split->identify)
		put_word(context, line->split->field);
	if (line->split->has_cpus)
		put_word(context, "cpus");
	if (line->cgroup)
		put_word(context, "cgroup");
	for (size_t i = 0; i < line->metric_count; i++) {
		const struct perf_label label =
			perf_metric_heading(&line->metrics[i], line->events);

		put_text(context, unpadded(&label));
	}
	putc('\n', context->out);
}

static void put_metrics(const struct format_context *context, const struct perf_line *line)
{
	put_place(context, line);
	if (line->cgroup)
		put_text(context, line->cgroup);
	for (size_t i = 0; i < line->metric_count; i++) {
		const struct perf_metric *metric = &line->metrics[i];

		if (metric->has_value)
			put_number(context, metric->value, metric->notation->decimals, "");
		else
			put_word(context, "");
	}
	putc('\n', context->out);
}

static void perf_csv_report(void *state, const struct format_context *context,
			    const struct report *report)
{
	struct perf_csv *csv = state;

	if (report->view.metric_only && !csv->has_heading)
		perf_heading_write(context, report, put_headings);
	csv->has_heading = true;
	perf_lines_write(context, report, &(struct perf_spelling){ put_count, put_metrics });
}

const struct format format_perf_csv = {
	.name = "perf-csv",
	.is_perf = true,
	.begin = perf_csv_begin,
	.report = perf_csv_report,
	.free = free,
};
