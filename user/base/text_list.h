/* SPDX-License-Identifier: MIT */
/* A growing list of texts, which it owns. A zeroed struct is empty. */
#ifndef BPFSTAT_BASE_TEXT_LIST_H
#define BPFSTAT_BASE_TEXT_LIST_H

#include <stdbool.h>
#include <stddef.h>

struct text_list {
	char **texts;
	size_t count;
	size_t capacity;
};

void text_list_add(struct text_list *list, const char *text, size_t length);
bool text_list_has(const struct text_list *list, const char *text, size_t length);
void text_list_free(struct text_list *list);

#endif
