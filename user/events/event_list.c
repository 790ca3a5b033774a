// SPDX-License-Identifier: MIT
#include "events/event_list.h"

#include <stdlib.h>

#include "base/memory.h"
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

void event_list_number_groups(struct event_list *list)
{
	int numbers[EVENT_LIMIT];

	for (size_t i = 0; i < list->count; i++)
		for (numbers[i] = 0; list->infos[numbers[i]].group != list->infos[i].group;)
			numbers[i]++;
	for (size_t i = 0; i < list->count; i++)
		list->infos[i].group = numbers[i];
}

static void free_event(const struct event_list *list, size_t index)
{
	const struct event_info *info = &list->infos[index];

	free((char *)info->key);
	free((char *)info->label);
	free((char *)info->canonical);
	free((char *)info->unit);
	free((char *)info->core_types);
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
	event_list_number_groups(list);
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
