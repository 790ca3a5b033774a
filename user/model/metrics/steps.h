/* SPDX-License-Identifier: MIT */
/* What follows from the form of a ratio, whatever the counts are. See struct ratio. */
#ifndef BPFSTAT_MODEL_METRICS_STEPS_H
#define BPFSTAT_MODEL_METRICS_STEPS_H

#include "model/metrics/ratio.h"

bool steps_are_scale_free(const struct ratio *ratio, const struct event_set *events);
bool steps_mix_core_types(const struct ratio *ratio, const struct event_set *events);

#endif
