// SPDX-License-Identifier: MIT
/*
 *   choice  = binary ["if" binary "else" choice]
 *   binary  = operand {SIGN operand}
 *   operand = NUMBER | NAME | LITERAL | "-" operand | "(" choice ")" | FUNCTION "(" ... ")"
 *
 * Each step leaves its result as the expression's last node.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/macros.h"
#include "base/memory.h"
#include "model/metrics/expression.h"
#include "model/metrics/tokens.h"

static const struct infix {
	const char *sign;
	enum operation operation;
	int precedence;
} infixes[] = {
	{ "|", OP_OR, 1 },        { "^", OP_XOR, 2 },      { "&", OP_AND, 3 },
	{ "<", OP_LESS, 4 },      { ">", OP_GREATER, 4 },  { "+", OP_ADD, 5 },
	{ "-", OP_SUBTRACT, 5 },  { "*", OP_MULTIPLY, 6 }, { "/", OP_DIVIDE, 6 },
	{ "%", OP_REMAINDER, 6 },
};

static const struct keyword {
	const char *word;
	enum operation operation;
	bool takes_name;
} keywords[] = {
	{ "min", OP_MIN, false },
	{ "max", OP_MAX, false },
	{ "d_ratio", OP_DIVIDE_OR_ZERO, false },
	{ "has_event", OP_HAS_EVENT, true },
	{ "source_count", OP_SOURCE_COUNT, true },
	{ "strcmp_cpuid_str", OP_IS_CPU, true },
	{ "duration_time", OP_DURATION, false },
	/* These are not perf's. */
	{ "enabled_ns", OP_ENABLED, true },
	{ "on_cpu_ns", OP_ON_CPU, false },
	{ "counted_ns", OP_COUNTED, false },
};

struct parser {
	struct expression *expression;
	struct token token;
	unsigned int depth;
	unsigned int *heights; /* for each node, the longest way down to a leaf */
	size_t capacity;
	struct error *error;
};

static int parse_choice(struct parser *parser);
static int parse_operand(struct parser *parser);

static void advance(struct parser *parser)
{
	parser->token = token_at(token_end(&parser->token));
}

static bool accept(struct parser *parser, const char *text)
{
	if (!token_is(&parser->token, text))
		return false;
	advance(parser);
	return true;
}

static int refuse(const struct parser *parser, const char *expected)
{
	if (parser->token.kind == TOKEN_END)
		return error_usage(parser->error, "expected %s at the end", expected);
	return error_usage(parser->error, "expected %s at '%.40s'", expected, parser->token.start);
}

static int expect(struct parser *parser, const char *text)
{
	char quoted[sizeof("'else'")];

	if (accept(parser, text))
		return 0;
	snprintf(quoted, sizeof(quoted), "'%s'", text);
	return refuse(parser, quoted);
}

static int refuse_depth(const struct parser *parser)
{
	error_usage(parser->error, "it is nested more than %d deep", EXPRESSION_DEPTH_LIMIT);
	return error_hint(parser->error, "make parts of it metrics of their own, and name those");
}

static uint32_t last_node(const struct parser *parser)
{
	return (uint32_t)parser->expression->count - 1;
}

static int emit(struct parser *parser, struct node node)
{
	const uint32_t index = expression_add(parser->expression, node);
	unsigned int height = 0;

	parser->heights = xreserve(parser->heights, &parser->capacity, index + 1, sizeof(height));
	for (unsigned int i = 0; i < operation_arity(node.operation); i++)
		height = MAX(height, parser->heights[node.operands[i]] + 1);
	parser->heights[index] = height;
	return height > EXPRESSION_DEPTH_LIMIT ? refuse_depth(parser) : 0;
}

static int parse_nested(struct parser *parser, int (*parse)(struct parser *parser),
			uint32_t *result)
{
	if (++parser->depth > EXPRESSION_DEPTH_LIMIT)
		return refuse_depth(parser);
	if (parse(parser))
		return -1;
	parser->depth--;
	*result = last_node(parser);
	return 0;
}

static int parse_name(struct parser *parser, enum operation operation)
{
	const struct node node = { .operation = operation, .name = token_name(&parser->token) };

	advance(parser);
	return emit(parser, node);
}

static int parse_keyword(struct parser *parser, const struct keyword *keyword)
{
	const unsigned int arity = operation_arity(keyword->operation);
	struct node node = { .operation = keyword->operation };

	if (!arity && !keyword->takes_name)
		return emit(parser, node);
	if (expect(parser, "("))
		return -1;
	if (keyword->takes_name) {
		if (parser->token.kind != TOKEN_NAME)
			return refuse(parser, "a name");
		return parse_name(parser, keyword->operation) ? -1 : expect(parser, ")");
	}
	for (unsigned int i = 0; i < arity; i++)
		if (parse_nested(parser, parse_choice, &node.operands[i]) ||
		    expect(parser, i + 1 < arity ? "," : ")"))
			return -1;
	return emit(parser, node);
}

static int parse_number(struct parser *parser)
{
	const double number = token_number(&parser->token);

	if (isinf(number))
		return refuse(parser, "a smaller number");
	advance(parser);
	return emit(parser, (struct node){ .operation = OP_NUMBER, .number = number });
}

static int parse_operand(struct parser *parser)
{
	const struct token *token = &parser->token;
	struct node node = { .operation = OP_NEGATE };

	if (accept(parser, "-"))
		return parse_nested(parser, parse_operand, node.operands) ? -1 : emit(parser, node);
	if (accept(parser, "("))
		return parse_nested(parser, parse_choice, node.operands) ? -1 : expect(parser, ")");
	if (accept(parser, "NaN"))
		return emit(parser, (struct node){ .operation = OP_NUMBER, .number = NAN });
	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		if (accept(parser, keywords[i].word))
			return parse_keyword(parser, &keywords[i]);
	if (token->kind == TOKEN_NUMBER)
		return parse_number(parser);
	if (token->kind == TOKEN_LITERAL)
		return parse_name(parser, OP_LITERAL);
	if (token->kind != TOKEN_NAME || token_is(token, "if") || token_is(token, "else"))
		return refuse(parser, "an event, a number or '('");
	return parse_name(parser, OP_NAME);
}

static const struct infix *find_infix(const struct token *token)
{
	for (size_t i = 0; i < ARRAY_SIZE(infixes); i++)
		if (token_is(token, infixes[i].sign))
			return &infixes[i];
	return NULL;
}

/* As far as the signs bind more tightly than `outer`. */
static int parse_binary(struct parser *parser, int outer)
{
	const struct infix *infix;

	if (parse_operand(parser))
		return -1;
	while ((infix = find_infix(&parser->token)) && infix->precedence > outer) {
		struct node node = { infix->operation, { last_node(parser) }, 0, NULL };

		advance(parser);
		if (parse_binary(parser, infix->precedence))
			return -1;
		node.operands[1] = last_node(parser);
		if (emit(parser, node))
			return -1;
	}
	return 0;
}

static int parse_choice(struct parser *parser)
{
	struct node node = { .operation = OP_IF };

	if (parse_binary(parser, 0))
		return -1;
	if (!accept(parser, "if"))
		return 0;
	node.operands[1] = last_node(parser);
	if (parse_binary(parser, 0))
		return -1;
	node.operands[0] = last_node(parser);
	if (expect(parser, "else") || parse_nested(parser, parse_choice, &node.operands[2]))
		return -1;
	return emit(parser, node);
}

int expression_parse(struct expression *expression, const char *text, struct error *error)
{
	struct parser parser = { .expression = expression, .error = error };
	int result;

	*expression = (struct expression){ 0 };
	if (strlen(text) > EXPRESSION_TEXT_LIMIT) {
		error_usage(error, "it is longer than %d bytes", EXPRESSION_TEXT_LIMIT);
		return error_hint(error, "make parts of it metrics of their own, and name those");
	}
	parser.token = token_at(text);
	result = parse_choice(&parser);
	if (!result && parser.token.kind != TOKEN_END)
		result = refuse(&parser, "one of + - * / % < > & | ^ if");
	free(parser.heights);
	return result;
}
