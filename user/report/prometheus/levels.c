// SPDX-License-Identifier: MIT
#include "report/prometheus/levels.h"

static const struct {
	const char *name;
	struct dimension_list dimensions;
} levels[LEVEL_COUNT] = {
	[LEVEL_HOST] = { .name = "host" },
	[LEVEL_CGROUP] = { "cgroup", { 1, { DIMENSION_CGROUP } } },
	[LEVEL_PROCESS] = { "process", { 2, { DIMENSION_PROCESS_COMM, DIMENSION_CGROUP } } },
	[LEVEL_THREAD] = { "thread", { 2, { DIMENSION_PROCESS_COMM, DIMENSION_COMM } } },
};

const char *level_name(enum level level)
{
	return levels[level].name;
}

struct dimension_list level_dimensions(const struct series_options *options, enum level level)
{
	struct dimension_list list = levels[level].dimensions;

	if (level == LEVEL_THREAD && options->with_tids) {
		dimension_list_add(&list, DIMENSION_PID);
		dimension_list_add(&list, DIMENSION_TID);
	}
	return list;
}

struct view levels_view(const struct series_options *options)
{
	struct view view = { .kind = VIEW_GROUP, .fold = !options->no_fold, .counts_alive = true };

	for (enum level level = 0; level < LEVEL_COUNT; level++) {
		const struct dimension_list list = level_dimensions(options, level);

		for (size_t i = 0; options->levels[level] && i < list.count; i++)
			dimension_list_add(&view.dimensions, list.ids[i]);
	}
	return view;
}
