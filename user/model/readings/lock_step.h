/* SPDX-License-Identifier: MIT */
/* Tells a load that repeats with the rotation, whose turns are no sample of its gaps. */
#ifndef BPFSTAT_MODEL_READINGS_LOCK_STEP_H
#define BPFSTAT_MODEL_READINGS_LOCK_STEP_H

#include "model/event_mask.h"
#include "model/readings/samples.h"

struct lock_step {
	struct event_mask events; /* that are clearly in step */
	bool has_all;             /* together they show it */
	double dispersion; /* at least 1: how much the signs of it widen the others' variance */
};

static inline bool lock_step_has(const struct lock_step *step, size_t event)
{
	return step->has_all || event_mask_has(&step->events, event);
}

/* Of finished samples. `clustering` is 1, or for pooled ones as in rows/clustering.h. */
struct lock_step lock_step_find(const struct samples *samples, double clustering);

#endif
