// SPDX-License-Identifier: MIT
#include "report/prometheus/values.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

struct series_values *series_values_new(size_t event_count, uint64_t now_ns)
{
	struct series_values *values = xcalloc(1, sizeof(*values));

	values->counted.events = xcalloc(event_count, sizeof(struct event_totals));
	values->served.events = xcalloc(event_count, sizeof(struct event_totals));
	values->is_new = true;
	values->last_run_ns = now_ns;
	return values;
}

void series_values_free(struct series_values *values)
{
	if (!values)
		return;
	free(values->counted.events);
	free(values->served.events);
	row_free(values->interval);
	row_free(values->not_held);
	free(values);
}

void series_values_add(struct series_values *values, const struct row *row, size_t event_count,
		       bool hold)
{
	if (!values->interval) {
		values->interval = row_new(row->kind, event_count);
		values->not_held = row_new(row->kind, event_count);
	}
	row_add_row(values->interval, row, event_count);
	if (!hold)
		row_add_row(values->not_held, row, event_count);
}

/* An interval without a value adds no count, and none of its time is covered. */
static void add_interval(struct series_sums *sums, const struct row *part, const struct row *whole,
			 size_t event_count)
{
	sums->on_cpu_ns += part->on_cpu_ns;
	for (size_t i = 0; i < event_count; i++) {
		const struct measurement *own = &part->measurements[i];

		sums->events[i].enabled_ns += own->raw.enabled_ns;
		if (!own->has_value || !whole->measurements[i].has_value)
			continue;
		/* A part that is scaled alone can come to more than the whole. */
		sums->events[i].count += MIN(own->value, whole->measurements[i].value);
		sums->events[i].running_ns += own->raw.running_ns;
	}
}

bool series_values_settle(struct series_values *values, const struct event_set *events,
			  uint64_t period_ns)
{
	struct row *interval = values->interval;

	values->busiest_ratio = 0;
	if (!interval)
		return false;
	row_judge(interval, events, false);
	row_judge(values->not_held, events, false);
	add_interval(&values->counted, interval, interval, events->count);
	add_interval(&values->served, values->not_held, interval, events->count);
	/* The CPUs are flushed one after another, so a thread can seem to outrun the interval. */
	if (interval->busiest_ns)
		values->busiest_ratio =
			(double)interval->busiest_ns / (double)MAX(period_ns, interval->busiest_ns);
	values->has_unserved = true;
	row_free(values->not_held);
	row_free(interval);
	values->interval = values->not_held = NULL;
	return true;
}

bool series_values_release(struct series_values *values, size_t event_count)
{
	const size_t size = event_count * sizeof(struct event_totals);

	values->is_new = false;
	values->has_unserved = values->served.on_cpu_ns != values->counted.on_cpu_ns ||
			       memcmp(values->served.events, values->counted.events, size) != 0;
	values->served.on_cpu_ns = values->counted.on_cpu_ns;
	memcpy(values->served.events, values->counted.events, size);
	return values->has_unserved;
}
