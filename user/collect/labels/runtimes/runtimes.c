// SPDX-License-Identifier: MIT
#include "collect/labels/runtimes/runtimes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "collect/labels/runtimes/runtime.h"

/* The kubelet goes first: it tells the most, and from the names of files alone. */
static const struct runtime *const table[] = {
	&runtime_kubelet,
	&runtime_docker,
	&runtime_storage,
	&runtime_nerdctl,
};

struct runtimes {
	char *root;
	struct index_cache cache;
};

/* Where one runtime may be. */
struct folder_list {
	char *paths[ARRAY_SIZE(table[0]->settings) + ARRAY_SIZE(table[0]->folders) + 1];
	size_t count;
};

struct runtimes *runtimes_new(const char *root)
{
	struct runtimes *runtimes = xcalloc(1, sizeof(*runtimes));

	runtimes->root = xstrdup(root);
	return runtimes;
}

void runtimes_free(struct runtimes *runtimes)
{
	if (!runtimes)
		return;
	index_cache_clear(&runtimes->cache);
	free(runtimes->root);
	free(runtimes);
}

/* Not getpwuid(), which may wait for a daemon or the network. */
static void take_homes(struct index *index, char *text)
{
	enum {
		UID = 2,
		HOME = 5
	};

	while (text) {
		char *line = strsep(&text, "\n");
		const char *fields[HOME + 1];

		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			fields[i] = strsep(&line, ":");
		index_add(index, fields[UID], fields[HOME]);
	}
}

static const struct indexer homes = { .take_text = take_homes };

/* `home` may be NULL. */
static struct folder_list list_folders(struct runtimes *runtimes, const struct runtime *runtime,
				       const char *home)
{
	const char *root = runtimes->root;
	struct folder_list list = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(runtime->settings) && runtime->settings[i].file; i++) {
		const struct folder_setting *setting = &runtime->settings[i];
		char *folder = index_look_up(&runtimes->cache, root, setting->file,
					     setting->indexer, setting->key);

		if (folder && folder[0] == '/')
			list.paths[list.count++] = xasprintf("%s%s", root, folder);
		free(folder);
	}
	for (size_t i = 0; i < ARRAY_SIZE(runtime->folders) && runtime->folders[i]; i++)
		list.paths[list.count++] = xasprintf("%s%s", root, runtime->folders[i]);
	if (home && runtime->below_home)
		list.paths[list.count++] = xasprintf("%s%s/%s", root, home, runtime->below_home);
	return list;
}

static void free_folders(struct folder_list *list)
{
	while (list->count)
		free(list->paths[--list->count]);
}

static bool is_needed(const struct runtime *runtime, const struct name_search *search)
{
	return search->path->container_id[0] ? !search->container[0] : runtime->names_pods;
}

void runtimes_search(struct runtimes *runtimes, struct name_search *search)
{
	const char *user_id = search->path->user_id;
	char *home = NULL;

	search->cache = &runtimes->cache;
	if (user_id[0])
		home = index_look_up(search->cache, runtimes->root, "etc/passwd", &homes, user_id);
	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		struct folder_list list;

		if (!is_needed(table[i], search))
			continue;
		list = list_folders(runtimes, table[i], home);
		for (size_t j = 0; j < list.count && is_needed(table[i], search); j++)
			table[i]->search(search, list.paths[j]);
		free_folders(&list);
	}
	free(home);
}

/* In rising order: the worst of a runtime's folders speaks for it. */
enum access {
	ACCESS_ABSENT,
	ACCESS_OPEN,
	ACCESS_DENIED
};

static enum access try_folder(const char *folder, const char *part)
{
	char *path = xasprintf("%s/%s", folder, part);
	const int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	const bool is_denied = fd < 0 && errno == EACCES;

	free(path);
	if (fd < 0)
		return is_denied ? ACCESS_DENIED : ACCESS_ABSENT;
	close(fd);
	return ACCESS_OPEN;
}

static enum access try_runtime(struct runtimes *runtimes, const struct runtime *runtime)
{
	struct folder_list list = list_folders(runtimes, runtime, NULL);
	enum access worst = ACCESS_ABSENT;

	for (size_t i = 0; i < list.count; i++) {
		for (size_t j = 0; j < ARRAY_SIZE(runtime->parts) && runtime->parts[j]; j++) {
			const enum access found = try_folder(list.paths[i], runtime->parts[j]);

			if (found > worst)
				worst = found;
		}
	}
	free_folders(&list);
	return worst;
}

void runtimes_survey(struct runtimes *runtimes,
		     void (*visit)(void *context, const char *runtime, bool is_denied),
		     void *context)
{
	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		const enum access found = try_runtime(runtimes, table[i]);

		if (found != ACCESS_ABSENT)
			visit(context, table[i]->name, found == ACCESS_DENIED);
	}
}

bool runtimes_need_privilege(const char *root)
{
	struct runtimes *runtimes = runtimes_new(root);
	bool is_denied = false;

	for (size_t i = 0; i < ARRAY_SIZE(table) && !is_denied; i++)
		is_denied = try_runtime(runtimes, table[i]) == ACCESS_DENIED;
	runtimes_free(runtimes);
	return is_denied;
}
