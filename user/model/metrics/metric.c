// SPDX-License-Identifier: MIT
#include "model/metrics/metric.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static char *copy_if_any(const char *text)
{
	return text && *text ? xstrdup(text) : NULL;
}

void metric_set_add(struct metric_set *set, const struct metric_definition *definition,
		    struct expression *expression)
{
	set->items = xreserve(set->items, &set->capacity, set->count + 1, sizeof(*set->items));
	set->items[set->count++] = (struct metric){
		.definition = {
			.name = xstrdup(definition->name),
			.groups = copy_if_any(definition->groups),
			.unit = copy_if_any(definition->unit),
			.scale = definition->scale > 0 ? definition->scale : 1,
			.is_ungrouped = definition->is_ungrouped,
		},
		.expression = *expression,
	};
	*expression = (struct expression){ 0 };
}

const struct metric *metric_set_find(const struct metric_set *set, const char *name)
{
	for (size_t i = 0; set && i < set->count; i++)
		if (!strcmp(set->items[i].definition.name, name))
			return &set->items[i];
	return NULL;
}

void metric_set_free(struct metric_set *set)
{
	for (struct metric *metric = set->items; set->count; set->count--, metric++) {
		free((char *)metric->definition.name);
		free((char *)metric->definition.groups);
		free((char *)metric->definition.unit);
		expression_free(&metric->expression);
	}
	free(set->items);
	*set = (struct metric_set){ 0 };
}
