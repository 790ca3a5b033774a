/* SPDX-License-Identifier: MIT */
/* Whose slices are counted. */
#ifndef BPFSTAT_COLLECT_TARGETS_TARGET_H
#define BPFSTAT_COLLECT_TARGETS_TARGET_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "base/cpu_list.h"

/* A name of a cgroup that has none of these is no regular expression. */
#define PATTERN_CHARACTERS "{}[]()|*+?^$"

/* Of processes, and of threads. */
#define TARGET_ID_LIMIT 65536

enum target_kind {
	TARGET_HOST,
	TARGET_COMMAND, /* the child that start() is given */
	TARGET_TASKS,
	TARGET_CGROUPS,
};

/* Ids are those of the caller's PID namespace. The arrays must outlive the collector. */
struct target {
	enum target_kind kind;
	char *const *command; /* its argv, to describe it by */
	bool hides_arguments;

	const pid_t *pids; /* the id of any of its threads stands for the process */
	size_t pid_count;
	const pid_t *tids;
	size_t tid_count;
	bool with_descendants; /* those of `pids` that already exist */
	bool no_inherit;       /* nothing that a target starts is a target */
	bool is_self; /* `pids` is the caller alone, whose threads may read their odometers */

	const char *const *cgroups; /* as typed; each with the cgroups below it */
	size_t cgroup_count;
	bool cgroup_patterns; /* a name that is no cgroup is tried as a regular expression */

	bool is_recorded; /* its ids mean nothing on this machine */

	bool has_cpus; /* count on `cpus` only */
	struct cpu_list cpus;
};

/* "process 412 (nginx)", "the whole host", "make -j8"; untrusted, for the caller to free. */
char *target_describe(const struct target *target);
/* A text that is the same for two targets if they name the same ids or cgroups. Likewise. */
char *target_key(const struct target *target);

#endif
