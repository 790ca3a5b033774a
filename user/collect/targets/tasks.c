// SPDX-License-Identifier: MIT
#include "collect/targets/tasks.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hashmap.h"
#include "base/memory.h"

/* A descendant can fork between the listing and its flag; the next listing finds the child. */
#define TREE_ROUNDS 4

struct task_list {
	struct task_record *records;
	size_t count;
	struct hashmap leaders; /* by global pid */
};

static int task_list_take(struct task_list *tasks, const struct programs *programs,
			  struct error *error)
{
	*tasks = (struct task_list){ 0 };
	if (programs_list_tasks(programs, &tasks->records, &tasks->count, error))
		return -1;
	for (size_t i = 0; i < tasks->count; i++) {
		struct task_record *record = &tasks->records[i];

		if (record->global_tid == record->global_pid)
			hashmap_put(&tasks->leaders, &record->global_pid,
				    sizeof(record->global_pid), record);
	}
	return 0;
}

static void task_list_free(struct task_list *tasks)
{
	hashmap_clear(&tasks->leaders, NULL);
	free(tasks->records);
}

static const struct task_record *task_list_find(const struct task_list *tasks, pid_t tid)
{
	for (size_t i = 0; i < tasks->count; i++)
		if (tasks->records[i].tid == tid)
			return &tasks->records[i];
	return NULL;
}

static int explain_absence(pid_t id, bool is_process, struct error *error)
{
	const char *kind = is_process ? "process" : "thread";

	if (!task_is_gone(id)) {
		error_set(error, EACCES, "%s %d exists, but this kernel does not show it to BPF",
			  kind, id);
		return error_hint(error,
				  "whoever runs this host has hidden it; choose another target");
	}
	error_set(error, ESRCH, "no such %s: %d", kind, id);
	return error_hint(
		error,
		"it has exited, or is in another PID namespace; 'ps -e%s' lists the ids here",
		is_process ? "" : "L");
}

static int flag_named(struct task_targets *targets, const struct task_list *tasks, const pid_t *ids,
		      size_t count, enum tid_flag flag, struct error *error)
{
	const bool is_process = flag == TID_TARGET_PROCESS;

	for (size_t i = 0; i < count; i++) {
		const struct task_record *record = task_list_find(tasks, ids[i]);
		struct named_task *named = &targets->named[targets->named_count];

		if (!record)
			return explain_absence(ids[i], is_process, error);
		named->id = is_process ? record->pid : record->tid;
		named->global_id = is_process ? record->global_pid : record->global_tid;
		named->flag = flag;
		named->is_leader = record->tid == record->pid;
		maps_set_tid_flag(targets->maps, named->global_id, flag);
		targets->named_count++;
	}
	return 0;
}

/* bpfstat itself, and what it starts, is not counted as a descendant of the shell that ran it. */
static bool descends_from_target(const struct task_targets *targets, const struct task_list *tasks,
				 const struct task_record *record, pid_t self)
{
	for (size_t depth = 0; record && depth < tasks->count; depth++) {
		if (maps_has_tid_flag(targets->maps, record->global_pid, TID_TARGET_PROCESS))
			return true;
		if (record->pid == self)
			break;
		record = hashmap_get(&tasks->leaders, &record->global_ppid,
				     sizeof(record->global_ppid));
	}
	return false;
}

/* Counts the descendants that are not targets yet, and makes them targets if `include`. */
static size_t find_descendants(const struct task_targets *targets, const struct task_list *tasks,
			       bool include)
{
	const struct hashmap_entry *entry;
	const pid_t self = getpid();
	size_t count = 0;

	hashmap_for_each(entry, &tasks->leaders) {
		const struct task_record *leader = entry->value;

		if (maps_has_tid_flag(targets->maps, leader->global_pid,
				      TID_TARGET_PROCESS | TID_TARGET) ||
		    !descends_from_target(targets, tasks, leader, self))
			continue;
		count++;
		if (include)
			maps_set_tid_flag(targets->maps, leader->global_pid, TID_TARGET_PROCESS);
	}
	return count;
}

/* Without inheritance the hooks do not match by process, as that would take in new threads. */
static void flag_present_threads(const struct task_targets *targets, const struct task_list *tasks)
{
	for (size_t i = 0; i < tasks->count; i++)
		if (maps_has_tid_flag(targets->maps, tasks->records[i].global_pid,
				      TID_TARGET_PROCESS))
			maps_set_tid_flag(targets->maps, tasks->records[i].global_tid, TID_TARGET);
}

static int flag_tree(const struct task_targets *targets, struct task_list *tasks,
		     const struct programs *programs, struct error *error)
{
	for (int round = 0; find_descendants(targets, tasks, true) && round < TREE_ROUNDS;
	     round++) {
		task_list_free(tasks);
		if (task_list_take(tasks, programs, error))
			return -1;
	}
	return 0;
}

static int flag_all(struct task_targets *targets, const struct target *target,
		    struct task_list *tasks, const struct programs *programs, struct error *error)
{
	if (flag_named(targets, tasks, target->pids, target->pid_count, TID_TARGET_PROCESS,
		       error) ||
	    flag_named(targets, tasks, target->tids, target->tid_count, TID_TARGET, error))
		return -1;
	if (!target->with_descendants)
		targets->uncounted_descendants = find_descendants(targets, tasks, false);
	else if (flag_tree(targets, tasks, programs, error))
		return -1;
	if (target->no_inherit)
		flag_present_threads(targets, tasks);
	return 0;
}

static bool start_watch(struct task_targets *targets)
{
	const struct named_task *named = &targets->named[targets->watched];
	const enum watched_kind as_thread = named->is_leader ? WATCHED_LEADER : WATCHED_THREAD;

	return exit_watch_start(&targets->watch, named->id,
				named->flag == TID_TARGET_PROCESS ? WATCHED_PROCESS : as_thread,
				targets->epoll_fd);
}

int task_targets_resolve(struct task_targets *targets, const struct target *target,
			 const struct programs *programs, struct error *error)
{
	struct task_list tasks;
	int status = task_list_take(&tasks, programs, error);

	targets->named = xcalloc(target->pid_count + target->tid_count, sizeof(*targets->named));
	if (!status)
		status = flag_all(targets, target, &tasks, programs, error);
	task_list_free(&tasks);
	if (!status && targets->named_count && !start_watch(targets))
		return error_system(error, errno, "cannot watch for the targets' exit");
	return status;
}

static bool watched_is_gone(const struct task_targets *targets)
{
	const struct named_task *named = &targets->named[targets->watched];

	/* The birth of another task with this id clears the flag. */
	return !maps_has_tid_flag(targets->maps, named->global_id, named->flag) ||
	       exit_watch_is_over(&targets->watch);
}

bool task_targets_gone(struct task_targets *targets)
{
	while (targets->watched < targets->named_count && watched_is_gone(targets)) {
		exit_watch_stop(&targets->watch);
		/* Its first descriptor is one just given up, so the limit cannot refuse it. */
		if (++targets->watched < targets->named_count)
			start_watch(targets);
	}
	return targets->named_count && targets->watched == targets->named_count;
}

void task_targets_free(struct task_targets *targets)
{
	exit_watch_stop(&targets->watch);
	free(targets->named);
}
