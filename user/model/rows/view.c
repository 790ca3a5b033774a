// SPDX-License-Identifier: MIT
#include "model/rows/view.h"

#include <fnmatch.h>
#include <string.h>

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
	[VIEW_CORE] = { ROW_CORE, { 1, { DIMENSION_CORE } } },
	[VIEW_SOCKET] = { ROW_SOCKET, { 1, { DIMENSION_SOCKET } } },
	[VIEW_SUBTREES] = { ROW_CGROUP, { 1, { DIMENSION_CGROUP } } },
	[VIEW_TOTAL] = { .row_kind = ROW_TOTAL },
	[VIEW_GROUP] = { .row_kind = ROW_GROUP },
};

enum row_kind view_row_kind(const struct view *view)
{
	return kinds[view->kind].row_kind;
}

const struct dimension_list *view_dimensions(const struct view *view)
{
	return view->kind == VIEW_GROUP ? &view->dimensions : &kinds[view->kind].dimensions;
}

unsigned int view_needs(const struct view *view)
{
	const struct dimension_list *list = view_dimensions(view);
	unsigned int needs = view->with_sleepers || view->counts_alive ? NEED_SLEEPERS : 0;

	for (size_t i = 0; i < list->count; i++)
		needs |= dimensions[list->ids[i]].needs;
	return needs;
}

bool view_is_of_cpus(const struct view *view)
{
	const struct dimension_list *list = view_dimensions(view);

	return list->count && dimensions[list->ids[0]].is_of_cpus;
}

/* A name as typed matches too: it may hold brackets, or be longer than the kernel keeps. */
static bool name_matches(const char *glob, const char *name)
{
	return strncmp(glob, name, THREAD_NAME_SIZE - 1) == 0 || fnmatch(glob, name, 0) == 0;
}

bool view_keeps_thread(const struct view *view, const struct thread_identity *identity)
{
	return !view->comm_glob || name_matches(view->comm_glob, identity->comm) ||
	       name_matches(view->comm_glob, identity->process_comm);
}
