/* SPDX-License-Identifier: MIT */
/* Folders, files and cgroups that last as long as one test. */
#ifndef BPFSTAT_SUPPORT_SCRATCH_H
#define BPFSTAT_SUPPORT_SCRATCH_H

#include "support/test.h"

/* A new, empty folder; it is removed with all that is in it. */
const char *scratch_folder(void);
const char *scratch_folder_on_disk(void);
/* A path in a new folder. The file does not exist yet. */
const char *scratch_path(const char *name);

/* These take any path, and fail the test if they cannot do their job. */
char *scratch_read(const char *path);
/* Makes the folders above it, if need be. */
void scratch_write(const char *path, const char *text);
/* To a file of the kernel's, when the test ends. */
void scratch_write_at_the_end(const char *path, const char *text);

struct cgroup {
	const char *path;   /* from the root of the hierarchy: "/bpfstat-test-x1Yz2a" */
	const char *folder; /* the same below the mount point, for an actor's `cgroup` step */
};

/* Where cgroup v2 is mounted, else v1's perf_event. Skips the test if neither is. */
const char *cgroup_mount_point(void);
/* A new cgroup below the root. Make it before the programs that enter it. */
struct cgroup scratch_cgroup(void);
/* The same in a v1 hierarchy. Its mount point is NULL if there is none. */
const char *cgroup_v1_mount_point(const char *controller);
struct cgroup scratch_cgroup_in(const char *mount_point);
/* It goes with its parent, like any that the test makes there by itself. */
struct cgroup scratch_cgroup_below(struct cgroup parent, const char *name);
/* Removes it now, with those below it. Their programs must have exited. */
void scratch_cgroup_remove(struct cgroup cgroup);

#endif
