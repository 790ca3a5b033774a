// SPDX-License-Identifier: MIT
#include "base/hashmap.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define FIRST_BUCKET_COUNT 16
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * GOLDEN_RATIO;
	return hash ^ hash >> 32;
}

static uint32_t hash_key(const unsigned char *key, size_t size)
{
	uint64_t hash = size, word;

	for (; size >= sizeof(word); size -= sizeof(word), key += sizeof(word)) {
		memcpy(&word, key, sizeof(word));
		hash = mix(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | *key++;
	return (uint32_t)(mix(hash, word) * GOLDEN_RATIO >> 32);
}

/* The link that points to the key's entry, or the empty one at the end of its chain. */
static struct hashmap_entry **find_link(const struct hashmap *map, const void *key, size_t size)
{
	const uint32_t hash = hash_key(key, size);
	struct hashmap_entry **link = &map->buckets[hash & (map->bucket_count - 1)];

	while (*link && ((*link)->hash != hash || (*link)->key_size != size ||
			 memcmp((*link)->key, key, size) != 0))
		link = &(*link)->next;
	return link;
}

static void grow(struct hashmap *map)
{
	const size_t count = map->bucket_count ? map->bucket_count * 2 : FIRST_BUCKET_COUNT;
	struct hashmap_entry **buckets = xcalloc(count, sizeof(struct hashmap_entry *));
	struct hashmap_entry *entry;

	hashmap_for_each(entry, map) {
		entry->next = buckets[entry->hash & (count - 1)];
		buckets[entry->hash & (count - 1)] = entry;
	}
	free(map->buckets);
	map->buckets = buckets;
	map->bucket_count = count;
}

void hashmap_put(struct hashmap *map, const void *key, size_t key_size, void *value)
{
	struct hashmap_entry **link;

	if (map->count >= map->bucket_count)
		grow(map);
	link = find_link(map, key, key_size);
	if (!*link) {
		*link = xcalloc(1, sizeof(**link) + key_size);
		(*link)->hash = hash_key(key, key_size);
		(*link)->key_size = (uint32_t)key_size;
		memcpy((*link)->key, key, key_size);
		map->count++;
	}
	(*link)->value = value;
}

void *hashmap_get(const struct hashmap *map, const void *key, size_t key_size)
{
	const struct hashmap_entry *entry = map->count ? *find_link(map, key, key_size) : NULL;

	return entry ? entry->value : NULL;
}

void *hashmap_remove(struct hashmap *map, const void *key, size_t key_size)
{
	struct hashmap_entry **link, *entry;
	void *value;

	if (!map->count)
		return NULL;
	link = find_link(map, key, key_size);
	entry = *link;
	if (!entry)
		return NULL;
	*link = entry->next;
	value = entry->value;
	free(entry);
	map->count--;
	return value;
}

void hashmap_clear(struct hashmap *map, void (*free_value)(void *value))
{
	struct hashmap_entry *entry;

	hashmap_for_each(entry, map) {
		if (free_value)
			free_value(entry->value);
		free(entry);
	}
	free(map->buckets);
	*map = (struct hashmap){ 0 };
}

struct hashmap_entry *hashmap_next(const struct hashmap *map, struct hashmap_cursor *cursor)
{
	struct hashmap_entry *entry = cursor->next;

	while (!entry && cursor->bucket < map->bucket_count)
		entry = map->buckets[cursor->bucket++];
	cursor->next = entry ? entry->next : NULL;
	return entry;
}
