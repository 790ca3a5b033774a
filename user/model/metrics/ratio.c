// SPDX-License-Identifier: MIT
#include "model/metrics/ratio.h"

#include <math.h>
#include <stdio.h>

#include "base/macros.h"
#include "base/memory.h"

static const struct recipe {
	const char *key;
	enum event_role numerator;
	enum event_role denominator;
} recipes[] = {
	[RATIO_CPUS_USED] = { "cpus_used", ROLE_OTHER, ROLE_OTHER },
	[RATIO_GHZ] = { "ghz", ROLE_CYCLES, ROLE_OTHER },
	[RATIO_IPC] = { "ipc", ROLE_INSTRUCTIONS, ROLE_CYCLES },
	[RATIO_BRANCH_MISS_RATE] = { "branch_miss_rate", ROLE_BRANCH_MISSES, ROLE_BRANCHES },
	[RATIO_CACHE_MISS_RATE] = { "cache_miss_rate", ROLE_CACHE_MISSES, ROLE_CACHE_REFERENCES },
	[RATIO_L1D_MISS_RATE] = { "l1d_miss_rate", ROLE_L1D_LOAD_MISSES, ROLE_L1D_LOADS },
	[RATIO_LLC_MISS_RATE] = { "llc_miss_rate", ROLE_LLC_LOAD_MISSES, ROLE_LLC_LOADS },
};

/* An event with that role which covers the same code as `event`; one of its group if possible. */
static int find_partner(const struct event_set *events, const struct event_info *event,
			enum event_role role)
{
	int partner = RATIO_NO_EVENT;

	for (int i = 0; i < (int)events->count; i++) {
		if (events->infos[i].role != role || events->infos[i].filter != event->filter)
			continue;
		if (events->infos[i].group == event->group)
			return i;
		if (partner == RATIO_NO_EVENT)
			partner = i;
	}
	return partner;
}

/* Whether `ratio`, whose kind and numerator are set, can be formed; sets its denominator. */
static bool complete_ratio(struct ratio *ratio, const struct event_set *events)
{
	const struct event_info *event = &events->infos[ratio->numerator];

	if (event->role != recipes[ratio->kind].numerator)
		return false;
	/* Filtered cycles cover an unknown part of the time, so they give no clock rate. */
	if (ratio->kind == RATIO_GHZ)
		return !event_is_filtered(event);
	ratio->denominator = find_partner(events, event, recipes[ratio->kind].denominator);
	return ratio->denominator != RATIO_NO_EVENT;
}

static void name_ratio(struct ratio *ratio, unsigned int ordinal)
{
	if (ordinal == 1)
		snprintf(ratio->key, sizeof(ratio->key), "%s", recipes[ratio->kind].key);
	else
		snprintf(ratio->key, sizeof(ratio->key), "%s#%u", recipes[ratio->kind].key,
			 ordinal);
}

struct ratio *ratios_find(const struct event_set *events, size_t *count)
{
	/* An event is the numerator of one ratio at most. */
	struct ratio *ratios = xcalloc(events->count + 1, sizeof(*ratios));

	ratios[0] = (struct ratio){ RATIO_CPUS_USED, "", RATIO_NO_EVENT, RATIO_NO_EVENT };
	name_ratio(&ratios[0], 1);
	*count = 1;
	for (enum ratio_kind kind = RATIO_GHZ; kind < ARRAY_SIZE(recipes); kind++) {
		unsigned int ordinal = 0;

		for (int i = 0; i < (int)events->count; i++) {
			struct ratio ratio = { kind, "", i, RATIO_NO_EVENT };

			if (!complete_ratio(&ratio, events))
				continue;
			name_ratio(&ratio, ++ordinal);
			ratios[(*count)++] = ratio;
		}
	}
	return ratios;
}

static enum ratio_state divide(uint64_t numerator, uint64_t denominator, bool is_estimate,
			       double *value)
{
	if (!denominator)
		return RATIO_UNDEFINED;
	*value = (double)numerator / (double)denominator;
	return is_estimate ? RATIO_ESTIMATE : RATIO_MEASURED;
}

static enum ratio_state compute_cpus_used(const struct row *row, uint64_t counted_ns, double *value)
{
	/* A thread whose only slice was lost did run, for a time that nobody knows. */
	if (row->judged_margin_ns && !row->on_cpu_ns)
		return RATIO_UNDEFINED;
	return divide(row->on_cpu_ns, counted_ns, row->judged_margin_ns, value);
}

enum ratio_state ratio_compute(const struct ratio *ratio, const struct row *row,
			       const struct event_set *events, uint64_t counted_ns, double *value)
{
	const struct measurement *top, *bottom;
	bool is_estimate;

	if (ratio->kind == RATIO_CPUS_USED)
		return compute_cpus_used(row, counted_ns, value);

	top = &row->measurements[ratio->numerator];
	if (!top->has_value)
		return RATIO_LEFT_OUT;
	/* Enabled time, not time on a CPU: it leaves out cores of a type that lacks the event. */
	if (ratio->kind == RATIO_GHZ)
		return divide(measurement_estimate(top), top->raw.enabled_ns,
			      top->status != STATUS_EXACT, value);

	bottom = &row->measurements[ratio->denominator];
	if (!bottom->has_value)
		return RATIO_LEFT_OUT;
	if (events->infos[ratio->numerator].group == events->infos[ratio->denominator].group)
		is_estimate =
			top->status == STATUS_APPROXIMATE || bottom->status == STATUS_APPROXIMATE;
	else
		is_estimate = top->status != STATUS_EXACT || bottom->status != STATUS_EXACT;
	return divide(measurement_estimate(top), measurement_estimate(bottom), is_estimate, value);
}

/* The quotient is farthest off with the largest numerator over the smallest denominator. */
static double quotient_margin(uint64_t top, uint64_t top_margin, uint64_t bottom,
			      uint64_t bottom_margin)
{
	if (top_margin == MARGIN_UNKNOWN || bottom_margin >= bottom)
		return NAN;
	return ((double)top + (double)top_margin) / (double)(bottom - bottom_margin) -
	       (double)top / (double)bottom;
}

double ratio_margin(const struct ratio *ratio, const struct row *row, uint64_t counted_ns)
{
	const struct measurement *top, *bottom;

	if (ratio->kind == RATIO_CPUS_USED)
		return quotient_margin(row->on_cpu_ns, row->judged_margin_ns, counted_ns, 0);
	top = &row->measurements[ratio->numerator];
	if (ratio->kind == RATIO_GHZ)
		return quotient_margin(top->raw.count, top->margin, top->raw.enabled_ns,
				       row->judged_margin_ns);
	bottom = &row->measurements[ratio->denominator];
	return quotient_margin(top->raw.count, top->margin, bottom->raw.count, bottom->margin);
}
