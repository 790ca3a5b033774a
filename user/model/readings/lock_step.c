// SPDX-License-Identifier: MIT
#include "model/readings/lock_step.h"

#include <math.h>

#include "model/event_info.h"

/* In squared standard deviations: what one event must show by itself. */
#define EVIDENCE_ALONE 25
/* One burst can fool one group, so it takes this many to speak for all. */
#define WITNESSES 3
/* With fewer blocks, stalls have had no chance to break lock-step, so less evidence will do. */
#define FEW_BLOCKS 3
#define WEIGHT_IN_FEW_BLOCKS 1.7

static double evidence_of(const struct samples *samples, size_t event)
{
	const struct fit *fit = samples_fit(samples, event, samples_best_basis(samples, event));

	return fit_step_evidence(fit) * (fit->blocks < FEW_BLOCKS ? WEIGHT_IN_FEW_BLOCKS : 1);
}

/* The 99.9th percentile, within 2%. */
static double chi_squared(double freedom)
{
	return freedom + 4.3 * sqrt(freedom) + 5.7;
}

static struct lock_step weigh_together(const double *evidence, size_t count)
{
	const double groups = (double)count;
	const double witnesses = fmin(groups, WITNESSES), enough = chi_squared(groups) / witnesses;
	double shares = 0;

	for (size_t group = 0; group < count; group++)
		shares += fmin(evidence[group] / enough, 1);
	/* Chance alone gives 1 for each group, give or take the root of twice their number. */
	return (struct lock_step){
		.has_all = shares >= witnesses,
		.dispersion = fmax((shares * enough - sqrt(2 * groups)) / groups, 1),
	};
}

/* Each group comes back at its own point of a round. Its members have the same running time. */
struct lock_step lock_step_find(const struct samples *samples, double clustering)
{
	double by_group[COUNTER_LIMIT] = { 0 }, running_ns = 0;
	struct lock_step found = { .dispersion = 1 };
	struct event_mask events = { 0 };
	size_t groups = 0;

	for (size_t event = 0; event < samples->event_count; event++) {
		const struct stretch *time = &samples_fit(samples, event, BASIS_TIME)->all;
		double evidence;

		if (time->gap <= 0 || !samples_suffice(samples, event))
			continue;
		evidence = evidence_of(samples, event) / clustering;
		if (evidence > EVIDENCE_ALONE)
			event_mask_add(&events, event);
		/* Only the sessions of a replay together can have more. */
		groups += !groups || (time->base != running_ns && groups < COUNTER_LIMIT);
		running_ns = time->base;
		by_group[groups - 1] = fmax(by_group[groups - 1], evidence);
	}
	if (groups)
		found = weigh_together(by_group, groups);
	found.events = events;
	return found;
}
