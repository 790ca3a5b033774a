/* SPDX-License-Identifier: MIT */
/* An expression in the syntax of perf's metrics, as a list of nodes. */
#ifndef BPFSTAT_MODEL_METRICS_EXPRESSION_H
#define BPFSTAT_MODEL_METRICS_EXPRESSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define EXPRESSION_TEXT_LIMIT 65536
/* Of brackets within brackets, and of operations on the results of others. */
#define EXPRESSION_DEPTH_LIMIT 1024
#define EXPRESSION_NODE_LIMIT 65536
#define OPERAND_LIMIT 3

/* Recordings hold these numbers. */
enum operation {
	OP_NUMBER,
	OP_NAME,    /* of an event; or, until it is bound, of another metric */
	OP_ENABLED, /* an event's enabled time */
	OP_ON_CPU,
	OP_COUNTED,
	OP_DURATION,
	OP_NEGATE,
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_DIVIDE_OR_ZERO,
	OP_REMAINDER,
	OP_MIN,
	OP_MAX,
	OP_LESS,
	OP_GREATER,
	OP_AND,
	OP_OR,
	OP_XOR,
	OP_IF, /* the condition, then what it gives if true, and if false */

	/* Facts about the machine, which become numbers when the expression is bound. */
	OP_LITERAL,
	OP_HAS_EVENT,
	OP_SOURCE_COUNT,
	OP_IS_CPU,
};

#define OP_FIRST_FACT OP_LITERAL

struct node {
	enum operation operation;
	uint32_t operands[OPERAND_LIMIT]; /* earlier nodes */
	double number;
	char *name; /* without its backslashes; NULL if the operation takes none */
};

/* The last node is the result. A zeroed struct is empty. */
struct expression {
	struct node *nodes;
	size_t count;
	size_t capacity;
};

unsigned int operation_arity(enum operation operation);

static inline bool node_reads_event(const struct node *node)
{
	return node->operation == OP_NAME || node->operation == OP_ENABLED;
}

static inline bool node_divides(const struct node *node)
{
	return node->operation == OP_DIVIDE || node->operation == OP_DIVIDE_OR_ZERO;
}

/* Free the expression whatever the result. The error has no subject: "expected ... at '...'". */
int expression_parse(struct expression *expression, const char *text, struct error *error);
/* Takes over the node's name. Returns its index. */
uint32_t expression_add(struct expression *expression, struct node node);
void expression_free(struct expression *expression);

#endif
