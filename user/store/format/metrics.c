// SPDX-License-Identifier: MIT
#include "store/format/metrics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(OP_DURATION == 5 && OP_IF == 20, "recordings hold these numbers");

static void put_node(struct wire_out *out, const struct node *node)
{
	wire_put(out, node->operation);
	for (unsigned int i = 0; i < operation_arity(node->operation); i++)
		wire_put(out, node->operands[i]);
	if (node_reads_event(node))
		wire_put_text(out, node->name);
	if (node->operation != OP_NUMBER)
		return;
	wire_put(out, !isnan(node->number));
	if (!isnan(node->number))
		wire_put_real(out, node->number);
}

void metric_set_put(struct wire_out *out, const struct metric_set *set)
{
	wire_put(out, set->count);
	for (size_t i = 0; i < set->count; i++) {
		const struct metric *metric = &set->items[i];
		const size_t part = wire_begin_part(out);

		wire_put_text(out, metric->definition.name);
		wire_put_text(out, metric->definition.groups);
		wire_put_text(out, metric->definition.unit);
		wire_put_real(out, metric->definition.scale);
		wire_put(out, metric->expression.count);
		for (size_t node = 0; node < metric->expression.count; node++)
			put_node(out, &metric->expression.nodes[node]);
		wire_end_part(out, part);
	}
}

/* False for an unknown operation. */
static bool get_node(struct wire_in *in, struct expression *expression)
{
	const uint64_t operation = wire_get(in);
	struct node node = { .operation = (enum operation)operation };

	if (operation >= OP_FIRST_FACT)
		return false;
	for (unsigned int i = 0; i < operation_arity(node.operation); i++)
		node.operands[i] = (uint32_t)wire_get_below(in, expression->count);
	if (node_reads_event(&node)) {
		node.name = wire_get_text(in);
		wire_require(in, node.name);
	}
	if (node.operation == OP_NUMBER)
		node.number = wire_get(in) ? wire_get_real(in) : NAN;
	expression_add(expression, node);
	return true;
}

static void get_metric(struct wire_in part, struct metric_set *set)
{
	char *name = wire_get_text(&part);
	char *groups = wire_get_text(&part);
	char *unit = wire_get_text(&part);
	const double scale = wire_get_real(&part);
	const size_t count = wire_get_below(&part, EXPRESSION_NODE_LIMIT + 1);
	struct expression expression = { 0 };
	bool is_known = true;

	wire_require(&part, name && strlen(name) <= METRIC_NAME_LIMIT && scale > 0 && count);
	while (is_known && expression.count < count && !*part.is_bad)
		is_known = get_node(&part, &expression);
	/* Its events were grouped when it was recorded. */
	if (is_known && !*part.is_bad)
		metric_set_add(set,
			       &(struct metric_definition){ .name = name,
							    .groups = groups,
							    .unit = unit,
							    .scale = scale,
							    .is_ungrouped = true },
			       &expression);
	expression_free(&expression);
	free(unit);
	free(groups);
	free(name);
}

void metric_set_get(struct wire_in *in, struct metric_set *set)
{
	for (size_t left = wire_get_below(in, METRIC_LIMIT + 1); left && !*in->is_bad; left--)
		get_metric(wire_get_part(in), set);
}
