// SPDX-License-Identifier: MIT
#include "report/perf/metric.h"

#include "base/clock.h"
#include "base/macros.h"

#define RATE_STEP 1000

static const struct ratio_style {
	enum event_role role;
	const char *unit;
	double factor;
	int decimals;
} ratio_styles[] = {
	{ ROLE_INSTRUCTIONS, "insn per cycle", 1, 2 },
	{ ROLE_BRANCH_MISSES, "of all branches", 100, 2 },
	{ ROLE_CACHE_MISSES, "of all cache refs", 100, 3 },
	{ ROLE_L1D_LOAD_MISSES, "of all L1-dcache accesses", 100, 2 },
	{ ROLE_LLC_LOAD_MISSES, "of all LL-cache accesses", 100, 2 },
};

static const struct perf_metric no_metric;

static struct perf_metric ratio_metric(const struct report *report, const struct row *row,
				       size_t event, const struct ratio_style *style)
{
	for (size_t i = 0; i < report->ratio_count; i++) {
		const struct ratio *ratio = &report->ratios[i];
		struct ratio_result result;

		if (ratio->numerator != (int)event || ratio->kind == RATIO_NAMED)
			continue;
		result = report_ratio(report, row, ratio);
		if (ratio_has_value(&result))
			return (struct perf_metric){ style->unit, result.value * style->factor,
						     style->decimals };
	}
	return no_metric;
}

static struct perf_metric rate_metric(double per_second)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	size_t unit = 0;

	for (; per_second > RATE_STEP && unit + 1 < ARRAY_SIZE(units); unit++)
		per_second /= RATE_STEP;
	return (struct perf_metric){ units[unit], per_second, 3 };
}

/* perf knows a row's time only if a clock is among the events; otherwise this is 0. */
static uint64_t clock_of(const struct report *report, const struct row *row)
{
	for (size_t i = 0; i < report->events.count; i++) {
		if (perf_is_clock(&report->events.infos[i]) && row->measurements[i].has_value)
			return row->measurements[i].value;
	}
	return 0;
}

struct perf_metric perf_metric_of(const struct report *report, const struct row *row, size_t event,
				  uint64_t value)
{
	const struct event_info *info = &report->events.infos[event];
	const uint64_t time_ns = perf_is_clock(info) ? report->counted_ns : clock_of(report, row);
	double per_ns;

	for (size_t i = 0; i < ARRAY_SIZE(ratio_styles); i++) {
		if (ratio_styles[i].role == info->role)
			return ratio_metric(report, row, event, &ratio_styles[i]);
	}
	if (!time_ns)
		return no_metric;
	per_ns = (double)value / (double)time_ns;
	if (perf_is_clock(info))
		return (struct perf_metric){ "CPUs utilized", per_ns, 3 };
	if (info->role == ROLE_CYCLES)
		return (struct perf_metric){ "GHz", per_ns, 3 };
	return rate_metric(per_ns * info->scale * NS_PER_SECOND);
}
