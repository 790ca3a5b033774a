// SPDX-License-Identifier: MIT
#include "model/rows/view.h"

#include <sys/param.h>

#include "model/rows/cpu_group.h"

static const struct {
	enum row_kind row_kind;
	struct dimension_list dimensions;
} kinds[] = {
	[VIEW_THREAD] = { ROW_THREAD, { 1, { DIMENSION_THREAD } } },
	[VIEW_PROCESS] = { ROW_PROCESS, { 1, { DIMENSION_PROCESS } } },
	[VIEW_COMM] = { ROW_COMM, { 1, { DIMENSION_COMM } } },
	[VIEW_CGROUP] = { ROW_CGROUP, { 1, { DIMENSION_CGROUP } } },
	[VIEW_CPU] = { ROW_CPU, { 1, { DIMENSION_CPU } } },
	[VIEW_WHOLE_CPU] = { ROW_CPU, { 1, { DIMENSION_CPU } } },
	[VIEW_CORE] = { ROW_CORE, { 1, { DIMENSION_CPU_GROUP } } },
	[VIEW_SOCKET] = { ROW_SOCKET, { 1, { DIMENSION_CPU_GROUP } } },
	[VIEW_DIE] = { ROW_DIE, { 1, { DIMENSION_CPU_GROUP } } },
	[VIEW_NODE] = { ROW_NODE, { 1, { DIMENSION_CPU_GROUP } } },
	[VIEW_CLUSTER] = { ROW_CLUSTER, { 1, { DIMENSION_CPU_GROUP } } },
	[VIEW_CACHE] = { ROW_CACHE, { 1, { DIMENSION_CPU_GROUP } } },
	[VIEW_SUBTREES] = { ROW_CGROUP, { 1, { DIMENSION_CGROUP } } },
	[VIEW_TOTAL] = { .row_kind = ROW_TOTAL },
	[VIEW_GROUP] = { .row_kind = ROW_GROUP },
};

void view_take_run(struct view *view, const struct run_info *run)
{
	view->places = run->places;
	view->place_count = run->place_count;
	view->cgroups = run->cgroups;
	view->cgroup_count = run->cgroup_count;
}

enum row_kind view_row_kind(const struct view *view)
{
	return kinds[view->kind].row_kind;
}

const struct dimension_list *view_dimensions(const struct view *view)
{
	return view->kind == VIEW_GROUP ? &view->dimensions : &kinds[view->kind].dimensions;
}

const struct dimension_list *view_labels(const struct view *view)
{
	return view->kind == VIEW_GROUP ? &view->dimensions : &view->shown;
}

/* For telling which row a count goes to. */
static unsigned int needs_to_place(const struct view *view)
{
	unsigned int needs = dimension_list_needs(view_dimensions(view));

	for (size_t i = 0; i < view->condition_count; i++)
		needs |= dimensions[view->conditions[i].key].needs;
	return needs;
}

unsigned int view_needs(const struct view *view)
{
	return needs_to_place(view) | dimension_list_needs(&view->shown) |
	       cpu_group_needs(view_row_kind(view)) |
	       (view->with_sleepers || view->counts_alive ? NEED_SLEEPERS : 0) |
	       (view->blames ? NEED_BLAME : 0);
}

enum grain view_grain(const struct view *view)
{
	enum grain grain = dimension_list_grain(view_dimensions(view));

	if (view->comm_glob)
		return GRAIN_THREAD;
	for (size_t i = 0; i < view->condition_count; i++)
		grain = MIN(grain, dimensions[view->conditions[i].key].grain);
	return view->hides_idle ? grain : MIN(grain, GRAIN_CGROUP);
}

bool view_splits_by_cgroup(const struct view *view)
{
	return needs_to_place(view) & NEED_CGROUPS;
}

/* Those of a cgroup change only from an id to its name, which then goes for the whole period. */
unsigned int view_splitting_labels(const struct view *view)
{
	return needs_to_place(view) >> NEED_LABELS_SHIFT & ~LABELS_OF_CGROUP;
}

bool view_is_of_cpus(const struct view *view)
{
	const struct dimension_list *list = view_dimensions(view);

	return list->count && dimensions[list->ids[0]].is_of_cpus;
}

bool view_selects(const struct view *view)
{
	return (view->comm_glob || view->condition_count) && !view_is_of_cpus(view);
}

enum match view_judge(const struct view *view, const struct labels *labels)
{
	enum match worst = MATCH_YES;

	if (view->comm_glob && !comm_matches(view->comm_glob, labels->identity.comm) &&
	    !comm_matches(view->comm_glob, labels->identity.process_comm))
		return MATCH_NO;
	for (size_t i = 0; i < view->condition_count; i++) {
		const enum match match = condition_judge(&view->conditions[i], labels);

		worst = MAX(worst, match);
	}
	return worst;
}

size_t view_default_sort(const struct event_set *events)
{
	return events->count && event_is_one_of_many(events, 0) ? SORT_BY_DEMAND : 0;
}
