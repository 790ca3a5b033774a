// SPDX-License-Identifier: MIT
#include "events/metrics/scope.h"

#include <strings.h>

#include "events/tables/tables.h"
#include "model/metrics/builtin.h"

int scope_metric_at(const struct metric_scope *scope, enum metric_origin origin, size_t index,
		    struct known_metric *metric, struct error *error)
{
	const struct metric_definition *definitions = NULL;
	size_t count = 0;

	*metric = (struct known_metric){ .origin = origin };
	if (origin == METRIC_FROM_TABLE && scope->tables &&
	    event_tables_metrics(scope->tables, &definitions, &count, error))
		return -1;
	if (index < count) {
		metric->definition = &definitions[index];
	} else if (origin == METRIC_OWN && index < scope->request->own_count) {
		metric->definition = &scope->request->own[index];
	} else if (origin == METRIC_BUILTIN && index < BUILTIN_METRIC_COUNT) {
		metric->definition = &builtin_metrics[index].definition;
	} else if (origin == METRIC_RECORDED && scope->recorded && index < scope->recorded->count) {
		metric->definition = &scope->recorded->items[index].definition;
		metric->bound = &scope->recorded->items[index].expression;
	}
	return metric->definition != NULL;
}

/* Whether `whole` is "PMU/bare/". `pmu` is NULL for any. */
static bool is_qualified(const char *whole, const char *pmu, const char *bare)
{
	const size_t prefix = strcspn(whole, "/"), length = strlen(bare);

	if (!whole[prefix] ||
	    (pmu && (strlen(pmu) != prefix || strncasecmp(whole, pmu, prefix) != 0)))
		return false;
	return !strncasecmp(whole + prefix + 1, bare, length) &&
	       !strcmp(whole + prefix + 1 + length, "/");
}

bool metric_is_called(const struct metric_definition *definition, const char *name)
{
	if (definition->pmu && is_qualified(name, definition->pmu, definition->name))
		return true;
	return !strcasecmp(name, definition->name) || is_qualified(definition->name, NULL, name);
}

static int refuse_literal(const char *name, struct error *error)
{
	error_usage(error, "'%.100s' has no value on this machine", name);
	return error_hint(error,
			  "write the number itself; perf's literals include #smt_on and #num_cpus");
}

int scope_fact(const struct metric_scope *scope, const struct node *node, double *value,
	       struct error *error)
{
	if (scope->recorded) {
		error_usage(error,
			    "'%.100s' is about the machine, which a recording does not describe",
			    node->name);
		return error_hint(error,
				  "write its value instead, or ask for the metric when recording");
	}
	if (node->operation == OP_IS_CPU)
		*value = event_tables_match_cpuid(scope->tables, node->name);
	else if (!event_tables_literal(scope->tables, node->name, value))
		return refuse_literal(node->name, error);
	return 0;
}
