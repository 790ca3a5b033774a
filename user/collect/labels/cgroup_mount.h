/* SPDX-License-Identifier: MIT */
/* Which cgroup hierarchy to follow, and where this process sees it. */
#ifndef BPFSTAT_COLLECT_LABELS_CGROUP_MOUNT_H
#define BPFSTAT_COLLECT_LABELS_CGROUP_MOUNT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "bpf/abi.h"

struct cgroup_mount {
	enum cgroup_hierarchy hierarchy;
	char *point;
	/* The path of the cgroup at the mount point: "" unless only a subtree is mounted. */
	char *prefix;
	uint64_t id; /* of that cgroup */
	/* Made outside our cgroup namespace: paths start at its top, unlike those of /proc. */
	bool is_foreign;
};

/* Takes v2 where it is mounted, else v1's perf_event. Free the mount whatever the result. */
int cgroup_mount_find(struct cgroup_mount *mount, struct error *error);
void cgroup_mount_free(struct cgroup_mount *mount);

/* A folder of the mount. */
struct cgroup_folder {
	uint64_t id;
	uint64_t parent_id; /* 0 for the mount point */
	const char *name;
	const char *path; /* from the root */
};

/* Each folder before those below it, by name. */
void cgroup_mount_walk(const struct cgroup_mount *mount,
		       void (*visit)(void *context, const struct cgroup_folder *folder),
		       void *context);
/* From the root, for the caller to free. `below_mount` is "", or starts with a slash. */
char *cgroup_mount_path(const struct cgroup_mount *mount, const char *below_mount);

#endif
