/* SPDX-License-Identifier: MIT */
/* The metrics that a report has unasked, wherever its events allow them. */
#ifndef BPFSTAT_MODEL_METRICS_BUILTIN_H
#define BPFSTAT_MODEL_METRICS_BUILTIN_H

#include "model/event_info.h"
#include "model/metrics/definition.h"

enum ratio_kind {
	RATIO_CPUS_USED,
	RATIO_GHZ,
	RATIO_IPC,
	RATIO_BRANCH_MISS_RATE,
	RATIO_CACHE_MISS_RATE,
	RATIO_L1D_MISS_RATE,
	RATIO_LLC_MISS_RATE,
	RATIO_NAMED, /* one that was asked for */
};

#define BUILTIN_METRIC_COUNT RATIO_NAMED

struct builtin_metric {
	struct metric_definition definition;
	const char *title; /* of its column */
	/* Any events with these roles stand in for the first that it names, and for the other. */
	enum event_role numerator;
	enum event_role denominator;
};

extern const struct builtin_metric builtin_metrics[BUILTIN_METRIC_COUNT];

#endif
