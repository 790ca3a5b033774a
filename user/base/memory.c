// SPDX-License-Identifier: MIT
#include "base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/owner.h"

#define SMALLEST_CAPACITY 8
#define BYTES_WORTH_FREEING (256 * 1024)

void memory_exhausted(void)
{
	if (owner.out_of_memory)
		owner.out_of_memory();
	abort();
}

void memory_exhausted_soon(void)
{
	if (owner.note_lack)
		owner.note_lack();
}

void memory_check_errno(void)
{
	if (errno == ENOMEM)
		memory_exhausted();
}

void *memory_check(void *allocated)
{
	if (!allocated)
		memory_exhausted();
	if (owner.note_block)
		owner.note_block(allocated);
	return allocated;
}

void *memory_disown(void *block)
{
	if (owner.forget_block)
		owner.forget_block(block);
	return block;
}

void *xcalloc(size_t count, size_t size)
{
	return memory_check(calloc(count ? count : 1, size ? size : 1));
}

char *xstrdup(const char *text)
{
	return memory_check(strdup(text));
}

char *xvasprintf(const char *format, va_list values)
{
	char *text;

	return memory_check(vasprintf(&text, format, values) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list values;
	char *text;

	va_start(values, format);
	text = xvasprintf(format, values);
	va_end(values);
	return text;
}

void *xreallocarray(void *items, size_t count, size_t item_size)
{
	void *moved = reallocarray(items ? memory_disown(items) : NULL, count, item_size);

	/* It has stayed where it was. */
	if (!moved)
		memory_check(items);
	return memory_check(moved);
}

void *xreserve(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	if (items && needed <= *capacity)
		return items;
	*capacity = *capacity ? *capacity * 2 : SMALLEST_CAPACITY;
	if (*capacity < needed)
		*capacity = needed;
	return xreallocarray(items, *capacity, item_size);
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

void *xunreserve(void *items, size_t *capacity, size_t used, size_t item_size)
{
	if (*capacity * item_size < BYTES_WORTH_FREEING || used >= *capacity / 4)
		return items;
	free(items);
	*capacity = 0;
	return NULL;
}
