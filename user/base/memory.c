// SPDX-License-Identifier: MIT
#include "base/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"

#define SMALLEST_CAPACITY 8

static int exit_status = EXIT_FAILURE;

void memory_set_exit_status(int status)
{
	exit_status = status;
}

void *memory_check(void *allocated)
{
	struct error error;

	if (allocated)
		return allocated;
	error_system(&error, ENOMEM, "out of memory");
	log_error(&error);
	exit(exit_status);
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
