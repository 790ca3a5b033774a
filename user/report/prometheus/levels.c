// SPDX-License-Identifier: MIT
#include "report/prometheus/levels.h"

#include <string.h>

#define OWNERS DIMENSION_SERVICE, DIMENSION_CONTAINER, DIMENSION_POD, DIMENSION_NAMESPACE

static const struct {
	const char *name;
	struct dimension_list dimensions;
	struct dimension_list info;
	bool is_on_request;
} levels[LEVEL_COUNT] = {
	[LEVEL_HOST] = { .name = "host" },
	[LEVEL_CGROUP] = { .name = "cgroup",
			   .dimensions = { 1, { DIMENSION_CGROUP } },
			   .info = { 4, { OWNERS } } },
	[LEVEL_PROCESS] = { .name = "process",
			    .dimensions = { 2, { DIMENSION_PROCESS_COMM, DIMENSION_CGROUP } } },
	[LEVEL_THREAD] = { .name = "thread",
			   .dimensions = { 2, { DIMENSION_PROCESS_COMM, DIMENSION_COMM } } },
	[LEVEL_APP] = { .name = "app",
			.dimensions = { 6, { DIMENSION_APP, DIMENSION_USER, OWNERS } } },
	[LEVEL_APP_THREAD] = { .name = "app_thread",
			       .dimensions = { 7,
					       { DIMENSION_APP, DIMENSION_USER, OWNERS,
						 DIMENSION_COMM } },
			       .is_on_request = true },
};

const char *level_name(enum level level)
{
	return levels[level].name;
}

void levels_default(struct series_options *options)
{
	if (memchr(options->levels, true, sizeof(options->levels)))
		return;
	for (enum level level = 0; level < LEVEL_COUNT; level++)
		options->levels[level] = !levels[level].is_on_request;
}

bool level_is_of_threads(enum level level)
{
	return dimension_list_has(&levels[level].dimensions, DIMENSION_COMM);
}

bool level_blames(const struct series_options *options, enum level level)
{
	return options->blames && level == LEVEL_CGROUP;
}

const struct dimension_list *level_info(enum level level)
{
	return &levels[level].info;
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

static void add_dimensions(struct dimension_list *list, const struct dimension_list *more)
{
	for (size_t i = 0; i < more->count; i++)
		dimension_list_add(list, more->ids[i]);
}

struct view levels_view(const struct series_options *options)
{
	struct view view = { .kind = VIEW_GROUP,
			     .counts_alive = true,
			     .has_raw_rows = true,
			     .blames = options->blames,
			     .blamed = levels[LEVEL_CGROUP].dimensions };

	if (!options->no_fold)
		view.fold = options->folds_last_only ? FOLD_LAST : FOLD_ALL;
	for (enum level level = 0; level < LEVEL_COUNT; level++) {
		const struct dimension_list list = level_dimensions(options, level);

		if (!options->levels[level])
			continue;
		add_dimensions(&view.dimensions, &list);
		add_dimensions(&view.dimensions, level_info(level));
	}
	return view;
}
