// SPDX-License-Identifier: MIT
/* Docker: "Name" in containers/ID/config.v2.json. The rest of it is secret, and is not kept. */
#include <fcntl.h>
#include <stdlib.h>

#include "base/memory.h"
#include "collect/labels/runtimes/runtime.h"

static void take_settings(struct index *index, char *text)
{
	json_t *object = untrusted_parse(text);
	UNDO_WITHOUT_MEMORY(undo_parse, object);

	index_add(index, "data-root", json_string_value(json_object_get(object, "data-root")));
	json_decref(object);
}

static const struct indexer settings = { .take_text = take_settings };

/* Each container has a file of its own, so an index would gain nothing. */
static void search_config(struct name_search *search, const char *folder)
{
	char *path =
		xasprintf("%s/containers/%s/config.v2.json", folder, search->path->container_id);
	char *text = untrusted_read(AT_FDCWD, path);
	json_t *config = untrusted_parse(text);
	const char *name = json_string_value(json_object_get(config, "Name"));
	UNDO_WITHOUT_MEMORY(undo_parse, config);

	if (name)
		name_offer_container(search, name + (name[0] == '/'));
	json_decref(config);
	free(text);
	free(path);
}

const struct runtime runtime_docker = {
	.name = "Docker",
	.settings = {
		{ "etc/docker/daemon.json", &settings, "data-root" },
		{ "var/snap/docker/current/config/daemon.json", &settings, "data-root" },
	},
	.folders = { "/var/lib/docker", "/var/snap/docker/common/var-lib-docker" },
	.below_home = ".local/share/docker",
	.parts = { "containers" },
	.search = search_config,
};
