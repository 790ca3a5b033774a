/* SPDX-License-Identifier: MIT */
/* A thread that is moved to another cgroup while it runs: its CPU is told when, and how often. */
#ifndef BPFSTAT_BPF_MOVES_H
#define BPFSTAT_BPF_MOVES_H

#include "task.h"

/* Global, so that the verifier checks it once. */
int tell_cpu_of_move(__u32 number, __u64 cgroup, __u32 pid);

#if !LEAN
/* Going by the thread's cgroup leaves out other hierarchies, and most threads that stay behind. */
__noinline int tell_cpu_of_move(__u32 number, __u64 cgroup, __u32 pid)
{
	struct cpu_state *cpu = array_at(&cpus, number);
	const struct task_struct *task = cpu ? (const void *)cpu->task : NULL;

	if (!cpu || (__u32)BPF_CORE_READ(task, tgid) != pid || (__u64)task_cgroup(task) != cgroup)
		return 0;
	/* The thread that makes the move is cut now, so its CPU need not hear of one move. */
	if (number == bpf_get_smp_processor_id() && !cpu->moves)
		return 0;
	cpu->moved_ns = shared.last_move_ns;
	cpu->moved_to = cgroup;
	__sync_fetch_and_add(&cpu->moves, 1);
	return 0;
}
#endif

/* Before the task's cgroup is looked at, so that a move is either seen or told. */
static __always_inline void await_moves(struct cpu_state *cpu, const struct task_struct *task)
{
	if (!tracks_cgroups())
		return;
	cpu->task = (__u64)task;
	cpu->moves = 0;
	barrier();
}

/* A move takes effect before it is told, so the task may be one further than `moves` says. */
static __always_inline bool moved_twice(const struct cpu_state *cpu, const struct task_struct *task)
{
	return cpu->moves > 1 || (cpu->moves && (__u64)task_cgroup(task) != cpu->moved_to);
}

/* The kernel moves one process, or thread, at a time. */
static __always_inline void tell_of_move(__u64 cgroup, const struct task_struct *moved)
{
	const __u32 pid = BPF_CORE_READ(moved, tgid);

	shared.last_move_ns = bpf_ktime_get_ns();
#pragma nounroll
	for (__u32 number = 0; number < settings.cpu_count; number++)
		tell_cpu_of_move(number, cgroup, pid);
}

#endif
