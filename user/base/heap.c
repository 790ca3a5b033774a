// SPDX-License-Identifier: MIT
#include "base/heap.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

/* glibc's largest and its default. */
#define BURST_THRESHOLD (32 * 1024 * 1024)
#define USUAL_THRESHOLD (128 * 1024)

static void set_thresholds(int size)
{
	mallopt(M_MMAP_THRESHOLD, size);
	mallopt(M_TRIM_THRESHOLD, size);
}

struct heap_burst heap_burst_begin(size_t size)
{
	struct heap_burst burst;
	void *room;

	set_thresholds(BURST_THRESHOLD);
	room = malloc(size);
	burst.start = (uintptr_t)room & ~((uintptr_t)getpagesize() - 1);
	burst.size = room ? size : 0;
	free(room);
	return burst;
}

void heap_burst_populate(const struct heap_burst *burst)
{
	madvise((void *)burst->start, burst->size, MADV_POPULATE_WRITE);
}

void heap_burst_end(void)
{
	set_thresholds(USUAL_THRESHOLD);
	malloc_trim(0);
}
