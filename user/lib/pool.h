/* SPDX-License-Identifier: MIT */
/* The blocks that the core has allocated for one purpose, so that all can be freed at once. */
#ifndef BPFSTAT_LIB_POOL_H
#define BPFSTAT_LIB_POOL_H

#include <stdbool.h>
#include <stddef.h>

/* Start from zero. One thread at a time. */
struct pool {
	void **places; /* a hash table, with NULL where it is free */
	size_t capacity;
	size_t count;
	/* An allocation has failed, so what the blocks hold may be half made. */
	bool is_spoilt;
	/* A thread is using it. If that was so at a fork, the child cannot trust the table. */
	bool is_busy;
};

/* False without memory. Once this has succeeded, one block can be added. */
bool pool_make_room(struct pool *pool);
void pool_add(struct pool *pool, void *block);
/* Does nothing with a block that it does not have. */
void pool_remove(struct pool *pool, const void *block);
/* Frees all that it has. Not within guard_run(). */
void pool_release(struct pool *pool);

#endif
