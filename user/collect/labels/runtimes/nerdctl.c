// SPDX-License-Identifier: MIT
/* nerdctl: names/NAMESPACE/NAME holds the id. containerd itself knows no names. */
#include <dirent.h>
#include <stdlib.h>

#include "base/memory.h"
#include "collect/labels/runtimes/runtime.h"

/* The hash of the address of containerd's default socket. */
#define STORE "nerdctl/1935db59"
#define MOST_NAMESPACES 64

static void take_name(struct index *index, int folder, const char *name)
{
	char *id = untrusted_read(folder, name);

	index_add(index, id, name);
	free(id);
}

static const struct indexer names = { .take_entry = take_name };

static void search_namespaces(struct name_search *search, const char *folder)
{
	char *path = xasprintf("%s/names", folder);
	DIR *namespaces = untrusted_open_folder(path);
	const struct dirent *entry;
	UNDO_WITHOUT_MEMORY(undo_opendir, namespaces);

	for (size_t i = 0; namespaces && i < MOST_NAMESPACES && (entry = readdir(namespaces));
	     i++) {
		char *name;

		if (entry->d_name[0] == '.')
			continue;
		name = index_look_up(search->cache, path, entry->d_name, &names,
				     search->path->container_id);
		name_offer(search->container, name);
		free(name);
	}
	if (namespaces)
		closedir(namespaces);
	free(path);
}

const struct runtime runtime_nerdctl = {
	.name = "nerdctl",
	.folders = { "/var/lib/" STORE },
	.below_home = ".local/share/" STORE,
	.parts = { "names" },
	.search = search_namespaces,
};
