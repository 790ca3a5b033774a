/* SPDX-License-Identifier: MIT */
/* The paths of the cgroups that the hooks have announced, kept while anything refers to them. */
#ifndef BPFSTAT_COLLECT_LABELS_CGROUP_NAMES_H
#define BPFSTAT_COLLECT_LABELS_CGROUP_NAMES_H

#include <stddef.h>
#include <stdint.h>

#include "base/hashmap.h"
#include "collect/labels/cgroup_mount.h"
#include "collect/loading/programs.h"
#include "collect/maps.h"

struct cgroup_names {
	const struct cgroup_mount *mount;
	struct hashmap nodes;
	size_t kept; /* by the last sweep */
	uint64_t unnamed;
};

void cgroup_names_learn(struct cgroup_names *names, const struct cgroup_record *record);

/* Valid until the next sweep. A cgroup whose name was lost is "[unknown]". */
const char *cgroup_names_path(struct cgroup_names *names, uint64_t id);

/* Now and then forgets, here and in the hooks, the cgroups that no account is in. */
void cgroup_names_sweep(struct cgroup_names *names, const struct maps *maps,
			const struct programs *programs);
void cgroup_names_free(struct cgroup_names *names);

#endif
