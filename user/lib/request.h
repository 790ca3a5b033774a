/* SPDX-License-Identifier: MIT */
/* What the caller's options ask of the collector and of the model. */
#ifndef BPFSTAT_LIB_REQUEST_H
#define BPFSTAT_LIB_REQUEST_H

#include "collect/collector.h"
#include "lib/bpfstat.h"
#include "model/rows/view.h"

/* It points into itself, so it must stay where it is. Start from zero. */
struct request {
	struct collector_options collector;
	struct view view;
	uint64_t interval_ns;
	pid_t *pids;
	char *cgroup;
};

/* Checks and copies the options, which may be NULL. What it allocates goes with the pool. */
int request_take(struct request *request, struct event_list *events,
		 const struct bpfstat_options *options, struct error *error);

/* DIMENSION_COUNT unless it is one label. */
enum dimension_id dimension_of_label(unsigned int label);

#endif
