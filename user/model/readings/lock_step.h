/* SPDX-License-Identifier: MIT */
/* Tells a load that repeats with the rotation, whose turns are no sample of its gaps. */
#ifndef BPFSTAT_MODEL_READINGS_LOCK_STEP_H
#define BPFSTAT_MODEL_READINGS_LOCK_STEP_H

#include "model/readings/samples.h"

struct lock_step {
	uint64_t events;   /* a bit for each that is clearly in step */
	double dispersion; /* at least 1: how much the signs of it widen the others' variance */
};

/* Of finished samples. `clustering` is 1, or for pooled ones as in rows/clustering.h. */
struct lock_step lock_step_find(const struct samples *samples, double clustering);

#endif
