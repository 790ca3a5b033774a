/* SPDX-License-Identifier: MIT */
/* A map from byte strings to pointers. A zeroed struct is an empty map. */
#ifndef BPFSTAT_BASE_HASHMAP_H
#define BPFSTAT_BASE_HASHMAP_H

#include <stddef.h>
#include <stdint.h>

struct hashmap_entry {
	struct hashmap_entry *next;
	void *value;
	uint32_t hash;
	uint32_t key_size;
	unsigned char key[];
};

struct hashmap {
	struct hashmap_entry **buckets;
	size_t bucket_count;
	size_t count;
};

struct hashmap_cursor {
	size_t bucket;
	struct hashmap_entry *next;
};

/* Keys are copied; values stay the caller's, and are never NULL. */
void hashmap_put(struct hashmap *map, const void *key, size_t key_size, void *value);
void *hashmap_get(const struct hashmap *map, const void *key, size_t key_size);
/* Returns the value that the key had, or NULL. */
void *hashmap_remove(struct hashmap *map, const void *key, size_t key_size);
/* Leaves an empty map. `free_value` may be NULL. */
void hashmap_clear(struct hashmap *map, void (*free_value)(void *value));

/* Each entry in no set order, from a zeroed cursor; then NULL. The one returned may be removed. */
struct hashmap_entry *hashmap_next(const struct hashmap *map, struct hashmap_cursor *cursor);

#define hashmap_for_each(entry, map) \
	for (struct hashmap_cursor cursor_ = { 0 }; ((entry) = hashmap_next(map, &cursor_));)

#endif
