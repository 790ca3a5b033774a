// SPDX-License-Identifier: MIT
#include "collect/tally.h"

#include "collect/waits/parts.h"

void tally_layout_init(struct tally_layout *layout, const struct settings *settings,
		       const struct event_list *events, const struct counters *counters)
{
	*layout = (struct tally_layout){ .settings = *settings, .events = events };
	for (size_t event = 0; event < events->count; event++)
		layout->counters[event] = (int16_t)counters_index(counters, event);
}

/* These fill a zeroed reading in place: copying one that was just built stalls the CPU. */
static void read_counter(const struct tally *tally, int counter, uint64_t unverified,
			 struct reading *reading)
{
	if (counter < 0) {
		reading->enabled_ns = tally->on_cpu_ns;
		reading->slices_with_gap = tally->slices;
		return;
	}
	reading->count = tally->deltas[counter].count;
	reading->enabled_ns = tally->deltas[counter].enabled_ns;
	reading->running_ns = tally->deltas[counter].running_ns;
	reading->slices_with_gap = tally->deltas[counter].slices_with_gap;
	reading->reasons = tally->deltas[counter].reasons;
	if (tally->slices && unverified >> counter & 1)
		reading->reasons |= REASON_COVERAGE_UNKNOWN;
}

static void read_task_event(const struct settings *settings, struct tally *tally,
			    enum event_input input, struct reading *reading)
{
	reading->enabled_ns = reading->running_ns = tally->on_cpu_ns;
	if (task_events[input].wait)
		parts_read(settings, tally, task_events[input].wait, reading);
	else if (task_events[input].needs_total)
		reading->count =
			*tally_total(tally, settings->counter_count, settings->total_number[input]);
	else if (input == INPUT_MIGRATIONS)
		reading->count = tally->migrations;
	else
		reading->count = input == INPUT_SWITCHES ? tally->switches : tally->on_cpu_ns;
}

void tally_read(const struct tally_layout *layout, struct tally *tally, uint64_t unverified,
		struct reading *readings)
{
	const struct event_list *events = layout->events;

	for (size_t event = 0; event < events->count; event++) {
		struct reading *reading = &readings[event];
		const enum event_input input = events->inputs[event];
		const bool is_supported = events->infos[event].support != SUPPORT_NONE;

		*reading = (struct reading){ 0 };
		if (is_supported && event_is_hooked(&events->infos[event]))
			reading->enabled_ns = reading->running_ns = tally->on_cpu_ns;
		else if (is_supported && input == INPUT_COUNTER)
			read_counter(tally, layout->counters[event], unverified, reading);
		else if (is_supported && input != INPUT_DURATION)
			read_task_event(&layout->settings, tally, input, reading);
	}
}
