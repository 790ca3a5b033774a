// SPDX-License-Identifier: MIT
#include "events/metrics/expansion.h"

#include <math.h>
#include <stdlib.h>

#include "base/hashmap.h"
#include "base/memory.h"
#include "events/metrics/spelling.h"
#include "model/metrics/bounded.h"

/* Through all the metrics that one refers to. */
#define DEPTH_LIMIT (2 * EXPRESSION_DEPTH_LIMIT)
/* The operations that are under way add their nodes unchecked. */
#define NODE_LIMIT (EXPRESSION_NODE_LIMIT - 2 * DEPTH_LIMIT)
#define REFERENCE_LIMIT 1024
#define UNFINISHED UINT32_MAX

struct expander {
	struct expression *out;
	const struct metric_scope *scope;
	struct hashmap roots; /* for each definition that was met, its node; or UNFINISHED */
	unsigned int depth;
	struct error *error;
};

/* One definition that is being put in. */
struct frame {
	struct expander *expander;
	const struct known_metric *metric;
	const struct expression *parsed;
};

static int expand_metric(struct expander *expander, const struct known_metric *metric,
			 uint32_t *root);

static uint32_t add_number(struct expression *out, double number)
{
	return expression_add(out, (struct node){ .operation = OP_NUMBER, .number = number });
}

static bool is_number(const struct expression *expression, uint32_t index)
{
	return expression->nodes[index].operation == OP_NUMBER;
}

/* Worked out at once if it can be, so that a condition on facts chooses its branch. */
static uint32_t add_operation(struct expression *out, struct node node)
{
	const struct node alone = { .operation = node.operation, .operands = { 0, 1, 2 } };
	struct bounded operands[OPERAND_LIMIT] = { 0 };

	for (unsigned int i = 0; i < operation_arity(node.operation); i++) {
		if (!is_number(out, node.operands[i]))
			return expression_add(out, node);
		operands[i] = bounded_exact(out->nodes[node.operands[i]].number);
	}
	return add_number(out, bounded_of_operation(&alone, operands).value);
}

/* A slash would divide, so an expression has pmu@terms@. */
static char *with_slashes(const char *name)
{
	char *text = xstrdup(name);

	for (char *at = text; (at = strchr(at, '@'));)
		*at = '/';
	return text;
}

/* A metric of one core type means that type's events, where it has them. NULL if it is no event. */
static char *find_event(const struct frame *frame, const char *text, struct error *error)
{
	const struct metric_scope *scope = frame->expander->scope;
	const char *pmu = frame->metric->definition->pmu;

	if (pmu && !strchr(text, '/')) {
		const int length = (int)strcspn(text, ":");
		char *on_pmu = xasprintf("%s/%.*s/%s", pmu, length, text,
					 text + length + (text[length] == ':'));

		if (!scope->check_event(scope->context, on_pmu, error))
			return on_pmu;
		free(on_pmu);
	}
	return scope->check_event(scope->context, text, error) ? NULL : xstrdup(text);
}

/* 1 if that origin has one of that name, for the frame's core type. */
static int find_metric(const struct frame *frame, enum metric_origin origin, const char *name,
		       bool heeds_case, struct known_metric *found)
{
	const struct expander *expander = frame->expander;
	const char *pmu = frame->metric->definition->pmu;
	struct known_metric metric;
	int result, count = 0;

	for (size_t i = 0;
	     (result = scope_metric_at(expander->scope, origin, i, &metric, expander->error)) > 0;
	     i++) {
		const char *own = metric.definition->pmu;

		if (!metric_is_called(metric.definition, name) ||
		    (heeds_case && !strstr(name, metric.definition->name)) ||
		    (pmu && own && strcmp(pmu, own) != 0))
			continue;
		if (count++ && !pmu) {
			error_usage(expander->error, "several metrics are called '%.100s'", name);
			return error_hint(expander->error,
					  "name its core type, as in cpu_core@%.100s@", name);
		}
		if (count == 1)
			*found = metric;
	}
	return result < 0 ? -1 : count > 0;
}

/* An event goes before a metric that differs in letter case, and before what takes long to read. */
static int expand_name(const struct frame *frame, const struct node *node, const char *text,
		       uint32_t *root)
{
	const enum metric_origin home = frame->metric->origin;
	const enum metric_origin last = home == METRIC_OWN ? METRIC_ORIGIN_COUNT - 1 : home;
	const bool may_be_metric = node->operation == OP_NAME;
	struct expander *expander = frame->expander;
	struct known_metric metric;
	struct error unknown;
	int found = may_be_metric ? find_metric(frame, home, text, true, &metric) : 0;
	char *event = found ? NULL : find_event(frame, text, &unknown);

	if (event) {
		*root = expression_add(expander->out, (struct node){ .operation = node->operation,
								     .name = event });
		return 0;
	}
	for (enum metric_origin origin = home; !found && may_be_metric && origin <= last; origin++)
		found = find_metric(frame, origin, text, false, &metric);
	if (!found)
		*expander->error = unknown;
	return found > 0 ? expand_metric(expander, &metric, root) : -1;
}

static int expand_leaf(const struct frame *frame, const struct node *node, uint32_t *root)
{
	struct expander *expander = frame->expander;
	char *text = with_slashes(node->name), *event = NULL;
	struct error ignored;
	double value = 1; /* a thread's event has one source */
	int result = 0;

	if (node_reads_event(node)) {
		result = expand_name(frame, node, text, root);
	} else if (node->operation == OP_HAS_EVENT) {
		event = find_event(frame, text, &ignored);
		value = event != NULL;
	} else if (node->operation != OP_SOURCE_COUNT) {
		result = scope_fact(expander->scope, node, &value, expander->error);
	}
	if (!node_reads_event(node))
		*root = add_number(expander->out, value);
	free(event);
	free(text);
	return result;
}

static int expand_node(const struct frame *frame, uint32_t index, uint32_t *root);

static int expand_operation(const struct frame *frame, struct node node, uint32_t *root)
{
	struct expression *out = frame->expander->out;

	for (unsigned int i = 0; i < operation_arity(node.operation); i++) {
		if (expand_node(frame, node.operands[i], &node.operands[i]))
			return -1;
		if (node.operation == OP_IF && is_number(out, node.operands[0]) &&
		    !isnan(out->nodes[node.operands[0]].number))
			return expand_node(
				frame, node.operands[out->nodes[node.operands[0]].number ? 1 : 2],
				root);
	}
	*root = operation_arity(node.operation) ? add_operation(out, node) :
						  expression_add(out, node);
	return 0;
}

static int expand_node(const struct frame *frame, uint32_t index, uint32_t *root)
{
	struct expander *expander = frame->expander;
	const struct node *node = &frame->parsed->nodes[index];
	int result;

	if (expander->depth == DEPTH_LIMIT || expander->out->count >= NODE_LIMIT ||
	    expander->roots.count > REFERENCE_LIMIT) {
		error_usage(expander->error, "it is too large, with the metrics that it names");
		return error_hint(expander->error,
				  "the limits are %d metrics, %d deep, and %d operations",
				  REFERENCE_LIMIT, DEPTH_LIMIT, NODE_LIMIT);
	}
	expander->depth++;
	result = node->name ? expand_leaf(frame, node, root) : expand_operation(frame, *node, root);
	expander->depth--;
	return result;
}

/* A copy of the nodes that `root` needs, in their order. Returns the last. */
static uint32_t copy_needed(struct expression *out, const struct expression *from, uint32_t root)
{
	bool *is_needed = xcalloc(root + 1, sizeof(*is_needed));
	uint32_t *copies = xcalloc(root + 1, sizeof(*copies));

	is_needed[root] = true;
	for (uint32_t i = root + 1; i-- > 0;)
		for (unsigned int k = 0;
		     is_needed[i] && k < operation_arity(from->nodes[i].operation); k++)
			is_needed[from->nodes[i].operands[k]] = true;
	for (uint32_t i = 0; i <= root; i++) {
		struct node node = from->nodes[i];

		if (!is_needed[i])
			continue;
		for (unsigned int k = 0; k < operation_arity(node.operation); k++)
			node.operands[k] = copies[node.operands[k]];
		node.name = node.name ? xstrdup(node.name) : NULL;
		copies[i] = expression_add(out, node);
	}
	free(copies);
	free(is_needed);
	return (uint32_t)out->count - 1;
}

static int parse(struct expression *parsed, const struct known_metric *metric,
		 const struct metric_scope *scope, struct error *error)
{
	const char *text = metric->definition->expression;
	char *escaped = NULL;
	int result;

	if (metric->origin == METRIC_OWN && strlen(text) <= EXPRESSION_TEXT_LIMIT)
		text = escaped = spell_for_perf(scope, text);
	result = expression_parse(parsed, text, error);
	if (result && !error->hint[0])
		error_hint(
			error,
			"the syntax is perf's: events, numbers, + - * / %% < > & | ^, min(A, B), max(A, B), d_ratio(A, B), A if C else B");
	free(escaped);
	return result;
}

static int expand_metric(struct expander *expander, const struct known_metric *metric,
			 uint32_t *root)
{
	const uintptr_t key = (uintptr_t)metric->definition;
	uint32_t *known = hashmap_get(&expander->roots, &key, sizeof(key));
	struct expression parsed = { 0 };
	const struct frame frame = { expander, metric, &parsed };
	int result = 0;

	if (known && *known == UNFINISHED) {
		error_usage(expander->error, "'%.100s' is defined by itself",
			    metric->definition->name);
		return error_hint(expander->error,
				  "if an event is meant, give the metric another name");
	}
	if (!known) {
		known = xcalloc(1, sizeof(*known));
		*known = UNFINISHED;
		hashmap_put(&expander->roots, &key, sizeof(key), known);
		if (metric->bound)
			*root = copy_needed(expander->out, metric->bound, metric->bound->count - 1);
		else if (parse(&parsed, metric, expander->scope, expander->error) ||
			 expand_node(&frame, parsed.count - 1, root))
			result = -1;
		expression_free(&parsed);
		if (!result)
			*known = *root;
	}
	*root = *known;
	return result;
}

int metric_expand(struct expression *expanded, const struct known_metric *metric,
		  const struct metric_scope *scope, struct error *error)
{
	struct expression all = { 0 };
	struct expander expander = { .out = &all, .scope = scope, .error = error };
	uint32_t root = 0;
	const int result = expand_metric(&expander, metric, &root);

	*expanded = (struct expression){ 0 };
	if (!result)
		copy_needed(expanded, &all, root);
	hashmap_clear(&expander.roots, free);
	expression_free(&all);
	return result;
}
