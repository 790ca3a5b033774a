// SPDX-License-Identifier: MIT
#include "model/metrics/expression.h"

#include <stdlib.h>

#include "base/memory.h"

unsigned int operation_arity(enum operation operation)
{
	if (operation < OP_NEGATE || operation >= OP_FIRST_FACT)
		return 0;
	if (operation == OP_NEGATE)
		return 1;
	return operation == OP_IF ? 3 : 2;
}

uint32_t expression_add(struct expression *expression, struct node node)
{
	expression->nodes = xreserve(expression->nodes, &expression->capacity,
				     expression->count + 1, sizeof(node));
	expression->nodes[expression->count] = node;
	return (uint32_t)expression->count++;
}

void expression_free(struct expression *expression)
{
	for (size_t i = 0; i < expression->count; i++)
		free(expression->nodes[i].name);
	free(expression->nodes);
	*expression = (struct expression){ 0 };
}
