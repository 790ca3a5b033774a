/* SPDX-License-Identifier: MIT */
/*
 * Cgroups as targets. A target is a path, whichever cgroup has it at the time. The hooks know paths
 * by their hashes. They cannot run a pattern, so with one they count every cgroup, until the
 * reader has seen its name and ruled it out.
 */
#ifndef BPFSTAT_COLLECT_TARGETS_CGROUPS_H
#define BPFSTAT_COLLECT_TARGETS_CGROUPS_H

#include <regex.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/hashmap.h"
#include "collect/labels/cgroup_mount.h"
#include "collect/targets/target.h"
#include "model/snapshot.h"

/* One that was named in full. */
struct named_cgroup {
	char *folder;
	const char *below_mount; /* the end of that */
	const char *label;
	char *stand_in; /* the path of any cgroup below it whose name was lost */
	bool is_missing;
};

struct subtree_list {
	struct subtree *items;
	size_t count;
	size_t capacity;
};

struct cgroup_targets {
	const struct cgroup_mount *mount;
	struct named_cgroup *named;
	size_t named_count;
	size_t next_to_check;
	regex_t *patterns;
	size_t pattern_count;
	struct cgroup_search *search; /* only while names are being resolved */

	struct subtree_list at_start; /* those named, and what the patterns matched */
	struct hashmap paths;         /* of those */
	struct subtree_list matches;  /* in this snapshot */
	struct hashmap verdicts;      /* likewise, by path */
};

/* A cgroup that is named twice is listed once. Free the targets whatever the result. */
int cgroup_targets_resolve(struct cgroup_targets *targets, const struct target *target,
			   const struct cgroup_mount *mount, struct error *error);
void cgroup_targets_free(struct cgroup_targets *targets);

uint64_t cgroup_target_hash(const struct named_cgroup *named, uint64_t seed);

/* Before each snapshot. Empties `matches`, and warns of a target that has gone. */
void cgroup_targets_refresh(struct cgroup_targets *targets);
/* Whether the path is at or below a target. Adds to `matches`. */
bool cgroup_targets_contain(struct cgroup_targets *targets, const char *path);

#endif
