/* SPDX-License-Identifier: MIT */
/* Allocation that does not fail: without memory, the process's owner takes over. */
#ifndef BPFSTAT_BASE_MEMORY_H
#define BPFSTAT_BASE_MEMORY_H

#include <stddef.h>

#include "base/macros.h"

/* Does not return if `allocated` is NULL. For what other allocators return. */
void *memory_check(void *allocated) __attribute__((returns_nonnull));

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));

/* Returns `items`, moved if need be, with room for `needed` of them. New room is not zeroed. */
void *xreserve(void *items, size_t *capacity, size_t needed, size_t item_size)
	__attribute__((returns_nonnull));
/* As xreserve(), with the new room zeroed. */
void *xreserve_zeroed(void *items, size_t *capacity, size_t needed, size_t item_size)
	__attribute__((returns_nonnull));

#endif
