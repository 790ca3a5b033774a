// SPDX-License-Identifier: MIT
#include "model/readings/usage.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "model/readings/blame.h"
#include "model/readings/measurement.h"
#include "model/readings/samples.h"

void usage_clear(struct usage *usage, size_t event_count)
{
	usage->on_cpu_ns = usage->slices = usage->on_cpu_margin_ns = 0;
	memset(usage->readings, 0, event_count * sizeof(*usage->readings));
	usage_release(usage);
}

void usage_release(struct usage *usage)
{
	free(usage->samples);
	blame_free(usage->blame);
	usage->samples = NULL;
	usage->blame = NULL;
}

void usage_add(struct usage *sum, const struct usage *usage, size_t event_count)
{
	sum->on_cpu_ns = add_saturating(sum->on_cpu_ns, usage->on_cpu_ns);
	sum->slices = add_saturating(sum->slices, usage->slices);
	sum->on_cpu_margin_ns = add_saturating(sum->on_cpu_margin_ns, usage->on_cpu_margin_ns);
	for (size_t i = 0; i < event_count; i++)
		reading_add(&sum->readings[i], &usage->readings[i]);
	samples_extend(&sum->samples, usage->samples);
	blame_add(&sum->blame, usage->blame);
}

void usage_subtract(struct usage *rest, const struct usage *part, size_t event_count)
{
	rest->on_cpu_ns = subtract_saturating(rest->on_cpu_ns, part->on_cpu_ns);
	rest->slices = subtract_saturating(rest->slices, part->slices);
	rest->on_cpu_margin_ns = add_saturating(rest->on_cpu_margin_ns, part->on_cpu_margin_ns);
	for (size_t i = 0; i < event_count; i++)
		reading_subtract(&rest->readings[i], &part->readings[i]);
}

static void take(uint64_t *from, uint64_t *owed)
{
	const uint64_t part = MIN(*from, *owed);

	*from -= part;
	*owed -= part;
}

void usage_take(struct usage *from, struct usage *owed, size_t event_count)
{
	take(&from->on_cpu_ns, &owed->on_cpu_ns);
	take(&from->slices, &owed->slices);
	for (size_t i = 0; i < event_count; i++) {
		take(&from->readings[i].count, &owed->readings[i].count);
		take(&from->readings[i].enabled_ns, &owed->readings[i].enabled_ns);
		take(&from->readings[i].running_ns, &owed->readings[i].running_ns);
		take(&from->readings[i].slices_with_gap, &owed->readings[i].slices_with_gap);
	}
}

void usage_doubt(struct usage *usage, const struct usage *stray, enum reason reason,
		 size_t event_count)
{
	const bool has_run = usage_shows_a_run(stray, event_count);

	usage->on_cpu_margin_ns = add_saturating(
		usage->on_cpu_margin_ns, add_saturating(stray->on_cpu_ns, stray->on_cpu_margin_ns));
	for (size_t i = 0; i < event_count; i++) {
		const struct reading *part = &stray->readings[i];
		struct reading *reading = &usage->readings[i];
		const bool is_whole =
			!reading_has_gap(part) && !(part->reasons & REASON_COVERAGE_UNKNOWN);

		if (!has_run && !part->count && !part->margin)
			continue;
		if (part->reasons & REASON_NOT_RECORDED)
			reading->reasons |= REASON_NOT_RECORDED;
		else if (stray->slices || !has_run)
			reading->reasons |= reason;
		else
			reading->reasons |= part->reasons & REASONS_OF_LOST_SLICES;
		reading->margin = add_saturating(
			reading->margin,
			is_whole ? add_saturating(part->count, part->margin) : MARGIN_UNKNOWN);
	}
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
	if (usage->slices || usage->on_cpu_ns)
		return true;
	for (size_t i = 0; usage->on_cpu_margin_ns && i < event_count; i++) {
		if (usage->readings[i].reasons & REASONS_OF_LOST_SLICES)
			return true;
	}
	return false;
}

bool usage_shows_anything(const struct usage *usage, size_t event_count)
{
	return usage_shows_a_run(usage, event_count) || !usage_is_empty(usage, event_count);
}

bool usage_lacks_event(const struct usage *usage, size_t event_count)
{
	for (size_t i = 0; i < event_count; i++)
		if (usage->readings[i].reasons & REASON_NOT_RECORDED)
			return true;
	return false;
}

bool usage_is_blank(const struct usage *usage, size_t event_count)
{
	if (usage->on_cpu_margin_ns || !usage_is_empty(usage, event_count))
		return false;
	for (size_t i = 0; i < event_count; i++)
		if (usage->readings[i].reasons || usage->readings[i].margin)
			return false;
	return true;
}
