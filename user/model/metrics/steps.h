/* SPDX-License-Identifier: MIT */
/* A ratio's nodes, with their events; and what follows from them whatever the counts are. */
#ifndef BPFSTAT_MODEL_METRICS_STEPS_H
#define BPFSTAT_MODEL_METRICS_STEPS_H

#include "model/event_info.h"
#include "model/metrics/expression.h"

#define RATIO_NO_EVENT (-1)

struct ratio_step {
	struct node node;    /* without its name */
	int event;           /* that it reads, or RATIO_NO_EVENT */
	double unit;         /* so much of what it reads makes 1 */
	bool is_of_partners; /* it divides an event by its partner */
};

/* See struct ratio for both. */
bool steps_are_scale_free(const struct ratio_step *steps, size_t count,
			  const struct event_set *events);
bool steps_mix_core_types(const struct ratio_step *steps, size_t count,
			  const struct event_set *events);

#endif
