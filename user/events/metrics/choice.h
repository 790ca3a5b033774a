/* SPDX-License-Identifier: MIT */
/* The metrics that a request comes to. */
#ifndef BPFSTAT_EVENTS_METRICS_CHOICE_H
#define BPFSTAT_EVENTS_METRICS_CHOICE_H

#include "events/metrics/scope.h"

/* Adds them to the set, expanded: their events are still named as -e does. */
int metrics_choose(struct metric_set *set, const struct metric_scope *scope, struct error *error);

/* Puts the metric's name in front of the cause. Returns -1. */
int metric_blame(const struct metric_definition *definition, struct error *error);
/* Refuses a metric that could not be told from one of the list's events. */
int metrics_check_names(const struct event_list *list, struct error *error);

#endif
