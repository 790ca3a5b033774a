/* SPDX-License-Identifier: MIT */
/* The metrics that a run was asked for, in its description. */
#ifndef BPFSTAT_STORE_FORMAT_METRICS_H
#define BPFSTAT_STORE_FORMAT_METRICS_H

#include "model/metrics/metric.h"
#include "store/format/wire.h"

void metric_set_put(struct wire_out *out, const struct metric_set *set);
/* Adds to the set, whatever the result. One with an operation of a later release is left out. */
void metric_set_get(struct wire_in *in, struct metric_set *set);

#endif
