/* SPDX-License-Identifier: MIT */
/* The events that follow from the scheduler's own books on a task. */
#ifndef BPFSTAT_BPF_SCHED_STATS_H
#define BPFSTAT_BPF_SCHED_STATS_H

#include "task.h"

/* How much of a thread's recent time decides its split between user and system. */
#define SPLIT_MEMORY_NS 4000000000ULL
/* Times are multiplied in units of about a microsecond, so that they cannot overflow. */
#define SPLIT_SHIFT 10

static __always_inline void forget_sched_stats(__u32 account)
{
	struct sched_memory *memory = array_at(&sched_memories, account);

	if (memory)
		*memory = (struct sched_memory){};
}

static __always_inline void begin_sched_stats(struct cpu_state *cpu, const struct task_struct *task)
{
	const struct sched_memory *memory = array_at(&sched_memories, cpu->payer);

	cpu->stats_at_start = task_sched_stats(task);
	cpu->stats_valid = true;
	/*
	 * A wait that a migration interrupted is booked in part while the task is off CPU. So go
	 * on from its last slice here, unless it has run uncounted since.
	 */
	if (memory && cpu->payer < settings.slot_count &&
	    memory->next_slice == task_slice_number(task))
		cpu->stats_at_start.run_delay_ns = memory->run_delay_ns;
}

/*
 * The kernel only samples the mode at each tick, and a thread can catch more ticks than its share.
 * As for rusage, the samples give a ratio, by which the time that was measured is divided.
 */
static __always_inline __u64 system_part(struct sched_memory *memory,
					 const struct sched_stats *sampled, __u64 slice_ns)
{
	__u64 due, part;

	memory->sampled_ns += sampled->user_ns + sampled->system_ns;
	memory->sampled_system_ns += sampled->system_ns;
	memory->ran_ns += slice_ns;
	due = (memory->ran_ns >> SPLIT_SHIFT) * (memory->sampled_system_ns >> SPLIT_SHIFT) /
		      ((memory->sampled_ns >> SPLIT_SHIFT) + 1)
	      << SPLIT_SHIFT;
	part = due > memory->system_ns ? due - memory->system_ns : 0;
	if (part > slice_ns)
		part = slice_ns;
	memory->system_ns += part;

	if (memory->ran_ns > SPLIT_MEMORY_NS) {
		memory->sampled_ns /= 2;
		memory->sampled_system_ns /= 2;
		memory->ran_ns /= 2;
		memory->system_ns /= 2;
	}
	return part;
}

static __always_inline void add_sched_stats(struct tally *tally, const struct sched_stats *stats)
{
	struct sched_stats *sum = (struct sched_stats *)&tally->deltas[settings.counter_count];

	sum->voluntary_switches += stats->voluntary_switches;
	sum->run_delay_ns += stats->run_delay_ns;
	sum->user_ns += stats->user_ns;
	sum->system_ns += stats->system_ns;
}

static __noinline void charge_sched_stats(const struct cpu_state *cpu,
					  const struct task_struct *task, struct tally *own,
					  struct tally *total, __u64 slice_ns)
{
	struct sched_memory *memory = array_at(&sched_memories, cpu->payer);
	const struct sched_stats end = task_sched_stats(task), *start = &cpu->stats_at_start;
	struct sched_stats stats = {};

	if (!memory)
		return;
	memory->run_delay_ns = end.run_delay_ns;
	memory->next_slice = task_slice_number(task);
	if (cpu->stats_valid) {
		stats.voluntary_switches = end.voluntary_switches - start->voluntary_switches;
		stats.run_delay_ns = end.run_delay_ns - start->run_delay_ns;
		stats.user_ns = end.user_ns - start->user_ns;
		stats.system_ns = end.system_ns - start->system_ns;
	}
	/* Idle time is neither. */
	if (!task->pid)
		slice_ns = 0;
	stats.system_ns = system_part(memory, &stats, slice_ns);
	stats.user_ns = slice_ns - stats.system_ns;
	add_sched_stats(own, &stats);
	add_sched_stats(total, &stats);
}

#endif
