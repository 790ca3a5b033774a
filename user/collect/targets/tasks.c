// SPDX-License-Identifier: MIT
#include "collect/targets/tasks.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hashmap.h"
#include "base/memory.h"

/* A descendant can fork between the census and its mark; the next census finds the child. */
#define TREE_ROUNDS 4

struct census {
	struct task_record *records;
	size_t count;
	struct hashmap leaders; /* by global pid */
};

static int census_take(struct census *census, const struct programs *programs, struct error *error)
{
	*census = (struct census){ 0 };
	if (programs_census(programs, &census->records, &census->count, error))
		return -1;
	for (size_t i = 0; i < census->count; i++) {
		struct task_record *record = &census->records[i];

		if (record->global_tid == record->global_pid)
			hashmap_put(&census->leaders, &record->global_pid,
				    sizeof(record->global_pid), record);
	}
	return 0;
}

static void census_free(struct census *census)
{
	hashmap_clear(&census->leaders, NULL);
	free(census->records);
}

static const struct task_record *census_find(const struct census *census, pid_t tid)
{
	for (size_t i = 0; i < census->count; i++)
		if (census->records[i].tid == tid)
			return &census->records[i];
	return NULL;
}

static int explain_absence(pid_t id, bool is_process, struct error *error)
{
	const char *kind = is_process ? "process" : "thread";

	if (!task_is_gone(id)) {
		error_set(error, "%s %d exists, but this kernel does not show it to BPF", kind, id);
		return error_hint(error,
				  "whoever runs this host has hidden it; choose another target");
	}
	error_set(error, "no such %s: %d", kind, id);
	return error_hint(
		error,
		"it has exited, or is in another PID namespace; 'ps -e%s' lists the ids here",
		is_process ? "" : "L");
}

static int mark_named(struct task_targets *targets, const struct census *census, const pid_t *ids,
		      size_t count, enum mark mark, struct error *error)
{
	const bool is_process = mark == MARK_PROCESS;

	for (size_t i = 0; i < count; i++) {
		const struct task_record *record = census_find(census, ids[i]);
		struct named_task *named = &targets->named[targets->named_count];

		if (!record)
			return explain_absence(ids[i], is_process, error);
		named->id = is_process ? record->pid : record->tid;
		named->global_id = is_process ? record->global_pid : record->global_tid;
		named->mark = mark;
		named->is_leader = record->tid == record->pid;
		table_mark(targets->table, named->global_id, mark);
		targets->named_count++;
	}
	return 0;
}

/* bpfstat itself, and what it starts, is not counted as a descendant of the shell that ran it. */
static bool descends_from_target(const struct task_targets *targets, const struct census *census,
				 const struct task_record *record, pid_t self)
{
	for (size_t depth = 0; record && record->pid != self && depth < census->count; depth++) {
		if (table_has_mark(targets->table, record->global_pid, MARK_PROCESS))
			return true;
		record = hashmap_get(&census->leaders, &record->global_ppid,
				     sizeof(record->global_ppid));
	}
	return false;
}

/* Counts the descendants that are not targets yet, and makes them targets if `include`. */
static size_t find_descendants(const struct task_targets *targets, const struct census *census,
			       bool include)
{
	const struct hashmap_entry *entry;
	const pid_t self = getpid();
	size_t count = 0;

	hashmap_for_each(entry, &census->leaders) {
		const struct task_record *leader = entry->value;

		if (table_has_mark(targets->table, leader->global_pid,
				   MARK_PROCESS | MARK_THREAD) ||
		    !descends_from_target(targets, census, leader, self))
			continue;
		count++;
		if (include)
			table_mark(targets->table, leader->global_pid, MARK_PROCESS);
	}
	return count;
}

/* Without inheritance the hooks do not match by process, as that would take in new threads. */
static void mark_present_threads(const struct task_targets *targets, const struct census *census)
{
	for (size_t i = 0; i < census->count; i++)
		if (table_has_mark(targets->table, census->records[i].global_pid, MARK_PROCESS))
			table_mark(targets->table, census->records[i].global_tid, MARK_THREAD);
}

static int mark_tree(const struct task_targets *targets, struct census *census,
		     const struct programs *programs, struct error *error)
{
	for (int round = 0; find_descendants(targets, census, true) && round < TREE_ROUNDS;
	     round++) {
		census_free(census);
		if (census_take(census, programs, error))
			return -1;
	}
	return 0;
}

static int mark_all(struct task_targets *targets, const struct target *target,
		    struct census *census, const struct programs *programs, struct error *error)
{
	if (mark_named(targets, census, target->pids, target->pid_count, MARK_PROCESS, error) ||
	    mark_named(targets, census, target->tids, target->tid_count, MARK_THREAD, error))
		return -1;
	if (!target->with_descendants)
		targets->uncounted_descendants = find_descendants(targets, census, false);
	else if (mark_tree(targets, census, programs, error))
		return -1;
	if (target->no_inherit)
		mark_present_threads(targets, census);
	return 0;
}

static bool start_watch(struct task_targets *targets)
{
	const struct named_task *named = &targets->named[targets->watched];
	const enum watched_kind as_thread = named->is_leader ? WATCHED_LEADER : WATCHED_THREAD;

	return exit_watch_start(&targets->watch, named->id,
				named->mark == MARK_PROCESS ? WATCHED_PROCESS : as_thread,
				targets->epoll_fd);
}

int task_targets_resolve(struct task_targets *targets, const struct target *target,
			 const struct programs *programs, struct error *error)
{
	struct census census;
	int status = census_take(&census, programs, error);

	targets->named = xcalloc(target->pid_count + target->tid_count, sizeof(*targets->named));
	if (!status)
		status = mark_all(targets, target, &census, programs, error);
	census_free(&census);
	if (!status && targets->named_count && !start_watch(targets))
		return error_system(error, errno, "cannot watch for the targets' exit");
	return status;
}

static bool watched_is_gone(const struct task_targets *targets)
{
	const struct named_task *named = &targets->named[targets->watched];

	/* The birth of another task with this id clears the mark. */
	return !table_has_mark(targets->table, named->global_id, named->mark) ||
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
