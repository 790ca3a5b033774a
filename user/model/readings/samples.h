/* SPDX-License-Identifier: MIT */
/* The fits of all events of one usage. They exist only while events take turns. */
#ifndef BPFSTAT_MODEL_READINGS_SAMPLES_H
#define BPFSTAT_MODEL_READINGS_SAMPLES_H

#include <stddef.h>
#include <stdint.h>

#include "model/readings/fit.h"

enum basis {
	BASIS_TIME,
	BASIS_REFERENCE,
};

/* One allocation, for free(). */
struct samples {
	uint64_t block; /* the number of the one that is open */
	uint32_t event_count;
	uint32_t basis_count;
	struct fit fits[];
};

struct samples *samples_new(size_t event_count, size_t basis_count);

static inline size_t samples_fit_count(const struct samples *samples)
{
	return (size_t)samples->event_count * samples->basis_count;
}

static inline size_t samples_index(const struct samples *samples, size_t event, enum basis basis)
{
	return event * samples->basis_count + basis;
}

static inline const struct fit *samples_fit(const struct samples *samples, size_t event,
					    enum basis basis)
{
	return &samples->fits[samples_index(samples, event, basis)];
}

/* These two make `*sum` if it is NULL. Adds what the same thread did next, if that is not NULL. */
void samples_extend(struct samples **sum, const struct samples *later);
/* Adds one event of finished samples, as more pieces of one imagined thread. */
void samples_pool(struct samples **sum, const struct samples *finished, size_t event);

/* A copy that is ready to be judged, for the caller to free. */
struct samples *samples_finished(const struct samples *samples);

/* Whether an event had enough turns for a margin. */
bool samples_suffice(const struct samples *samples, size_t event);
/* For such an event: the reference, if that clearly predicts its count better than time does. */
enum basis samples_best_basis(const struct samples *samples, size_t event);

#endif
