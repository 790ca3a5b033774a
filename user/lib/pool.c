// SPDX-License-Identifier: MIT
#include "lib/pool.h"

#include <stdint.h>
#include <stdlib.h>

#define SMALLEST_CAPACITY 256
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

static size_t home_of(const struct pool *pool, const void *block)
{
	return (size_t)((uintptr_t)block * GOLDEN_RATIO >> 32) & (pool->capacity - 1);
}

static size_t after(const struct pool *pool, size_t place)
{
	return (place + 1) & (pool->capacity - 1);
}

/* Where the block is, or would go. */
static size_t find(const struct pool *pool, const void *block)
{
	size_t place = home_of(pool, block);

	while (pool->places[place] && pool->places[place] != block)
		place = after(pool, place);
	return place;
}

bool pool_make_room(struct pool *pool)
{
	struct pool larger = { .capacity =
				       pool->capacity ? 2 * pool->capacity : SMALLEST_CAPACITY };
	void **old = pool->places;

	if (pool->count < pool->capacity / 2)
		return true;
	larger.places = calloc(larger.capacity, sizeof(void *));
	if (!larger.places)
		return false;
	for (size_t i = 0; i < pool->capacity; i++)
		if (old[i])
			pool_add(&larger, old[i]);
	pool->places = larger.places;
	pool->capacity = larger.capacity;
	free(old);
	return true;
}

void pool_add(struct pool *pool, void *block)
{
	void **place = &pool->places[find(pool, block)];

	pool->count += !*place;
	*place = block;
}

void pool_remove(struct pool *pool, const void *block)
{
	size_t place = find(pool, block);

	if (!pool->places[place])
		return;
	pool->places[place] = NULL;
	pool->count--;
	/* A search stops at a free place, so those behind this one have to move up. */
	while (pool->places[place = after(pool, place)]) {
		void *moved = pool->places[place];

		pool->places[place] = NULL;
		pool->places[find(pool, moved)] = moved;
	}
}

void pool_release(struct pool *pool)
{
	if (pool->is_busy)
		return;
	for (size_t i = 0; i < pool->capacity; i++)
		free(pool->places[i]);
	free(pool->places);
	*pool = (struct pool){ 0 };
}
