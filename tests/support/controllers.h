/* SPDX-License-Identifier: MIT */
/* Cgroups that limit their threads, under v1 or v2, for as long as one test lasts. */
#ifndef BPFSTAT_SUPPORT_CONTROLLERS_H
#define BPFSTAT_SUPPORT_CONTROLLERS_H

#include "support/scratch.h"

/* Its `path` is of use to bpfstat only under v2. */
struct controlled {
	struct cgroup cgroup;
	bool is_v2;
};

/* A new cgroup of the CPU controller, with no quota. */
struct controlled controlled_cpu(void);
struct controlled controlled_cpu_below(struct controlled parent);
void controlled_set_quota(struct controlled group, int quota_ms, int period_ms);
/* From cpu.stat. */
uint64_t controlled_throttled_ns(struct controlled group);

/* A new cgroup of that controller. What is frozen there cannot be killed. */
struct cgroup controlled_v1_freezer(void);

/* A block device on which a read of that cgroup takes minutes. */
struct slow_disk {
	const char *device;
	const char *folder;
	const char *limit_path;
	const char *no_limit;
};

struct slow_disk *slow_disk_new(void);
/* Call it once the reader has started: it cannot be killed until the limit is lifted. */
void slow_disk_lift_at_the_end(struct slow_disk *disk);

#endif
