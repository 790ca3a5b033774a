// SPDX-License-Identifier: MIT
#include "report/prometheus/values.h"

#include <sys/param.h>

#include "base/memory.h"

struct series_values *series_values_new(size_t event_count)
{
	return xcalloc(1, sizeof(struct series_values) + event_count * sizeof(struct event_totals));
}

void series_values_age(struct series_values *values, uint64_t now_ns, uint64_t period_ns)
{
	const uint64_t steps = now_ns / PEAK_STEP_NS - (now_ns - period_ns) / PEAK_STEP_NS;

	values->busiest_ratio = 0;
	for (size_t i = PEAK_STEPS; steps && i--;)
		values->peaks[i] = i >= steps ? values->peaks[i - steps] : 0;
}

void series_values_add(struct series_values *values, const struct row *interval, size_t event_count,
		       uint64_t period_ns)
{
	values->on_cpu_ns += interval->on_cpu_ns;
	for (size_t i = 0; i < event_count; i++) {
		const struct measurement *measurement = &interval->measurements[i];

		values->events[i].enabled_ns += measurement->raw.enabled_ns;
		if (!measurement->has_value || measurement->margin == MARGIN_UNKNOWN)
			values->events[i].without_margin_ns += measurement->raw.enabled_ns;
		/* An interval without a value adds no count, and none of its time is covered. */
		if (!measurement->has_value)
			continue;
		values->events[i].count += measurement->value;
		values->events[i].running_ns += measurement->raw.running_ns;
		if (measurement->margin != MARGIN_UNKNOWN)
			values->events[i].margin += measurement->margin;
	}
	/* The CPUs are flushed one after another, so a thread can seem to outrun the interval. */
	if (interval->busiest_ns)
		values->busiest_ratio =
			(double)interval->busiest_ns / (double)MAX(period_ns, interval->busiest_ns);
	values->peaks[0] = MAX(values->peaks[0], (float)values->busiest_ratio);
}

void series_values_merge(struct series_values *values, const struct series_values *other,
			 size_t event_count)
{
	values->on_cpu_ns += other->on_cpu_ns;
	for (size_t i = 0; i < event_count; i++) {
		values->events[i].count += other->events[i].count;
		values->events[i].margin += other->events[i].margin;
		values->events[i].without_margin_ns += other->events[i].without_margin_ns;
		values->events[i].enabled_ns += other->events[i].enabled_ns;
		values->events[i].running_ns += other->events[i].running_ns;
	}
	for (size_t i = 0; i < PEAK_STEPS; i++)
		values->peaks[i] = MAX(values->peaks[i], other->peaks[i]);
}

double series_values_peak(const struct series_values *values)
{
	float peak = 0;

	for (size_t i = 0; i < PEAK_STEPS; i++)
		peak = MAX(peak, values->peaks[i]);
	return peak;
}
