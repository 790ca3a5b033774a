// SPDX-License-Identifier: MIT
#include "model/rows/clustering.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "model/readings/lock_step.h"

static void pool_all(struct clustering *clustering, const struct samples *finished)
{
	for (size_t event = 0; event < finished->event_count; event++)
		samples_pool(&clustering->threads, finished, event);
}

static struct row *cpus_of(struct clustering *clustering, size_t event_count)
{
	if (!clustering->cpus)
		clustering->cpus = row_new(ROW_TOTAL, event_count);
	return clustering->cpus;
}

void clustering_add_thread(struct clustering *clustering, const struct usage *usage)
{
	struct samples *finished;

	if (!usage->samples)
		return;
	finished = samples_finished(usage->samples);
	pool_all(clustering, finished);
	free(finished);
}

void clustering_add_cpu(struct clustering *clustering, const struct usage *usage)
{
	const struct samples *samples = usage->samples;

	if (samples)
		row_add_usage(cpus_of(clustering, samples->event_count), usage,
			      samples->event_count);
}

void clustering_add(struct clustering *sum, const struct clustering *other)
{
	const struct samples *threads = other->threads;

	if (!threads || !other->cpus)
		return;
	pool_all(sum, threads);
	row_add_row(cpus_of(sum, threads->event_count), other->cpus, threads->event_count);
}

static double factor_of(const struct clustering *clustering, size_t event)
{
	const struct samples *threads = clustering->threads;
	const double together = clustering->cpus->gaps->events[event].judged.alone;
	double apart, factor;

	if (clustering->cpus->measurements[event].margin == MARGIN_UNKNOWN)
		return NAN;
	if (!samples_suffice(threads, event))
		return 1;
	apart = fit_spread(samples_fit(threads, event, samples_best_basis(threads, event)));
	if (apart <= 0 || together <= apart)
		return 1;
	factor = together * together / (apart * apart);
	/* The threads allow for their own signs of lock-step. */
	return fmax(factor / lock_step_find(threads, factor).dispersion, 1);
}

void clustering_judge(struct clustering *clustering, const struct event_set *events)
{
	if (!clustering->threads || !clustering->cpus)
		return;
	row_judge(clustering->cpus, events, NULL);
	free(clustering->factors);
	clustering->factors = xcalloc(events->count, sizeof(*clustering->factors));
	for (size_t event = 0; event < events->count; event++)
		clustering->factors[event] = factor_of(clustering, event);
}

void clustering_free(struct clustering *clustering)
{
	row_free(clustering->cpus);
	free(clustering->threads);
	free(clustering->factors);
}
