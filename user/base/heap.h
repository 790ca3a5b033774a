/* SPDX-License-Identifier: MIT */
/*
 * Readies the heap for megabytes that are needed for a moment. Faulted in page by page, as malloc
 * would have it, they cost several times as much. Only speed depends on any of this.
 */
#ifndef BPFSTAT_BASE_HEAP_H
#define BPFSTAT_BASE_HEAP_H

#include <stddef.h>
#include <stdint.h>

struct heap_burst {
	uintptr_t start;
	size_t size;
};

/* The calling thread's next allocations, up to `size`, will come from one known range. */
struct heap_burst heap_burst_begin(size_t size);
/* Any thread may call this, while the range is already being used. */
void heap_burst_populate(const struct heap_burst *burst);
/* Gives back what is free again. */
void heap_burst_end(void);

#endif
