// SPDX-License-Identifier: MIT
#include "model/readings/sparse.h"

#include <stdlib.h>

#include "base/memory.h"

struct sparse_reading {
	size_t event;
	struct reading reading;
};

struct sparse_readings {
	size_t count;
	struct sparse_reading items[];
};

static bool is_implied(const struct reading *readings, size_t event)
{
	static const struct reading nothing;
	const struct reading *own = &readings[event], *before = event ? own - 1 : &nothing;

	return !own->count && !own->margin && own->enabled_ns == before->enabled_ns &&
	       own->running_ns == before->running_ns &&
	       own->slices_with_gap == before->slices_with_gap && own->reasons == before->reasons;
}

void usage_make_sparse(struct usage *usage, size_t event_count)
{
	struct sparse_readings *sparse;
	size_t count = 0;

	for (size_t event = 0; event < event_count; event++)
		count += !is_implied(usage->readings, event);
	sparse = xcalloc(1, sizeof(*sparse) + count * sizeof(sparse->items[0]));
	for (size_t event = 0; sparse->count < count; event++)
		if (!is_implied(usage->readings, event))
			sparse->items[sparse->count++] =
				(struct sparse_reading){ event, usage->readings[event] };
	usage->sparse = sparse;
	usage->readings = NULL;
}

struct usage usage_spread_out(const struct usage *usage, struct reading *room, size_t event_count)
{
	const struct sparse_readings *sparse = usage->sparse;
	struct usage whole = *usage;
	struct reading implied = { 0 };

	if (!sparse)
		return whole;
	for (size_t event = 0, next = 0; event < event_count; event++) {
		if (next == sparse->count || sparse->items[next].event != event) {
			room[event] = implied;
			continue;
		}
		room[event] = implied = sparse->items[next++].reading;
		implied.count = implied.margin = 0;
	}
	whole.readings = room;
	whole.sparse = NULL;
	return whole;
}

void usage_open(struct usage *sum, size_t event_count)
{
	struct sparse_readings *sparse = sum->sparse;

	if (!readings_are_many(event_count))
		return;
	sum->readings = xcalloc(event_count, sizeof(*sum->readings));
	*sum = usage_spread_out(sum, sum->readings, event_count);
	free(sparse);
}

void usage_close(struct usage *sum, size_t event_count)
{
	struct reading *readings = sum->readings;

	if (!readings_are_many(event_count))
		return;
	usage_make_sparse(sum, event_count);
	free(readings);
}

uint64_t usage_count_of(const struct usage *usage, size_t event)
{
	if (!usage->sparse)
		return usage->readings[event].count;
	for (size_t i = 0; i < usage->sparse->count; i++)
		if (usage->sparse->items[i].event == event)
			return usage->sparse->items[i].reading.count;
	return 0;
}
