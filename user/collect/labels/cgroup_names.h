/* SPDX-License-Identifier: MIT */
/* The paths and labels of the cgroups that the hooks announce, kept while anything refers to them.
 */
#ifndef BPFSTAT_COLLECT_LABELS_CGROUP_NAMES_H
#define BPFSTAT_COLLECT_LABELS_CGROUP_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/hashmap.h"
#include "collect/labels/cgroup_labels.h"
#include "collect/labels/cgroup_mount.h"
#include "collect/maps.h"

struct cgroup_names {
	const struct cgroup_mount *mount;
	struct runtimes *runtimes; /* its own; NULL unless containers or pods are to be named */
	struct hashmap nodes;
	uint64_t *pending; /* the ids that have not been looked up yet */
	size_t pending_count, pending_capacity;
	size_t kept;     /* by the last sweep */
	bool has_walked; /* the file system, for this snapshot */
	uint64_t unnamed;
};

void cgroup_names_learn(struct cgroup_names *names, const struct cgroup_record *record,
			size_t size);
/* Once the ring is empty. A container's files go with it, which may be before the next snapshot. */
void cgroup_names_look_up_pending(struct cgroup_names *names);

/*
 * Valid until the next sweep. A name that did not fit in the ring is sought in the file system.
 * NULL if the cgroup has gone from there too.
 */
const char *cgroup_names_path(struct cgroup_names *names, uint64_t id);

/* After the path has been asked for, and as long valid. NULL if that is. */
const struct cgroup_labels *cgroup_names_labels(const struct cgroup_names *names, uint64_t id);

/* Before each snapshot. Now and then it forgets the cgroups that no account is in, as do the hooks.
 */
void cgroup_names_sweep(struct cgroup_names *names, const struct maps *maps);
void cgroup_names_free(struct cgroup_names *names);

#endif
