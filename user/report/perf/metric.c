// SPDX-License-Identifier: MIT
#include "report/perf/metric.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/letters.h"
#include "base/macros.h"

#define RATE_STEP 1000
#define OF_ALL "of all "

static const struct perf_notation as_rate = { 8, 3, "" };
static const struct perf_notation as_quotient = { 7, 2, " " };
static const struct perf_notation as_percent = { 7, 2, "%" };
static const struct perf_notation as_fine_percent = { 8, 3, " %" };
static const struct perf_notation as_named = { 8, 2, "" };
static const struct perf_notation as_named_with_unit = { 8, 1, "" };

static const struct ratio_style {
	enum event_role role;
	const char *unit;
	double factor;
	const struct perf_notation *notation;
} ratio_styles[] = {
	{ ROLE_INSTRUCTIONS, "insn per cycle", 1, &as_quotient },
	{ ROLE_BRANCH_MISSES, OF_ALL "branches", 100, &as_percent },
	{ ROLE_CACHE_MISSES, OF_ALL "cache refs", 100, &as_fine_percent },
	{ ROLE_L1D_LOAD_MISSES, OF_ALL "L1-dcache accesses", 100, &as_percent },
	{ ROLE_LLC_LOAD_MISSES, OF_ALL "LL-cache accesses", 100, &as_percent },
};

static void compute(struct perf_metric *metric, const struct report *report, const struct row *row,
		    const struct ratio *ratio, double factor)
{
	const struct ratio_result result = report_ratio(report, row, ratio);

	metric->is_column = true;
	metric->has_value = ratio_has_value(&result);
	metric->value = metric->has_value ? result.value * factor : 0;
}

static void set_ratio(struct perf_metric *metric, const struct report *report,
		      const struct row *row, const struct ratio_style *style)
{
	metric->unit = style->unit;
	metric->notation = style->notation;
	for (size_t i = 0; i < report->ratio_count; i++) {
		const struct ratio *ratio = &report->ratios[i];

		if (ratio->kind != RATIO_NAMED && ratio->numerator == (int)metric->event)
			compute(metric, report, row, ratio, style->factor);
	}
}

static void set_rate(struct perf_metric *metric, double per_second)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	size_t unit = 0;

	for (; per_second > RATE_STEP && unit + 1 < ARRAY_SIZE(units); unit++)
		per_second /= RATE_STEP;
	metric->unit = units[unit];
	metric->value = per_second;
}

/* perf knows a row's time only if a clock is among the events. NULL if none is. */
static const struct measurement *clock_of(const struct report *report, const struct row *row)
{
	const struct measurement *clock = NULL;

	for (size_t i = 0; i < report->events.count && !(clock && clock->has_value); i++)
		if (perf_is_clock(&report->events.infos[i]))
			clock = &row->measurements[i];
	return clock;
}

/* False if perf has no metric of its own for the event. */
static bool set_own(struct perf_metric *metric, const struct report *report, const struct row *row)
{
	const struct event_info *info = &report->events.infos[metric->event];
	const struct measurement *count =
		&(info->role == ROLE_DURATION ? report->total : row)->measurements[metric->event];
	const struct measurement *clock = clock_of(report, row);
	uint64_t time_ns = clock && clock->has_value ? clock->value : 0;

	for (size_t i = 0; i < ARRAY_SIZE(ratio_styles); i++) {
		if (ratio_styles[i].role == info->role) {
			set_ratio(metric, report, row, &ratio_styles[i]);
			return true;
		}
	}
	if (perf_is_clock(info))
		time_ns = report->counted_ns;
	metric->notation = &as_rate;
	metric->has_value = time_ns && count->has_value;
	metric->value = metric->has_value ? (double)count->value / (double)time_ns : 0;
	if (perf_is_clock(info)) {
		metric->unit = "CPUs utilized";
	} else if (info->role == ROLE_CYCLES) {
		metric->unit = "GHz";
		metric->is_column = clock;
	} else {
		set_rate(metric, metric->value * info->scale * NS_PER_SECOND);
	}
	return clock || info->role == ROLE_CYCLES;
}

static bool is_named_on(const struct ratio *ratio, size_t event)
{
	return ratio->kind == RATIO_NAMED &&
	       (ratio->numerator == RATIO_NO_EVENT ? 0 : (size_t)ratio->numerator) == event;
}

size_t perf_metrics_of(const struct report *report, const struct row *row, size_t event,
		       struct perf_metric *metrics)
{
	size_t count;

	metrics[0] = (struct perf_metric){ .event = event };
	count = set_own(&metrics[0], report, row);
	for (size_t i = 0; i < report->ratio_count; i++) {
		const struct ratio *ratio = &report->ratios[i];
		const struct metric_definition *definition = ratio->definition;

		if (!is_named_on(ratio, event))
			continue;
		metrics[count] = (struct perf_metric){
			.definition = definition,
			.notation = definition->unit ? &as_named_with_unit : &as_named,
			.event = event,
		};
		compute(&metrics[count++], report, row, ratio, definition->scale ?: 1);
	}
	return count;
}

struct perf_label perf_metric_label(const struct perf_metric *metric)
{
	const struct metric_definition *definition = metric->definition;
	struct perf_label label;

	if (definition && definition->unit)
		snprintf(label.text, sizeof(label.text), "%s  %s", definition->unit,
			 definition->name);
	else
		snprintf(label.text, sizeof(label.text), "%s",
			 definition ? definition->name : metric->unit);
	return label;
}

struct perf_label perf_metric_heading(const struct perf_metric *metric,
				      const struct event_set *events)
{
	struct perf_label label = perf_metric_label(metric);

	if (!metric->definition && starts_with(metric->unit, OF_ALL))
		snprintf(label.text, sizeof(label.text), "%s %s",
			 events->infos[metric->event].label, metric->unit);
	return label;
}
