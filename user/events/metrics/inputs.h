/* SPDX-License-Identifier: MIT */
/* The events that metrics need, and the groups in which those count. */
#ifndef BPFSTAT_EVENTS_METRICS_INPUTS_H
#define BPFSTAT_EVENTS_METRICS_INPUTS_H

#include "events/event_list.h"
#include "events/metrics/request.h"

/* Sets the list's metrics. It adds the events that it lacks, and others may change places. */
int metrics_bring_inputs(struct event_list *list, const struct metric_request *request,
			 event_appender *append, void *context, struct error *error);

/*
 * The same for a list of recorded events, to which nothing can be added. The request's names can
 * be those of `recorded` metrics. `tables` may be NULL.
 */
int metrics_find_inputs(struct event_list *list, const struct metric_request *request,
			const struct metric_set *recorded, struct event_tables *tables,
			struct error *error);

/* False if it names more events than a run can count. */
bool metric_inputs_fit(const struct expression *expanded);

#endif
