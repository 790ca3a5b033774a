// SPDX-License-Identifier: MIT
#include "commands/options/labels.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/suggest.h"

#define FIELD(name) offsetof(struct label_options, name)
#define SEPARATORS ", \t\r\n"
#define BLANKS " \t"
#define PATTERN_LIMIT 4096
#define NAME_RULE_LIMIT 256

/* Which dimensions an option takes. */
typedef bool key_filter(enum dimension_id id, const struct option_spec *spec);

static enum view_kind view_of_key(enum dimension_id id)
{
	for (enum view_kind kind = 0; kind <= VIEW_CPU; kind++)
		if (view_dimensions(&(struct view){ .kind = kind })->ids[0] == id)
			return kind;
	return VIEW_GROUP;
}

static bool is_text_key(enum dimension_id id, UNUSED const struct option_spec *spec)
{
	return dimensions[id].is_text;
}

static bool is_row_key(enum dimension_id id, const struct option_spec *spec)
{
	return dimensions[id].is_text || view_of_key(id) <= spec->max;
}

/* Every row of a thread or a process has its comm. */
static bool is_shown_key(enum dimension_id id, UNUSED const struct option_spec *spec)
{
	return dimensions[id].is_text && id != DIMENSION_COMM;
}

static int refuse_key(const struct option_use *use, key_filter *accepts, const char *typed,
		      struct error *error)
{
	struct suggestion suggestion = { .typed = typed };
	char names[ERROR_TEXT_SIZE] = "";

	for (enum dimension_id id = 0; id < DIMENSION_COUNT; id++) {
		const size_t used = strlen(names);

		if (!accepts(id, use->spec))
			continue;
		snprintf(names + used, sizeof(names) - used, "%s%s",
			 !used                     ? "" :
			 id == DIMENSION_COUNT - 1 ? " or " :
						     ", ",
			 dimensions[id].name);
		suggestion_offer(&suggestion, dimensions[id].name);
	}
	option_refuse(&(struct option_use){ use->spec, use->name, typed }, error, "%s", names);
	return suggestion.best[0] ? error_hint(error, "did you mean %s?", suggestion.best) : -1;
}

/* The dimension that the word names, or -1. */
static int find_key(const struct option_use *use, key_filter *accepts, const char *word,
		    size_t length, struct error *error)
{
	char typed[SUGGESTION_SIZE];

	snprintf(typed, sizeof(typed), "%.*s", (int)length, word);
	for (enum dimension_id id = 0; id < DIMENSION_COUNT; id++)
		if (accepts(id, use->spec) && !strcasecmp(typed, dimensions[id].name))
			return (int)id;
	return refuse_key(use, accepts, typed, error);
}

static int add_keys(const struct option_use *use, key_filter *accepts, struct dimension_list *list,
		    struct error *error)
{
	const char *word = use->value + strspn(use->value, SEPARATORS);

	do {
		const size_t length = strcspn(word, SEPARATORS);
		const int id = find_key(use, accepts, word, length, error);

		if (id < 0)
			return -1;
		dimension_list_add(list, id);
		word += length + strspn(word + length, SEPARATORS);
	} while (*word);
	return 0;
}

int take_row_keys(const struct option_use *use, void *field, struct error *error)
{
	struct dimension_list list = { 0 };

	if (add_keys(use, is_row_key, &list, error))
		return -1;
	for (size_t i = 0; list.count > 1 && i < list.count; i++) {
		if (dimensions[list.ids[i]].is_text)
			continue;
		error_usage(error, "%s %s goes with no other key", use->name,
			    dimensions[list.ids[i]].name);
		return error_hint(error,
				  "to add labels to rows of threads or processes, use --show");
	}
	*(struct row_keys *)field =
		(struct row_keys){ list.count > 1 ? VIEW_GROUP : view_of_key(list.ids[0]), list };
	return 0;
}

static int take_shown(const struct option_use *use, void *field, struct error *error)
{
	return add_keys(use, is_shown_key, field, error);
}

/* LEFT=RIGHT or LEFT = RIGHT. Any other blank in the pattern counts. */
struct pair {
	const char *left;
	size_t left_length;
	const char *right;
};

static int split_pair(const struct option_use *use, size_t count, size_t limit, struct pair *pair,
		      struct error *error)
{
	const char *left = use->value + strspn(use->value, BLANKS);
	const char *sign = strchrnul(left, '=');

	*pair = (struct pair){ left, (size_t)(sign - left), *sign ? sign + 1 : sign };
	while (pair->left_length && strchr(BLANKS, left[pair->left_length - 1]))
		pair->left_length--;
	if (!*sign || !pair->left_length)
		return option_refuse(use, error, "%s", use->spec->value_name);
	if (pair->left_length > NAME_MAX || strlen(pair->right) > PATTERN_LIMIT)
		return option_refuse(use, error, "up to %d bytes before the = and %d after it",
				     NAME_MAX, PATTERN_LIMIT);
	if (count == limit)
		return error_usage(error, "%s can be given at most %zu times", use->name, limit);
	if (strchr(BLANKS, sign[-1]))
		pair->right += strspn(pair->right, BLANKS);
	return 0;
}

static int take_condition(const struct option_use *use, void *field, struct error *error)
{
	struct label_options *options = field;
	struct pair pair;
	int key;

	if (split_pair(use, options->condition_count, CONDITION_LIMIT, &pair, error))
		return -1;
	key = find_key(use, is_text_key, pair.left, pair.left_length, error);
	if (key < 0)
		return -1;
	/* As in "app==x". */
	if (*pair.right == '=')
		pair.right += strspn(pair.right, "=" BLANKS);
	options->conditions[options->condition_count++] = (struct condition){ key, pair.right };
	return 0;
}

static int take_name_rule(const struct option_use *use, void *field, struct error *error)
{
	struct label_options *options = field;
	struct pair pair;

	if (split_pair(use, options->name_rule_count++, NAME_RULE_LIMIT, &pair, error))
		return -1;
	if (!*pair.right)
		return option_refuse(use, error, "%s", use->spec->value_name);
	return name_rules_add(&options->name_rules, pair.left, pair.left_length, pair.right, error);
}

int take_fold(const struct option_use *use, void *field, struct error *error)
{
	static const char *const names[] = { "all", "last", NULL };
	const struct option_spec spec = { .choices = names };
	int choice;

	if (take_choice(&(struct option_use){ &spec, use->name, use->value }, &choice, error))
		return -1;
	*(enum fold *)field = choice ? FOLD_LAST : FOLD_ALL;
	return 0;
}

const struct option_spec view_label_options[] = {
	{
		.name = "show",
		.value_name = "KEYS",
		.help = "add to rows of threads and processes their cgroup, " LABEL_KEYS,
		.take = take_shown,
		.offset = FIELD(shown),
		.list = LIST_OF_WORDS,
	},
	{
		.name = "where",
		.value_name = "KEY=GLOB",
		.help = "only threads whose comm, cgroup or label matches; may repeat, and all must",
		.take = take_condition,
	},
	{
		.name = "fold",
		.value_name = "last",
		.implied = "all",
		.help = "with --by comm, each run of digits is one *; or only the last",
		.take = take_fold,
		.offset = FIELD(fold),
	},
	{ 0 },
};

const struct option_spec naming_options[] = {
	{
		.name = "name",
		.value_name = "NAME=REGEX",
		.help = "the app is NAME where the command line matches; may repeat, and the first match wins",
		.take = take_name_rule,
	},
	{
		.name = "no-commands",
		.help = "keep no command line; app still works",
		.take = take_flag,
		.offset = FIELD(no_commands),
	},
	{ 0 },
};

void label_options_apply(const struct label_options *options, struct view *view)
{
	view->shown = options->shown;
	view->conditions = options->conditions;
	view->condition_count = options->condition_count;
	view->fold = options->fold;
}

int label_options_check(const struct label_options *options, unsigned int needs,
			struct error *error)
{
	if (options->no_commands && needs & NEED_LABEL(LABEL_COMMAND)) {
		error_usage(error, "--no-commands excludes the key command");
		return error_hint(error, "the key app works without command lines being kept");
	}
	if (options->name_rules && !(needs & NEED_LABEL(LABEL_APP))) {
		error_usage(error, "--name names apps, and nothing here goes by app");
		return error_hint(error, "add app to --by or --show; for serve, to --levels");
	}
	return 0;
}

void label_options_free(struct label_options *options)
{
	name_rules_free(options->name_rules);
}
