// SPDX-License-Identifier: MIT
#include "commands/top/views.h"

#include "base/memory.h"
#include "report/table/quantity.h"

static const struct {
	char key;
	const char *one;
	const char *many;
	enum view_kind kind;
	enum dimension_id dimension;
} kinds[TOP_VIEW_LIMIT] = {
	[TOP_THREADS] = { 't', "thread", "threads", VIEW_THREAD, DIMENSION_THREAD },
	[TOP_PROCESSES] = { 'p', "process", "processes", VIEW_PROCESS, DIMENSION_PROCESS },
	[TOP_NAMES] = { 'n', "name", "names", VIEW_COMM, DIMENSION_COMM },
	[TOP_CGROUPS] = { 'c', "cgroup", "cgroups", VIEW_CGROUP, DIMENSION_CGROUP },
	[TOP_APPS] = { 'a', "app", "apps", VIEW_GROUP, DIMENSION_APP },
	[TOP_SERVICES] = { 'v', "service", "services", VIEW_GROUP, DIMENSION_SERVICE },
	[TOP_PODS] = { 'o', "pod", "pods", VIEW_GROUP, DIMENSION_POD },
	[TOP_CHOSEN] = { .key = 'b', "group", "groups" },
};

void top_views_init(struct top_views *views, const struct view *first, bool with_commands)
{
	const struct dimension_list *keys = view_dimensions(first);

	*views = (struct top_views){ .count = TOP_CHOSEN, .first = TOP_CHOSEN };
	for (enum top_view id = 0; id < TOP_CHOSEN; id++) {
		views->items[id] = *first;
		views->items[id].kind = kinds[id].kind;
		views->items[id].dimensions = (struct dimension_list){ 1, { kinds[id].dimension } };
		if (id > TOP_PROCESSES)
			views->items[id].shown.count = 0;
		if (keys->count == 1 && keys->ids[0] == kinds[id].dimension)
			views->first = id;
	}
	if (views->first == TOP_CHOSEN)
		views->items[views->count++] = *first;
	if (with_commands)
		dimension_list_add(&views->extras, DIMENSION_COMMAND);
	dimension_list_add(&views->extras, DIMENSION_USER);
	dimension_list_add(&views->extras, DIMENSION_CONTAINER);
}

unsigned int top_views_needs(const struct top_views *views)
{
	unsigned int needs = dimension_list_needs(&views->extras);

	for (size_t i = 0; i < views->count; i++)
		needs |= view_needs(&views->items[i]);
	return needs;
}

int top_views_find(const struct top_views *views, int key)
{
	for (size_t i = 0; i < views->count; i++)
		if (kinds[i].key == key)
			return (int)i;
	return -1;
}

char *top_view_amount(enum top_view view, size_t count)
{
	return xasprintf("%s %s", quantity_exact(count).text,
			 count == 1 ? kinds[view].one : kinds[view].many);
}

static bool has_any_key(const struct report *report, const struct row *row)
{
	const struct dimension_list *keys = view_labels(&report->view);
	const struct labels labels = row_labels(row);

	for (size_t i = 0; i < keys->count; i++)
		if (dimension_text(keys->ids[i], &labels))
			return true;
	return false;
}

size_t top_count_rows(const struct report *report, const struct row *const *rows, size_t count)
{
	size_t named = 0;

	for (size_t i = 0; i < count; i++)
		named += rows[i]->kind != ROW_GROUP || has_any_key(report, rows[i]);
	return named;
}
