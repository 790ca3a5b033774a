/* SPDX-License-Identifier: MIT */
/*
 * Reading the runtimes' files, which any user may have written. A file or folder that many
 * containers share becomes an index, from keys to texts, which is kept until it changes.
 */
#ifndef BPFSTAT_COLLECT_LABELS_RUNTIMES_FILES_H
#define BPFSTAT_COLLECT_LABELS_RUNTIMES_FILES_H

#include <dirent.h>
#include <jansson.h>
#include <stddef.h>

#include "base/hashmap.h"
#include "base/undo.h"

/* Of a text in an index. CRI-O's names, which hold a pod's, are the longest. */
#define INDEX_TEXT_SIZE 512

struct index;

/* How to make an index. Set one of the two. */
struct indexer {
	void (*take_text)(struct index *index, char *text);
	void (*take_entry)(struct index *index, int folder, const char *name);
};

/* A zeroed struct is an empty cache. */
struct index_cache {
	struct hashmap indexes; /* by path */
	size_t entries;         /* in all of them */
};

/* Ignores a key or text that is NULL or too long, and everything once the index is full. */
void index_add(struct index *index, const char *key, const char *text);

/* The key's text in the index of FOLDER/NAME, for the caller to free; or NULL. */
char *index_look_up(struct index_cache *cache, const char *folder, const char *name,
		    const struct indexer *indexer, const char *key);
void index_cache_clear(struct index_cache *cache);

/* A regular file of modest size, as for openat(). For the caller to free; or NULL. */
char *untrusted_read(int folder, const char *path);
/* NULL if the text is NULL or no JSON. jansson's getters take that too. */
json_t *untrusted_parse(const char *text);
/* For UNDO_WITHOUT_MEMORY(), with that. */
void undo_parse(void *value);
/* NULL if it cannot be read. */
DIR *untrusted_open_folder(const char *path);

#endif
