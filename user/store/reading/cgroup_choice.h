/* SPDX-License-Identifier: MIT */
/* Which recorded cgroups are at or below a target. The cgroups themselves may be long gone. */
#ifndef BPFSTAT_STORE_READING_CGROUP_CHOICE_H
#define BPFSTAT_STORE_READING_CGROUP_CHOICE_H

#include <regex.h>

#include "base/hashmap.h"
#include "collect/targets/target.h"
#include "model/rows/condition.h"

struct chosen_name {
	const char *typed;
	char *path; /* that it would be, as a path */
	bool is_pattern;
	regex_t pattern;
};

struct cgroup_choice {
	struct chosen_name *names;
	size_t name_count;
	struct hashmap verdicts; /* by path */
	struct hashmap matched;  /* likewise */
	struct subtree *matches; /* the targets that were met so far */
	size_t match_count;
	size_t match_capacity;
};

void cgroup_choice_init(struct cgroup_choice *choice, const struct target *target);
enum match cgroup_choice_judge(struct cgroup_choice *choice, const struct thread_sample *sample);
void cgroup_choice_free(struct cgroup_choice *choice);

#endif
