// SPDX-License-Identifier: MIT
#include "report/prometheus/series_row.h"

#include <stdlib.h>

#include "base/memory.h"

const char *level_name(enum level level)
{
	static const char *const names[LEVEL_COUNT] = {
		[LEVEL_HOST] = "host",
		[LEVEL_CGROUP] = "cgroup",
		[LEVEL_PROCESS] = "process",
		[LEVEL_THREAD] = "thread",
	};

	return names[level];
}

struct series_values *series_values_new(size_t event_count, uint64_t now_ns)
{
	struct series_values *values = xcalloc(1, sizeof(*values));

	values->served.events = xcalloc(event_count, sizeof(struct event_totals));
	values->held.events = xcalloc(event_count, sizeof(struct event_totals));
	values->is_new = true;
	values->last_run_ns = now_ns;
	return values;
}

void series_values_free(struct series_values *values)
{
	if (!values)
		return;
	free(values->served.events);
	free(values->served.interval);
	free(values->held.events);
	free(values->held.interval);
	free(values);
}

void series_values_add(struct series_values *values, const struct usage *usage, size_t event_count,
		       bool hold)
{
	struct series_sums *ledger = hold ? &values->held : &values->served;

	if (!ledger->interval)
		ledger->interval = xcalloc(event_count, sizeof(struct measurement));
	ledger->interval_on_cpu_ns += usage->on_cpu_ns;
	for (size_t i = 0; i < event_count; i++)
		measurement_add_reading(&ledger->interval[i], &usage->readings[i]);
}

static bool settle_sums(struct series_sums *ledger, const struct event_set *events, bool is_idle)
{
	struct measurement *interval = ledger->interval;

	if (!interval)
		return false;
	measurements_judge(interval, is_idle ? interval : NULL, events);
	for (size_t i = 0; i < events->count; i++) {
		struct event_totals *totals = &ledger->events[i];

		/* An interval without a value adds no count, and none of its time is covered. */
		totals->enabled_ns += interval[i].raw.enabled_ns;
		if (!interval[i].has_value)
			continue;
		totals->count += interval[i].value;
		totals->running_ns += interval[i].raw.running_ns;
	}
	ledger->on_cpu_ns += ledger->interval_on_cpu_ns;
	ledger->interval_on_cpu_ns = 0;
	ledger->interval = NULL;
	free(interval);
	return true;
}

bool series_values_settle(struct series_values *values, const struct event_set *events,
			  bool is_idle)
{
	const bool ran_openly = settle_sums(&values->served, events, is_idle);
	const bool ran_held = settle_sums(&values->held, events, is_idle);

	values->has_held |= ran_held;
	values->has_unserved |= ran_openly || ran_held;
	return ran_openly || ran_held;
}

bool series_values_release(struct series_values *values, size_t event_count)
{
	values->is_new = false;
	values->has_unserved = values->has_held;
	if (!values->has_held)
		return false;

	values->served.on_cpu_ns += values->held.on_cpu_ns;
	values->held.on_cpu_ns = 0;
	for (size_t i = 0; i < event_count; i++) {
		struct event_totals *served = &values->served.events[i];
		struct event_totals *held = &values->held.events[i];

		served->count += held->count;
		served->enabled_ns += held->enabled_ns;
		served->running_ns += held->running_ns;
		*held = (struct event_totals){ 0 };
	}
	values->has_held = false;
	return true;
}
