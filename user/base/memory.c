// SPDX-License-Identifier: MIT
#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/owner.h"

#define SMALLEST_CAPACITY 8

void *memory_check(void *allocated)
{
	if (allocated)
		return allocated;
	if (owner.out_of_memory)
		owner.out_of_memory();
	abort();
}

void *xcalloc(size_t count, size_t size)
{
	return memory_check(calloc(count ? count : 1, size ? size : 1));
}

char *xstrdup(const char *text)
{
	return memory_check(strdup(text));
}

char *xasprintf(const char *format, ...)
{
	va_list values;
	char *text;

	va_start(values, format);
	if (vasprintf(&text, format, values) < 0)
		text = NULL;
	va_end(values);
	return memory_check(text);
}

void *xreserve(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	if (items && needed <= *capacity)
		return items;
	*capacity = *capacity ? *capacity * 2 : SMALLEST_CAPACITY;
	if (*capacity < needed)
		*capacity = needed;
	return memory_check(reallocarray(items, *capacity, item_size));
}

void *xreserve_zeroed(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	const size_t old_capacity = *capacity;

	items = xreserve(items, capacity, needed, item_size);
	if (*capacity > old_capacity)
		memset((char *)items + old_capacity * item_size, 0,
		       (*capacity - old_capacity) * item_size);
	return items;
}
