// SPDX-License-Identifier: MIT
#include "commands/options/metrics.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/letters.h"
#include "base/memory.h"
#include "model/metrics/builtin.h"
#include "model/metrics/metric.h"

#define FIELD(name) offsetof(struct metric_options, name)
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
#define DEEPEST_TOPDOWN_LEVEL 6

static int refuse_too_many(const struct option_use *use, struct error *error)
{
	error_usage(error, "%s takes %d metrics at most", use->name, METRIC_LIMIT);
	return error_hint(error, "count the rest in another run");
}

/* Not a number, nor a word of the syntax. */
static bool reads_as_name(const char *name)
{
	struct expression expression;
	struct error ignored;
	const bool does = !expression_parse(&expression, name, &ignored) &&
			  expression.nodes[0].operation == OP_NAME;

	expression_free(&expression);
	return does;
}

static int check_name(const struct option_use *use, const struct metric_options *options,
		      const char *name, struct error *error)
{
	bool is_taken = !strcasecmp(name, builtin_metrics[RATIO_CPUS_USED].definition.name);

	for (size_t i = 0; i < options->own_count; i++)
		is_taken |= !strcasecmp(options->own[i].name, name);
	if (options->own_count == METRIC_LIMIT)
		return refuse_too_many(use, error);
	if (is_taken)
		error_usage(error, "%s: there is a metric '%s' already", use->name, name);
	else if (!strchr(name, '-') && !reads_as_name(name))
		error_usage(error, "%s: '%s' means something else in an expression", use->name,
			    name);
	else
		return 0;
	return error_hint(error, "give this one another name");
}

static int take_definition(const struct option_use *use, void *field, struct error *error)
{
	struct metric_options *options = field;
	const char *start = use->value + strspn(use->value, WHITE_SPACE);
	const size_t length = strspn(start, NAME_BYTES);
	const char *sign = start + length + strspn(start + length, WHITE_SPACE);
	char *name;

	if (!length || *sign != '=' || length > METRIC_NAME_LIMIT) {
		option_refuse(use, error, "NAME=EXPRESSION");
		return error_hint(
			error,
			"a name is up to %d letters, digits and _.-, as in 'cpi=cycles/instructions'; -M takes a metric that has a name already",
			METRIC_NAME_LIMIT);
	}
	name = memory_check(strndup(start, length));
	if (check_name(use, options, name, error)) {
		free(name);
		return -1;
	}
	options->own = xreallocarray(options->own, options->own_count + 1, sizeof(*options->own));
	options->own[options->own_count++] =
		(struct metric_definition){ .name = name, .expression = sign + 1 };
	return 0;
}

static int take_names(const struct option_use *use, void *field, struct error *error)
{
	struct metric_options *options = field;
	const char *at = use->value + strspn(use->value, "," WHITE_SPACE);

	if (!*at || strchr(at, '=')) {
		option_refuse(use, error, "names of metrics, or of groups of them");
		return error_hint(error, "to write one of your own, use --metric NAME=EXPRESSION");
	}
	for (size_t length; *at; at += length + strspn(at + length, "," WHITE_SPACE)) {
		if (options->names.count == METRIC_LIMIT)
			return refuse_too_many(use, error);
		length = strcspn(at, "," WHITE_SPACE);
		text_list_add(&options->names, at, length);
	}
	return 0;
}

static int take_level(const struct option_use *use, void *field, struct error *error)
{
	struct metric_options *options = field;

	options->topdown = true;
	return take_number(use, &options->topdown_level, error);
}

const struct option_spec metric_option_specs[] = {
	{
		.name = "metric",
		.value_name = "NAME=EXPRESSION",
		.help = "a metric of your own, such as 'cpi=cycles/instructions'; it brings its events, and may repeat",
		.take = take_definition,
	},
	{
		.name = "metrics",
		.letter = 'M',
		.value_name = "LIST",
		.help = "these metrics or groups, from 'bpfstat list metric', in place of the default events",
		.take = take_names,
		.list = LIST_OF_WORDS,
	},
	{
		.name = "topdown",
		.help = "what became of the pipeline's slots: retiring, bad speculation, front end, back end",
		.take = take_flag,
		.offset = FIELD(topdown),
	},
	{
		.name = "td-level",
		.value_name = "N",
		.help = "the same, down to this level",
		.take = take_level,
		.max = DEEPEST_TOPDOWN_LEVEL,
	},
	{
		.name = "metric-only",
		.help = "show the metrics without their events",
		.take = take_flag,
		.offset = FIELD(metric_only),
	},
	{ 0 },
};

struct metric_request metric_options_request(const struct metric_options *options)
{
	return (struct metric_request){
		.own = options->own,
		.own_count = options->own_count,
		.names = (const char *const *)options->names.texts,
		.name_count = options->names.count,
		.topdown_level = options->topdown_level ? (unsigned int)options->topdown_level :
							  options->topdown,
	};
}

void metric_options_free(struct metric_options *options)
{
	for (size_t i = 0; i < options->own_count; i++)
		free((char *)options->own[i].name);
	free(options->own);
	text_list_free(&options->names);
}
