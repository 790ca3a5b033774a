/* SPDX-License-Identifier: MIT */
/* Allocation that does not fail: without memory, the process's owner takes over. */
#ifndef BPFSTAT_BASE_MEMORY_H
#define BPFSTAT_BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

#include "base/macros.h"

void memory_exhausted(void) __attribute__((noreturn));
/* For where that would be unsafe. It returns, and only the library heeds it. */
void memory_exhausted_soon(void);
/* After a call that has failed: does not return if errno is ENOMEM. */
void memory_check_errno(void);
/* For a block from another allocator, which free() is to release. Does not return for NULL. */
void *memory_check(void *allocated) __attribute__((returns_nonnull));
/* For a block that another thread may free, or that outlives all the rest. Returns it. */
void *memory_disown(void *block) __attribute__((returns_nonnull));

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *xvasprintf(const char *format, va_list values) PRINTF_LIKE(1, 0)
	__attribute__((returns_nonnull));
void *xreallocarray(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));

/* Returns `items`, moved if need be, with room for `needed` of them. New room is not zeroed. */
void *xreserve(void *items, size_t *capacity, size_t needed, size_t item_size)
	__attribute__((returns_nonnull));
/* As xreserve(), with the new room zeroed. */
void *xreserve_zeroed(void *items, size_t *capacity, size_t needed, size_t item_size)
	__attribute__((returns_nonnull));
/* Before they are filled anew: frees them if they are large and `used` is a small part, so that one
 * burst does not take memory for good. Returns `items` or NULL. */
void *xunreserve(void *items, size_t *capacity, size_t used, size_t item_size);

#endif
