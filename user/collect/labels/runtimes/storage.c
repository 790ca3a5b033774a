// SPDX-License-Identifier: MIT
/* containers/storage, the library in which podman and CRI-O list their containers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "collect/labels/runtimes/runtime.h"

/* The second has those that need not survive a crash, as of `podman run --rm`. */
static const char *const list_files[] = { "containers.json", "volatile-containers.json" };

/* Of TOML, only lines of the form: key = "text" */
static void take_settings(struct index *index, char *text)
{
	char key[32], value[256], quote;

	while (text)
		if (sscanf(strsep(&text, "\n"), " %31[a-z_] = \"%255[^\"]%c", key, value, &quote) ==
			    3 &&
		    quote == '"')
			index_add(index, key, value);
}

static void take_list(struct index *index, char *text)
{
	json_t *list = untrusted_parse(text);
	UNDO_WITHOUT_MEMORY(undo_parse, list);

	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *container = json_array_get(list, i);
		const json_t *names = json_object_get(container, "names");

		index_add(index, json_string_value(json_object_get(container, "id")),
			  json_string_value(json_array_get(names, 0)));
	}
	json_decref(list);
}

static const struct indexer settings = { .take_text = take_settings };
static const struct indexer lists = { .take_text = take_list };

static void search_driver(struct name_search *search, const char *folder)
{
	for (size_t i = 0; i < ARRAY_SIZE(list_files) && !search->container[0]; i++) {
		char *name = index_look_up(search->cache, folder, list_files[i], &lists,
					   search->path->container_id);

		name_offer_container(search, name);
		free(name);
	}
}

static void search_store(struct name_search *search, const char *folder)
{
	for (size_t i = 0; i < ARRAY_SIZE(runtime_storage.parts); i++) {
		char *driver = xasprintf("%s/%s", folder, runtime_storage.parts[i]);

		search_driver(search, driver);
		free(driver);
	}
}

const struct runtime runtime_storage = {
	.name = "podman or CRI-O",
	.settings = {
		{ "etc/containers/storage.conf", &settings, "graphroot" },
		{ "etc/crio/crio.conf", &settings, "root" },
	},
	/* A transient store has its list in the second. */
	.folders = { "/var/lib/containers/storage", "/run/containers/storage" },
	.below_home = ".local/share/containers/storage",
	.parts = { "overlay-containers", "vfs-containers", "btrfs-containers", "zfs-containers" },
	.search = search_store,
};
