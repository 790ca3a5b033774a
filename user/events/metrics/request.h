/* SPDX-License-Identifier: MIT */
/* Which metrics a run is asked for. */
#ifndef BPFSTAT_EVENTS_METRICS_REQUEST_H
#define BPFSTAT_EVENTS_METRICS_REQUEST_H

#include <stdbool.h>
#include <stddef.h>

#include "model/metrics/definition.h"

struct metric_request {
	const struct metric_definition *own; /* the user's */
	size_t own_count;
	const char *const *names; /* of metrics, or of groups of them */
	size_t name_count;
	unsigned int topdown_level; /* 0 for none */
	bool wants_recorded;        /* in a replay, also all that the run had */
	bool wants_whole_groups;    /* else a group goes without those that cannot be counted */
};

/* As in perf, the events of such metrics take the place of the default ones. */
static inline bool metric_request_has_names(const struct metric_request *request)
{
	return request->name_count || request->topdown_level;
}

static inline bool metric_request_is_empty(const struct metric_request *request)
{
	return !request->own_count && !metric_request_has_names(request);
}

#endif
