/* SPDX-License-Identifier: MIT */
/* Flags the processes and threads that were named as targets, and notices when all are gone. */
#ifndef BPFSTAT_COLLECT_TARGETS_TASKS_H
#define BPFSTAT_COLLECT_TARGETS_TASKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "collect/loading/programs.h"
#include "collect/maps.h"
#include "collect/targets/exit_watch.h"
#include "collect/targets/target.h"

struct named_task {
	pid_t id;
	uint32_t global_id;
	enum tid_flag flag;
	bool is_leader;
};

struct task_targets {
	const struct maps *maps;
	int epoll_fd;

	/* Only the first that lives is watched, so any number of them cost the same. */
	struct named_task *named;
	size_t named_count;
	size_t watched;
	struct exit_watch watch;

	size_t uncounted_descendants;
};

/* The hooks must be attached. Free the targets whatever the result. */
int task_targets_resolve(struct task_targets *targets, const struct target *target,
			 const struct programs *programs, struct error *error);

/* Until this is true, `epoll_fd` becomes readable when it is worth asking again. */
bool task_targets_gone(struct task_targets *targets);
void task_targets_free(struct task_targets *targets);

#endif
