/* SPDX-License-Identifier: MIT */
/* From cgroups as people type them to their paths and ids. */
#ifndef BPFSTAT_COLLECT_TARGETS_CGROUPS_H
#define BPFSTAT_COLLECT_TARGETS_CGROUPS_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "collect/labels/cgroup_mount.h"
#include "collect/targets/target.h"

struct cgroup_targets {
	size_t count;
	uint64_t *ids;
	char **paths;
	char **labels;
};

/* A cgroup that is named twice is listed once. Free the targets whatever the result. */
int cgroup_targets_resolve(struct cgroup_targets *targets, const struct target *target,
			   const struct cgroup_mount *mount, struct error *error);
void cgroup_targets_free(struct cgroup_targets *targets);

#endif
