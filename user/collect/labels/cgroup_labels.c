// SPDX-License-Identifier: MIT
#include "collect/labels/cgroup_labels.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "collect/labels/cgroup_path.h"
#include "collect/labels/runtimes/runtime.h"

static bool is_name(const char *label, const char *stand_in)
{
	return label && strcmp(label, stand_in);
}

/* Either text may be "". */
static void improve(char **label, const char *name, const char *stand_in)
{
	const char *best = name[0] ? name : stand_in;

	if (is_name(*label, stand_in) || !best[0] || (*label && !strcmp(*label, best)))
		return;
	free(*label);
	*label = xstrdup(best);
}

void cgroup_labels_update(struct cgroup_labels *labels, const char *path, struct runtimes *runtimes)
{
	struct cgroup_path parsed;
	struct name_search search = { .path = &parsed };
	char short_id[SHORT_ID_DIGITS + 1] = "";
	const bool is_new = !labels->container && !labels->pod;

	cgroup_path_parse(&parsed, path);
	memcpy(short_id, parsed.container_id, SHORT_ID_DIGITS);
	if (runtimes && (short_id[0] || parsed.pod_uid[0]) && (is_new || labels->lacks_name))
		runtimes_search(runtimes, &search);

	improve(&labels->service, parsed.service, "");
	improve(&labels->container, search.container, short_id);
	improve(&labels->pod, search.pod, parsed.pod_uid);
	improve(&labels->namespace, search.namespace, "");
	/* A pod's name comes with its namespace. */
	labels->lacks_name = (short_id[0] && !is_name(labels->container, short_id)) ||
			     (labels->pod && !labels->namespace);
}

void cgroup_labels_free(struct cgroup_labels *labels)
{
	free(labels->service);
	free(labels->container);
	free(labels->pod);
	free(labels->namespace);
	*labels = (struct cgroup_labels){ 0 };
}
