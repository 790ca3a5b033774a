// SPDX-License-Identifier: MIT
#include "model/readings/usage.h"

#include <string.h>

#include "model/readings/measurement.h"

void usage_clear(struct usage *usage, size_t event_count)
{
	usage->on_cpu_ns = usage->slices = 0;
	memset(usage->readings, 0, event_count * sizeof(*usage->readings));
}

void usage_add(struct usage *sum, const struct usage *usage, size_t event_count)
{
	sum->on_cpu_ns = add_saturating(sum->on_cpu_ns, usage->on_cpu_ns);
	sum->slices = add_saturating(sum->slices, usage->slices);
	for (size_t i = 0; i < event_count; i++)
		reading_add(&sum->readings[i], &usage->readings[i]);
}

void usage_subtract(struct usage *rest, const struct usage *part, size_t event_count)
{
	rest->on_cpu_ns = subtract_saturating(rest->on_cpu_ns, part->on_cpu_ns);
	rest->slices = subtract_saturating(rest->slices, part->slices);
	for (size_t i = 0; i < event_count; i++)
		reading_subtract(&rest->readings[i], &part->readings[i]);
}

bool usage_is_empty(const struct usage *usage, size_t event_count)
{
	if (usage->slices || usage->on_cpu_ns)
		return false;
	for (size_t i = 0; i < event_count; i++) {
		const struct reading *reading = &usage->readings[i];

		if (reading->count || reading->enabled_ns || reading->running_ns)
			return false;
	}
	return true;
}

bool usage_shows_a_run(const struct usage *usage, size_t event_count)
{
	if (!usage_is_empty(usage, event_count))
		return true;
	for (size_t i = 0; i < event_count; i++) {
		if (usage->readings[i].reasons & REASON_MISSED_SWITCH)
			return true;
	}
	return false;
}
