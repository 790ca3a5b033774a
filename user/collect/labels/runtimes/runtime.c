// SPDX-License-Identifier: MIT
#include "collect/labels/runtimes/runtime.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

void name_offer(char name[NAME_MAX + 1], const char *text)
{
	if (!name[0] && text && strlen(text) <= NAME_MAX)
		memcpy(name, text, strlen(text) + 1);
}

/* CRI-O's and cri-dockerd's "k8s_CONTAINER_POD_NAMESPACE_UID_ATTEMPT". */
static bool offer_kubernetes_name(struct name_search *search, char *rest)
{
	const char *prefix = strsep(&rest, "_");
	const char *container = strsep(&rest, "_");
	const char *pod = strsep(&rest, "_");
	const char *namespace = strsep(&rest, "_");
	const char *uid = strsep(&rest, "_");

	if (!rest || strcmp(prefix, "k8s") || !uid[0] || strcmp(uid, search->path->pod_uid))
		return false;
	name_offer(search->container, container);
	name_offer(search->pod, pod);
	name_offer(search->namespace, namespace);
	return true;
}

void name_offer_container(struct name_search *search, const char *text)
{
	char *copy = text ? xstrdup(text) : NULL;

	if (copy && !offer_kubernetes_name(search, copy))
		name_offer(search->container, text);
	free(copy);
}
