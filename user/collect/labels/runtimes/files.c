// SPDX-License-Identifier: MIT
#include "collect/labels/runtimes/files.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/undo.h"

/* Parsed JSON can take forty times the room of its text, so users get less than root. */
#define LARGEST_FILE_OF_ROOT (8 << 20)
#define LARGEST_FILE_OF_USER (1 << 20)
#define MOST_INDEXES 256
#define MOST_ENTRIES 16384
/* More than a tick of the coarsest clock that stamps files. */
#define SETTLING_SECONDS 2

struct index {
	struct hashmap texts;
	struct stat status;
	bool was_fresh; /* when it was read: a further change may have left the same time stamp */
};

static char *read_whole(int fd)
{
	struct stat status;
	char *text;
	UNDO_WITHOUT_MEMORY(undo_open, &fd);

	if (fstat(fd, &status) || !S_ISREG(status.st_mode) ||
	    status.st_size > (status.st_uid ? LARGEST_FILE_OF_USER : LARGEST_FILE_OF_ROOT))
		return NULL;
	text = xcalloc((size_t)status.st_size + 1, 1);
	if (read(fd, text, (size_t)status.st_size) == status.st_size)
		return text;
	free(text);
	return NULL;
}

char *untrusted_read(int folder, const char *path)
{
	struct stat status;
	char *text;
	int fd;

	/* Look first, since merely opening a device can set it off. */
	if (fstatat(folder, path, &status, 0) || !S_ISREG(status.st_mode))
		return NULL;
	fd = openat(folder, path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	text = read_whole(fd);
	close(fd);
	return text;
}

struct feed {
	const char *rest;
	bool lacked_memory;
};

/*
 * jansson drops a byte that it has no room for and goes on, so only errno tells. It clears that
 * after a number, and so each digit begins a new piece.
 */
static size_t feed_parser(void *buffer, size_t room, void *context)
{
	struct feed *feed = context;
	size_t size = 0;

	feed->lacked_memory |= errno == ENOMEM;
	while (!feed->lacked_memory && size < room && feed->rest[size] &&
	       !(size && isdigit((unsigned char)feed->rest[size])))
		size++;
	memcpy(buffer, feed->rest, size);
	feed->rest += size;
	return size;
}

json_t *untrusted_parse(const char *text)
{
	struct feed feed = { text, false };
	json_t *value;

	if (!text)
		return NULL;
	errno = 0;
	/* Go writes integers and strings that jansson would otherwise refuse. */
	value = json_load_callback(feed_parser, &feed, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL,
				   NULL);
	if (!feed.lacked_memory && errno != ENOMEM)
		return value;
	json_decref(value);
	memory_exhausted();
}

void undo_parse(void *value)
{
	json_decref(value);
}

DIR *untrusted_open_folder(const char *path)
{
	DIR *folder = opendir(path);

	if (!folder)
		memory_check_errno();
	return folder;
}

void index_add(struct index *index, const char *key, const char *text)
{
	if (!key || !text || strlen(key) >= INDEX_TEXT_SIZE || strlen(text) >= INDEX_TEXT_SIZE)
		return;
	if (index->texts.count < MOST_ENTRIES && !hashmap_get(&index->texts, key, strlen(key)))
		hashmap_put(&index->texts, key, strlen(key), xstrdup(text));
}

static bool index_file(struct index *index, const char *path, const struct indexer *indexer)
{
	char *text = untrusted_read(AT_FDCWD, path);

	if (!text)
		return false;
	indexer->take_text(index, text);
	free(text);
	return true;
}

static bool index_folder(struct index *index, const char *path, const struct indexer *indexer)
{
	DIR *folder = untrusted_open_folder(path);
	const struct dirent *entry;
	UNDO_WITHOUT_MEMORY(undo_opendir, folder);

	if (!folder)
		return false;
	for (size_t i = 0; i < MOST_ENTRIES && (entry = readdir(folder)); i++)
		indexer->take_entry(index, dirfd(folder), entry->d_name);
	closedir(folder);
	return true;
}

static bool is_fresh(const struct stat *status)
{
	const time_t now = time(NULL);

	return status->st_mtime > now - SETTLING_SECONDS &&
	       status->st_mtime < now + SETTLING_SECONDS;
}

static bool is_current(const struct index *index, const struct stat *status)
{
	const struct stat *old = &index->status;

	/* One that was read fresh is read once more, when it has settled. */
	return old->st_ino == status->st_ino && old->st_size == status->st_size &&
	       old->st_mtim.tv_sec == status->st_mtim.tv_sec &&
	       old->st_mtim.tv_nsec == status->st_mtim.tv_nsec &&
	       (!index->was_fresh || is_fresh(status));
}

static void index_free(void *subject)
{
	struct index *index = subject;

	hashmap_clear(&index->texts, free);
	free(index);
}

static struct index *index_get(struct index_cache *cache, const char *path,
			       const struct indexer *indexer)
{
	struct index *index = hashmap_get(&cache->indexes, path, strlen(path));
	struct stat status;

	if (stat(path, &status))
		return NULL;
	if (index && is_current(index, &status))
		return index;
	if (index) {
		cache->entries -= index->texts.count;
		index_free(hashmap_remove(&cache->indexes, path, strlen(path)));
	}
	index = xcalloc(1, sizeof(*index));
	index->status = status;
	index->was_fresh = is_fresh(&status);
	if (!(indexer->take_text ? index_file : index_folder)(index, path, indexer)) {
		index_free(index);
		return NULL;
	}
	if (cache->indexes.count >= MOST_INDEXES || cache->entries > MOST_ENTRIES)
		index_cache_clear(cache);
	hashmap_put(&cache->indexes, path, strlen(path), index);
	cache->entries += index->texts.count;
	return index;
}

char *index_look_up(struct index_cache *cache, const char *folder, const char *name,
		    const struct indexer *indexer, const char *key)
{
	char *path = xasprintf("%s/%s", folder, name);
	const struct index *index = index_get(cache, path, indexer);
	const char *text = index ? hashmap_get(&index->texts, key, strlen(key)) : NULL;

	free(path);
	return text ? xstrdup(text) : NULL;
}

void index_cache_clear(struct index_cache *cache)
{
	hashmap_clear(&cache->indexes, index_free);
	cache->entries = 0;
}
