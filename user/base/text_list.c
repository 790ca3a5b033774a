// SPDX-License-Identifier: MIT
#include "base/text_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

void text_list_add(struct text_list *list, const char *text, size_t length)
{
	list->texts = xreserve(list->texts, &list->capacity, list->count + 1, sizeof(*list->texts));
	list->texts[list->count++] = memory_check(strndup(text, length));
}

bool text_list_has(const struct text_list *list, const char *text, size_t length)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strncmp(list->texts[i], text, length) && !list->texts[i][length])
			return true;
	return false;
}

void text_list_free(struct text_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->texts[i]);
	free(list->texts);
}
