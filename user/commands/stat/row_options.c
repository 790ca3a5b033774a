// SPDX-License-Identifier: MIT
#include "commands/stat/row_options.h"

#include <strings.h>

#include "commands/options/conflict.h"
#include "commands/stat/settings.h"

#define FIELD(name) offsetof(struct stat_settings, name)
#define ROW_LIMIT 1000000000
#define SUBTREE_LIMIT 4096
#define NAME_LIMIT 1024

static int choose_view(const struct option_use *use, struct view_choice *choice,
		       const struct row_keys *keys, struct error *error)
{
	if (choice->keys.kind != keys->kind &&
	    option_refuse_rival(choice->option, use, "kind of row", error))
		return -1;
	*choice = (struct view_choice){ use->spec, *keys };
	return 0;
}

static int take_by(const struct option_use *use, void *field, struct error *error)
{
	struct row_keys keys;

	return take_row_keys(use, &keys, error) ? -1 : choose_view(use, field, &keys, error);
}

static int take_split(const struct option_use *use, void *field, struct error *error)
{
	return choose_view(use, field, &(struct row_keys){ .kind = use->spec->constant }, error);
}

static int take_cache_level(const struct option_use *use, void *field, struct error *error)
{
	static const char *const levels[CACHE_LEVEL_LIMIT + 1] = { "last", "L1", "L2", "L3", "L4" };
	struct stat_settings *settings = field;

	for (int level = 0; level <= CACHE_LEVEL_LIMIT; level++) {
		if (strcasecmp(use->value, levels[level]) != 0)
			continue;
		settings->view.cache_level = level;
		return take_split(use, &settings->view_choice, error);
	}
	return option_refuse(use, error, "a level from L1 to L4");
}

static int take_subtrees(const struct option_use *use, void *field, struct error *error)
{
	struct stat_settings *settings = field;

	if (take_cgroups(use, &settings->subtrees, error))
		return -1;
	return choose_view(use, &settings->view_choice, &(struct row_keys){ .kind = VIEW_SUBTREES },
			   error);
}

const struct option_spec row_options[] = {
	{
		.name = "by",
		.value_name = "KEYS",
		.help = "a row for each thread (default), process or cpu; or for each comm (the table's default with -r), cgroup, " LABEL_KEYS
			", or several of those",
		.take = take_by,
		.offset = FIELD(view_choice),
		.list = LIST_OF_WORDS,
		.max = VIEW_CPU,
	},
	{
		.name = "comm",
		.value_name = "GLOB",
		.help = "only processes or threads of that name",
		.take = take_text,
		.offset = FIELD(view.comm_glob),
		.max = NAME_LIMIT,
	},
	{
		.name = "sort",
		.value_name = "EVENT",
		.help = "largest first by this event or metric (default: the first)",
		.take = take_text,
		.offset = FIELD(sort),
		.max = NAME_LIMIT,
	},
	{
		.name = "limit",
		.value_name = "N",
		.help = "N rows and one for the rest; 0 is all (default: 20 in the table, else all)",
		.take = take_number,
		.offset = FIELD(limit),
		.max = ROW_LIMIT,
	},
	{
		.name = "per-thread",
		.help = "split perf's formats by thread",
		.take = take_split,
		.offset = FIELD(view_choice),
		.constant = VIEW_THREAD,
	},
	{
		.name = "no-aggr",
		.letter = 'A',
		.help = "a row for each CPU, its idle time included",
		.take = take_split,
		.offset = FIELD(view_choice),
		.constant = VIEW_WHOLE_CPU,
	},
	{
		.name = "per-core",
		.help = "the same for each core",
		.take = take_split,
		.offset = FIELD(view_choice),
		.constant = VIEW_CORE,
	},
	{
		.name = "per-socket",
		.help = "the same for each socket",
		.take = take_split,
		.offset = FIELD(view_choice),
		.constant = VIEW_SOCKET,
	},
	{
		.name = "per-die",
		.help = "the same for each die",
		.take = take_split,
		.offset = FIELD(view_choice),
		.constant = VIEW_DIE,
	},
	{
		.name = "per-node",
		.help = "the same for each NUMA node",
		.take = take_split,
		.offset = FIELD(view_choice),
		.constant = VIEW_NODE,
	},
	{
		.name = "per-cluster",
		.help = "the same for each cluster of cores",
		.take = take_split,
		.offset = FIELD(view_choice),
		.constant = VIEW_CLUSTER,
	},
	{
		.name = "per-cache",
		.value_name = "LEVEL",
		.implied = "last",
		.help = "the same for each cache of the last level, or of L1 to L4",
		.take = take_cache_level,
		.constant = VIEW_CACHE,
	},
	{
		.name = "for-each-cgroup",
		.value_name = "LIST",
		.help = "count these cgroups, or regular expressions: a row for each, with those below it",
		.take = take_subtrees,
		.list = LIST_OF_WORDS,
		.max = SUBTREE_LIMIT,
	},
	{ 0 },
};
