// SPDX-License-Identifier: MIT
#include "model/metrics/ratio.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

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

void ratios_find_partners(const struct event_set *events, int *partners)
{
	size_t count;
	struct ratio *ratios = ratios_find(events, &count);

	for (size_t event = 0; event < events->count; event++)
		partners[event] = RATIO_NO_EVENT;
	for (const struct ratio *ratio = ratios; ratio < ratios + count; ratio++)
		if (ratio->denominator != RATIO_NO_EVENT &&
		    events->infos[ratio->numerator].group ==
			    events->infos[ratio->denominator].group)
			partners[ratio->numerator] = ratio->denominator;
	free(ratios);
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
		return divide(top->estimate, top->raw.enabled_ns, top->status != STATUS_EXACT,
			      value);

	bottom = &row->measurements[ratio->denominator];
	if (!bottom->has_value)
		return RATIO_LEFT_OUT;
	if (events->infos[ratio->numerator].group == events->infos[ratio->denominator].group)
		is_estimate =
			top->status == STATUS_APPROXIMATE || bottom->status == STATUS_APPROXIMATE;
	else
		is_estimate = top->status != STATUS_EXACT || bottom->status != STATUS_EXACT;
	return divide(top->estimate, bottom->estimate, is_estimate, value);
}

static bool is_exact(const struct row *row, int event)
{
	return event == RATIO_NO_EVENT || row->measurements[event].status == STATUS_EXACT;
}

bool ratio_is_exact(const struct ratio *ratio, const struct row *row)
{
	if (ratio->kind == RATIO_CPUS_USED)
		return !row->judged_margin_ns;
	return is_exact(row, ratio->numerator) && is_exact(row, ratio->denominator);
}

static double known(uint64_t margin)
{
	return margin == MARGIN_UNKNOWN ? NAN : (double)margin;
}

/* The quotient is farthest off with the largest numerator over the smallest denominator. */
static double quotient_margin(double top, double top_margin, double bottom, double bottom_margin)
{
	return bottom_margin < bottom ?
		       (top + top_margin) / (bottom - bottom_margin) - top / bottom :
		       NAN;
}

/* What chance does to both counts of a group cancels. The rest of their margins need not. */
static double margin_within_group(const struct ratio *ratio, const struct row *row)
{
	const struct judged_spreads *spreads = &row->gaps->events[ratio->numerator].judged;
	const double bottom_spread = row->gaps->events[ratio->denominator].judged.alone;
	const struct measurement *top = &row->measurements[ratio->numerator];
	const struct measurement *bottom = &row->measurements[ratio->denominator];
	const double dividend = (double)top->estimate, divisor = (double)bottom->estimate;

	if (!spreads->is_paired)
		return NAN;
	return sqrt(fmax(products_at(&spreads->with_partner, dividend / divisor), 0)) / divisor +
	       quotient_margin(dividend, known(top->margin) - spreads->alone, divisor,
			       known(bottom->margin) - bottom_spread);
}

double ratio_margin(const struct ratio *ratio, const struct row *row, uint64_t counted_ns)
{
	const struct measurement *top, *bottom;
	double margin;

	if (ratio->kind == RATIO_CPUS_USED)
		return quotient_margin((double)row->on_cpu_ns, known(row->judged_margin_ns),
				       (double)counted_ns, 0);
	top = &row->measurements[ratio->numerator];
	if (ratio->kind == RATIO_GHZ)
		return quotient_margin((double)top->estimate, known(top->margin),
				       (double)top->raw.enabled_ns, known(row->judged_margin_ns));
	bottom = &row->measurements[ratio->denominator];
	margin = quotient_margin((double)top->estimate, known(top->margin),
				 (double)bottom->estimate, known(bottom->margin));
	return row->gaps ? fmin(margin, margin_within_group(ratio, row)) : margin;
}
