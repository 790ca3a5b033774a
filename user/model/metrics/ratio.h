/* SPDX-License-Identifier: MIT */
/* A ratio is a metric over the events of one report. This finds those that the events allow. */
#ifndef BPFSTAT_MODEL_METRICS_RATIO_H
#define BPFSTAT_MODEL_METRICS_RATIO_H

#include <stdbool.h>
#include <stddef.h>

#include "model/metrics/builtin.h"
#include "model/metrics/metric.h"
#include "model/metrics/steps.h"

#define RATIO_KEY_SIZE (METRIC_NAME_LIMIT + 1)

struct ratio {
	enum ratio_kind kind;
	char key[RATIO_KEY_SIZE]; /* "ipc", "branch_miss_rate"; a repeated key ends in #2 */
	const struct metric_definition *definition;
	/* Indexes of events, or RATIO_NO_EVENT. A named ratio has its first input, or else 0. */
	int numerator;
	int denominator;
	struct ratio_step *steps;
	size_t step_count;
	/* Its events are one group, and scaling them all alike does not change it. */
	bool is_scale_free;
	/* It divides what some core types count by what others do, and nobody chose that. */
	bool mixes_core_types;
};

/*
 * RATIO_CPUS_USED first, then a built-in one for each event that has a partner, then those of the
 * set's metrics for which it has the events. They point into the set.
 */
struct ratio *ratios_find(const struct event_set *events, size_t *count);
/* NULL if there is none. Letter case matters only where it tells two apart. */
const struct ratio *ratios_find_key(const struct ratio *ratios, size_t count, const char *key);
void ratios_free(struct ratio *ratios, size_t count);

/*
 * For each event, what a built-in ratio divides it by, if that is in its group; else
 * RATIO_NO_EVENT. Named ones have no say, or a replay could not give them as a live run does.
 */
void ratios_find_partners(const struct event_set *events, int *partners);

#endif
