/* SPDX-License-Identifier: MIT */
/* From a metric's definition to one expression over events alone. */
#ifndef BPFSTAT_EVENTS_METRICS_EXPANSION_H
#define BPFSTAT_EVENTS_METRICS_EXPANSION_H

#include "events/metrics/scope.h"

/*
 * Puts in the metrics that it names, and the facts about the machine. A branch that those rule out
 * is dropped unseen. What is left names its events as -e does. Free it whatever the result.
 */
int metric_expand(struct expression *expanded, const struct known_metric *metric,
		  const struct metric_scope *scope, struct error *error);

#endif
