// SPDX-License-Identifier: MIT
#include "events/event_list.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "events/open/encoding.h"
#include "events/pmu/pmu.h"

void event_list_make_room(struct event_list *list)
{
	list->infos = xreserve(list->infos, &list->capacity, list->count + 1, sizeof(*list->infos));
	list->inputs = xreallocarray(list->inputs, list->capacity, sizeof(*list->inputs));
	list->encodings =
		xreallocarray(list->encodings, list->capacity, sizeof(struct event_encoding *));
	list->infos[list->count] = (struct event_info){ 0 };
	list->inputs[list->count] = 0;
	list->encodings[list->count] = NULL;
}

/* Each after its first member, as is needed once events have changed places. */
static void number_groups(struct event_list *list)
{
	int numbers[EVENT_LIMIT];

	for (size_t i = 0; i < list->count; i++)
		for (numbers[i] = 0; list->infos[numbers[i]].group != list->infos[i].group;)
			numbers[i]++;
	for (size_t i = 0; i < list->count; i++)
		list->infos[i].group = numbers[i];
}

static void move_up(struct event_list *list, size_t from, size_t to)
{
	const struct event_info info = list->infos[from];
	const enum event_input input = list->inputs[from];
	struct event_encoding *encoding = list->encodings[from];

	for (size_t i = from; i > to; i--) {
		list->infos[i] = list->infos[i - 1];
		list->inputs[i] = list->inputs[i - 1];
		list->encodings[i] = list->encodings[i - 1];
	}
	list->infos[to] = info;
	list->inputs[to] = input;
	list->encodings[to] = encoding;
}

void event_list_merge_groups(struct event_list *list, size_t leader, size_t member)
{
	const int group = list->infos[leader].group, other = list->infos[member].group;
	struct event_encoding *head = list->encodings[leader];
	size_t first = 0, end;

	for (size_t i = list->count; i-- > 0;) {
		if (list->infos[i].group != group && list->infos[i].group != other)
			continue;
		list->infos[i].group = group;
		head->is_pinned |= list->encodings[i]->is_pinned;
		head->is_in_braces |= list->encodings[i]->is_in_braces;
		head->may_leave_group |= list->encodings[i]->may_leave_group;
		first = i;
	}
	move_up(list, leader, first);
	end = first + 1;
	for (size_t i = end; i < list->count; i++) {
		if (list->infos[i].group != group)
			continue;
		/* On a core type that lacks the leader, it may be the one to lead. */
		list->encodings[i]->is_pinned = head->is_pinned;
		move_up(list, i, end++);
	}
	number_groups(list);
}

int event_list_refuse_unrecorded(const struct event_list *recorded, const char *name,
				 struct error *error)
{
	char keys[ERROR_TEXT_SIZE] = "";
	size_t used = 0;

	for (size_t i = 0; i < recorded->count && used < sizeof(keys); i++)
		used += (size_t)snprintf(keys + used, sizeof(keys) - used, "%s%s", i ? ", " : "",
					 recorded->infos[i].key);
	error_usage(error, "'%.200s' was not recorded", name);
	return error_hint(error, "the recording has %s", keys);
}

static void free_event(const struct event_list *list, size_t index)
{
	const struct event_info *info = &list->infos[index];

	free((char *)info->key);
	free((char *)info->label);
	free((char *)info->canonical);
	free((char *)info->unit);
	free((char *)info->core_types);
	if (list->encodings[index]) {
		free(list->encodings[index]->tracepoint);
		free(list->encodings[index]->filter);
	}
	free(list->encodings[index]);
}

void event_list_remove(struct event_list *list, size_t index)
{
	free_event(list, index);
	list->count--;
	for (size_t i = index; i < list->count; i++) {
		list->infos[i] = list->infos[i + 1];
		list->inputs[i] = list->inputs[i + 1];
		list->encodings[i] = list->encodings[i + 1];
	}
	number_groups(list);
}

void event_list_free(struct event_list *list)
{
	while (list->count)
		free_event(list, --list->count);
	free(list->infos);
	free(list->inputs);
	free(list->encodings);
	metric_set_free(&list->metrics);
	pmus_free(list->pmus);
	*list = (struct event_list){ 0 };
}
