// SPDX-License-Identifier: MIT
#include "events/event_list.h"

#include <stdlib.h>

#include "events/pmu/pmu.h"

void event_list_number_groups(struct event_list *list)
{
	int numbers[EVENT_LIMIT];

	for (size_t i = 0; i < list->count; i++)
		for (numbers[i] = 0; list->infos[numbers[i]].group != list->infos[i].group;)
			numbers[i]++;
	for (size_t i = 0; i < list->count; i++)
		list->infos[i].group = numbers[i];
}

void event_list_remove(struct event_list *list, size_t index)
{
	const struct event_info *info = &list->infos[index];

	free((char *)info->key);
	free((char *)info->label);
	free((char *)info->canonical);
	free((char *)info->unit);
	free((char *)info->core_types);
	free(list->encodings[index]);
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
		event_list_remove(list, list->count - 1);
	pmus_free(list->pmus);
	list->pmus = NULL;
}
