/* SPDX-License-Identifier: MIT */
/* Finds a cgroup by what people call it: a service, container or pod, or its name in a table. */
#ifndef BPFSTAT_COLLECT_TARGETS_CGROUP_SEARCH_H
#define BPFSTAT_COLLECT_TARGETS_CGROUP_SEARCH_H

#include "base/error.h"
#include "collect/labels/cgroup_mount.h"

/* The cgroups that there were when it was made. */
struct cgroup_search;

/* `root` is as for runtimes_new(). */
struct cgroup_search *cgroup_search_new(const struct cgroup_mount *mount, const char *root);
/* Takes NULL too. */
void cgroup_search_free(struct cgroup_search *search);

/* Sets `path`, which the search owns, or NULL if none has that name. Fails if several do. */
int cgroup_search_find(const struct cgroup_search *search, const char *name, const char **path,
		       struct error *error);

#endif
