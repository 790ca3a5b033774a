// SPDX-License-Identifier: MIT
/*
 * Not getopt_long(), which takes abbreviations: with those, any new option could break a script.
 * It also cannot give one option several arguments.
 */
#include "commands/options/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "commands/commands.h"
#include "commands/policy.h"

#define NAME_SIZE 64

struct parser {
	const struct command_syntax *syntax;
	char **next; /* the arguments not yet looked at */
	struct error *error;
};

static bool is_option(const char *argument)
{
	return argument[0] == '-' && argument[1];
}

/* `name` is "-x" or "--name". */
static bool is_called(const struct option_spec *spec, const char *name)
{
	return name[1] == '-' ? !strcmp(name + 2, spec->name) : name[1] == spec->letter;
}

static const struct option_spec *find(const struct command_syntax *syntax, const char *name,
				      void **field)
{
	for (size_t i = 0; i < syntax->group_count; i++) {
		const struct option_group *group = &syntax->groups[i];

		for (const struct option_spec *spec = group->options; spec->name; spec++) {
			if (is_called(spec, name)) {
				*field = (char *)group->settings + spec->offset;
				return spec;
			}
		}
	}
	return NULL;
}

static void offer_names(const struct command_syntax *syntax, struct suggestion *suggestion)
{
	for (size_t i = 0; i < syntax->group_count; i++)
		for (const struct option_spec *spec = syntax->groups[i].options; spec->name; spec++)
			suggestion_offer(suggestion, spec->name);
	suggestion_offer(suggestion, "help");
	suggestion_offer(suggestion, "version");
}

static int hint_at_help(const struct parser *parser)
{
	return error_hint(parser->error, "see '%s --help'", parser->syntax->name);
}

static int refuse_unknown(const struct parser *parser, const char *name)
{
	struct suggestion suggestion = { .typed = name + strspn(name, "-") };

	offer_names(parser->syntax, &suggestion);
	error_usage(parser->error, "unknown option '%s'", name);
	if (suggestion.best[0])
		error_hint(parser->error, "did you mean --%s?", suggestion.best);
	else
		hint_at_help(parser);
	if (parser->syntax->explain_unknown)
		parser->syntax->explain_unknown(name, parser->error);
	return -1;
}

static void answer_if_question(const struct command_syntax *syntax, const char *name)
{
	/* Scripts search perf's help for what it can do. As an unknown option, this gets there. */
	if (policy_is_wrapper())
		return;
	if (!strcmp(name, "--help") || !strcmp(name, "-h"))
		options_print_help(syntax);
	else if (!strcmp(name, "--version"))
		puts("bpfstat " BPFSTAT_VERSION);
	else
		return;
	exit(command_finish(EXIT_SUCCESS));
}

static bool continues_list(enum option_list list, const char *part, const char *next)
{
	if (!next || !*next || is_option(next))
		return false;
	if (list == LIST_DATE_AND_TIME)
		return !strchr(part, ':') && next[strspn(next, "0123456789")] == ':';
	if (list == LIST_OF_NUMBERS)
		return !next[strspn(next, "0123456789,- \t\r\n")];
	return *next == ',' || (*part && part[strlen(part) - 1] == ',');
}

/* `part` and the arguments that continue it, with spaces between; for the caller to free. */
static char *join_list(struct parser *parser, enum option_list list, const char *part)
{
	char *text = NULL;
	size_t size;
	FILE *out = memory_check(open_memstream(&text, &size));

	fputs(part, out);
	while (continues_list(list, part, *parser->next)) {
		part = *parser->next++;
		fprintf(out, " %s", part);
	}
	fclose(out);
	return memory_check(text);
}

/* The value is in `use` if it was attached to the option, and else the next argument. */
static int take_value(struct parser *parser, struct option_use use, void *field)
{
	char *joined = NULL;
	int result;

	if (!use.value && !*parser->next) {
		error_usage(parser->error, "%s needs a value: %s %s", use.name, use.name,
			    use.spec->value_name);
		return hint_at_help(parser);
	}
	if (!use.value)
		use.value = *parser->next++;
	if (use.spec->list != LIST_NONE)
		use.value = joined = join_list(parser, use.spec->list, use.value);
	result = use.spec->take(&use, field, parser->error);
	free(joined);
	return result && !parser->error->hint[0] ? hint_at_help(parser) : result;
}

static int take_long(struct parser *parser, const char *argument)
{
	const char *end = strchrnul(argument, '=');
	char name[NAME_SIZE];
	struct option_use use = { .name = name, .value = *end ? end + 1 : NULL };
	void *field;

	snprintf(name, sizeof(name), "%.*s", (int)(end - argument), argument);
	answer_if_question(parser->syntax, name);
	use.spec = find(parser->syntax, name, &field);
	if (!use.spec)
		return refuse_unknown(parser, name);
	if (!use.value && use.spec->implied && *parser->next &&
	    !strcmp(*parser->next, use.spec->value_name))
		log_warning("'%s' is taken as the COMMAND; as a value it would be %s=%s",
			    *parser->next, name, *parser->next);
	if (!use.value)
		use.value = use.spec->implied;
	if (use.spec->value_name)
		return take_value(parser, use, field);
	if (!use.value)
		return use.spec->take(&use, field, parser->error);
	error_usage(parser->error, "%s takes no value", name);
	return hint_at_help(parser);
}

/* "-av", "-I100" */
static int take_letters(struct parser *parser, const char *argument)
{
	for (const char *letter = argument + 1; *letter; letter++) {
		const char name[] = { '-', *letter, '\0' };
		struct option_use use = { .name = name };
		void *field;

		answer_if_question(parser->syntax, name);
		use.spec = find(parser->syntax, name, &field);
		if (!use.spec)
			return refuse_unknown(parser, name);
		if (use.spec->value_name) {
			use.value = letter[1] ? letter + 1 : NULL;
			return take_value(parser, use, field);
		}
		if (use.spec->take(&use, field, parser->error))
			return -1;
	}
	return 0;
}

char **options_parse(const struct command_syntax *syntax, int argc, char **argv,
		     struct error *error)
{
	char **operands = argv + (argc > 0);
	struct parser parser = { .syntax = syntax, .next = operands, .error = error };
	bool options_ended = false;
	int count = 0;

	while (*parser.next) {
		char *argument = *parser.next++;

		if (options_ended || !is_option(argument)) {
			if (count == syntax->max_operands && !syntax->operands_end_options) {
				error_usage(error, "unexpected argument '%s'", argument);
				hint_at_help(&parser);
				return NULL;
			}
			operands[count++] = argument;
			options_ended |= syntax->operands_end_options;
		} else if (!strcmp(argument, "--")) {
			options_ended = true;
		} else if (argument[1] == '-' ? take_long(&parser, argument) :
						take_letters(&parser, argument)) {
			return NULL;
		}
	}
	operands[count] = NULL;
	return operands;
}
