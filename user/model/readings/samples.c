// SPDX-License-Identifier: MIT
#include "model/readings/samples.h"

#include <string.h>

#include "base/memory.h"

#define LEAST_TURNS 8
/* A reference that comes in bursts has most of its count in a few of them. */
#define LEAST_TURNS_OF_REFERENCE 3
/* Of the time that has pieces. A reference misses some if it fails, or a core type lacks it. */
#define LEAST_REFERENCE_COVERAGE 0.999
/* Chance alone makes a useless reference look a little better than time, every other run. */
#define REFERENCE_ADVANTAGE 2

struct samples *samples_new(size_t event_count, size_t basis_count)
{
	struct samples *samples =
		xcalloc(1, sizeof(*samples) + event_count * basis_count * sizeof(struct fit));

	samples->event_count = (uint32_t)event_count;
	samples->basis_count = (uint32_t)basis_count;
	return samples;
}

static struct samples *samples_copy(const struct samples *samples)
{
	return memcpy(samples_new(samples->event_count, samples->basis_count), samples,
		      sizeof(*samples) + samples_fit_count(samples) * sizeof(struct fit));
}

void samples_extend(struct samples **sum, const struct samples *later)
{
	if (!later)
		return;
	if (!*sum) {
		*sum = samples_copy(later);
		return;
	}
	for (size_t i = 0; i < samples_fit_count(later); i++) {
		if ((*sum)->block != later->block)
			fit_end_block(&(*sum)->fits[i]);
		fit_extend(&(*sum)->fits[i], &later->fits[i]);
	}
	(*sum)->block = later->block;
}

void samples_pool(struct samples **sum, const struct samples *finished, size_t event)
{
	if (!*sum)
		*sum = samples_new(finished->event_count, finished->basis_count);
	for (enum basis basis = 0; basis < finished->basis_count; basis++)
		fit_add(&(*sum)->fits[samples_index(*sum, event, basis)],
			samples_fit(finished, event, basis));
}

struct samples *samples_finished(const struct samples *samples)
{
	struct samples *copy = samples_copy(samples);

	for (size_t i = 0; i < samples_fit_count(copy); i++)
		fit_finish(&copy->fits[i]);
	return copy;
}

bool samples_suffice(const struct samples *samples, size_t event)
{
	return fit_turns(samples_fit(samples, event, BASIS_TIME)) >= LEAST_TURNS;
}

enum basis samples_best_basis(const struct samples *samples, size_t event)
{
	const struct fit *by_time = samples_fit(samples, event, BASIS_TIME), *by_reference;

	if (samples->basis_count <= BASIS_REFERENCE)
		return BASIS_TIME;
	by_reference = samples_fit(samples, event, BASIS_REFERENCE);
	if (by_reference->enabled_ns < by_time->enabled_ns * LEAST_REFERENCE_COVERAGE ||
	    fit_turns(by_reference) < LEAST_TURNS_OF_REFERENCE)
		return BASIS_TIME;
	return fit_scatter(by_reference) * REFERENCE_ADVANTAGE < fit_scatter(by_time) ?
		       BASIS_REFERENCE :
		       BASIS_TIME;
}
