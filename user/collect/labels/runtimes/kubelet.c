// SPDX-License-Identifier: MIT
/*
 * The names of the kubelet's logs, whatever the runtime. No log is opened.
 *
 *	pods/NAMESPACE_POD_UID/
 *	containers/POD_NAMESPACE_CONTAINER-ID.log -> ../pods/NAMESPACE_POD_UID/CONTAINER/0.log
 */
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/macros.h"
#include "collect/labels/runtimes/runtime.h"

static void take_pod(struct index *index, UNUSED int folder, const char *name)
{
	const char *last = strrchr(name, '_');

	if (last && last != strchr(name, '_'))
		index_add(index, last + 1, name);
}

/* The kubelet cuts a name that is too long for a file, so only the start of the id is the key. */
static void take_log(struct index *index, int folder, const char *name)
{
	const char *dash = strrchr(name, '-');
	const size_t digits = dash ? strspn(dash + 1, HEX_DIGITS) : 0;
	char id[SHORT_ID_DIGITS + 1] = "", target[PATH_MAX] = "";

	if (digits >= SHORT_ID_DIGITS && !strcmp(dash + 1 + digits, ".log"))
		index_add(index, memcpy(id, dash + 1, SHORT_ID_DIGITS), name);
	/* This names the pod of a sandbox, which has no log, even where pods/ is closed. */
	if (readlinkat(folder, name, target, sizeof(target) - 1) > 0)
		take_pod(index, folder, basename(dirname(dirname(target))));
}

static const struct indexer pods = { .take_entry = take_pod };
static const struct indexer logs = { .take_entry = take_log };

static void search_container(struct name_search *search, const char *folder)
{
	char id[SHORT_ID_DIGITS + 1] = "";
	char *name, *rest;
	const char *pod, *namespace;

	memcpy(id, search->path->container_id, SHORT_ID_DIGITS);
	rest = name = index_look_up(search->cache, folder, "containers", &logs, id);
	pod = strsep(&rest, "_");
	namespace = strsep(&rest, "_");
	if (rest && strchr(rest, '-')) {
		*strrchr(rest, '-') = '\0';
		name_offer(search->container, rest);
		name_offer(search->pod, pod);
		name_offer(search->namespace, namespace);
	}
	free(name);
}

static void search_pod(struct name_search *search, const char *folder, const char *part,
		       const struct indexer *indexer)
{
	char *name, *rest;

	if (search->pod[0] || !search->path->pod_uid[0])
		return;
	rest = name = index_look_up(search->cache, folder, part, indexer, search->path->pod_uid);
	name_offer(search->namespace, strsep(&rest, "_"));
	name_offer(search->pod, strsep(&rest, "_"));
	free(name);
}

static void search_logs(struct name_search *search, const char *folder)
{
	if (search->path->container_id[0])
		search_container(search, folder);
	search_pod(search, folder, "pods", &pods);
	search_pod(search, folder, "containers", &logs);
}

const struct runtime runtime_kubelet = {
	.name = "kubelet",
	.folders = { "/var/log" },
	.parts = { "containers", "pods" },
	.names_pods = true,
	.search = search_logs,
};
