/* SPDX-License-Identifier: MIT */
/* The metrics that a run was asked for. */
#ifndef BPFSTAT_MODEL_METRICS_METRIC_H
#define BPFSTAT_MODEL_METRICS_METRIC_H

#include "model/metrics/definition.h"
#include "model/metrics/expression.h"

#define METRIC_LIMIT 512
#define METRIC_NAME_LIMIT 127

/*
 * Its expression is bound: it has no facts about the machine and no names of other metrics left,
 * and calls each event by its canonical name. It owns its texts, of which it keeps the name, the
 * groups and the unit. Its scale is above 0.
 */
struct metric {
	struct metric_definition definition;
	struct expression expression;
};

/* A zeroed struct is empty. */
struct metric_set {
	struct metric *items;
	size_t count;
	size_t capacity;
};

/* Copies what it keeps of the definition, and takes over the expression. */
void metric_set_add(struct metric_set *set, const struct metric_definition *definition,
		    struct expression *expression);
/* NULL if there is none, or no set. */
const struct metric *metric_set_find(const struct metric_set *set, const char *name);
void metric_set_free(struct metric_set *set);

#endif
