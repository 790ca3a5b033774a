// SPDX-License-Identifier: MIT
#include "model/metrics/steps.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

/* Zero is the same however the counts are scaled. */
#define ANY_DEGREE INFINITY

static double common_degree(double left, double right)
{
	if (left == ANY_DEGREE || right == ANY_DEGREE)
		return left == ANY_DEGREE ? right : left;
	return left == right ? left : NAN;
}

/* If all counts are multiplied by k, the node is by k to this power. NAN if there is no such. */
static double degree_of(const struct node *node, const double *degrees)
{
	const double left = degrees[node->operands[0]], right = degrees[node->operands[1]];

	switch (node->operation) {
	case OP_NUMBER:
		return node->number ? 0 : ANY_DEGREE;
	case OP_NAME:
		return 1;
	case OP_NEGATE:
		return left;
	case OP_ADD:
	case OP_SUBTRACT:
	case OP_MIN:
	case OP_MAX:
		return common_degree(left, right);
	case OP_MULTIPLY:
		return left + right;
	case OP_DIVIDE:
	case OP_DIVIDE_OR_ZERO:
		return left - right;
	case OP_LESS:
	case OP_GREATER:
		return isnan(common_degree(left, right)) ? NAN : 0;
	case OP_IF:
		return isnan(left) ? NAN : common_degree(right, degrees[node->operands[2]]);
	default:
		return NAN;
	}
}

bool steps_are_scale_free(const struct ratio_step *steps, size_t count,
			  const struct event_set *events)
{
	double *degrees = xcalloc(count, sizeof(*degrees));
	const struct event_info *previous = NULL;
	bool is_free = true;

	for (size_t i = 0; i < count; i++) {
		const int event = steps[i].event;

		degrees[i] = degree_of(&steps[i].node, degrees);
		if (event == RATIO_NO_EVENT)
			continue;
		is_free &= !previous || events->infos[event].group == previous->group;
		previous = &events->infos[event];
	}
	is_free &= degrees[count - 1] == 0;
	free(degrees);
	return is_free;
}

/* A bit for each core type that counts it. 0 unless that is for the machine to decide. */
static unsigned int reach_of(const struct event_info *event)
{
	unsigned int all = 1;

	if (!event->core_types || event_names_its_core_type(event))
		return 0;
	if (event->filter >= FILTER_FIRST_CORE_TYPE)
		return event->filter / FILTER_FIRST_CORE_TYPE;
	for (const char *at = event->core_types; (at = strchr(at, ',')); at++)
		all = all << 1 | 1;
	return all;
}

bool steps_mix_core_types(const struct ratio_step *steps, size_t count,
			  const struct event_set *events)
{
	unsigned int *reaches = xcalloc(count, sizeof(*reaches));
	bool mixes = false;

	for (size_t i = 0; i < count; i++) {
		const struct node *node = &steps[i].node;
		const unsigned int left = reaches[node->operands[0]];
		const unsigned int right = reaches[node->operands[1]];

		if (steps[i].event != RATIO_NO_EVENT)
			reaches[i] = reach_of(&events->infos[steps[i].event]);
		for (unsigned int k = 0; k < operation_arity(node->operation); k++)
			reaches[i] |= reaches[node->operands[k]];
		mixes |= node_divides(node) && left && right && left != right;
	}
	free(reaches);
	return mixes;
}
