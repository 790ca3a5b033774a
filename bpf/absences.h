/* SPDX-License-Identifier: MIT */
/* An account's absence: noting how a wait begins, and measuring it later. No tally changes here. */
#ifndef BPFSTAT_BPF_ABSENCES_H
#define BPFSTAT_BPF_ABSENCES_H

#include "sleeps.h"

/* Global, so that the verifier checks each once. They go by the absence's bare address. */
int describe_absence(__u32 index, __u64 now_ns);
int measure_absence(const struct absence *absence, __u64 until_ns, struct wait_so_far *wait);
int correct_absence(__u32 index, __u64 edge_ns, __u64 ran_ns, __u32 runs);

static __always_inline bool tracks_waits(void)
{
	return WAITS && kernel_times_queues();
}

static __always_inline const struct task_struct *absent_task(const struct absence *absence)
{
	return (const void *)absence->task;
}

static __always_inline void join_queue(struct absence *absence, __u64 queue)
{
	absence->queue = queue;
	if (queue)
		absence->throttled_ns = throttled_so_far(queue, 0);
}

/* With WAIT_NONE, the task stays on its CPU. */
static __always_inline void begin_absence(struct absence *absence, const struct task_struct *task,
					  bool is_here, enum wait wait, __u64 now_ns)
{
	absence->since_ns = now_ns;
	absence->wait = wait;
	absence->is_unsure = false;
	absence->is_aside = task_is_set_aside(task, is_here);
	absence->run_delay_ns = task_run_delay(task, is_here, now_ns);
	absence->arrivals = TASK_READ(is_here, task, sched_info.pcount);
	join_queue(absence, wait == WAIT_RUNQUEUE ? task_quota_queue(task, is_here) : 0);
}

/* How often the task has got a CPU since. */
static __always_inline __s16 arrivals_since(const struct absence *absence,
					    const struct task_struct *task, bool is_here)
{
	const __u16 arrivals = TASK_READ(is_here, task, sched_info.pcount);

	return (__s16)(arrivals - *(const volatile __u16 *)&absence->arrivals);
}

static __always_inline void measure_throttling(const struct absence *absence,
					       const struct task_struct *task, __u64 now_ns,
					       struct wait_so_far *wait)
{
	const __u64 total_ns = throttled_so_far(absence->queue, now_ns);
	const __u64 queue = (__u64)BPF_CORE_READ(task, se.cfs_rq);

	wait->throttled_ns =
		at_most(time_between(absence->throttled_ns, total_ns), wait->queued_ns);
	if (!kernel_times_throttling() && wait->throttled_ns)
		wait->throttling_is_unsure = true;
	/* After a migration it may have been held up again, or no longer. */
	if (!kernel_throttles_tasks() && queue != absence->queue &&
	    (wait->throttled_ns || throttled_so_far(queue, now_ns)))
		wait->throttling_is_unsure = true;
}

/*
 * run_delay goes by a clock that starts a slice at the wake-up, so it can be microseconds off
 * the hooks'. Where a thread's times must add up, it gives way.
 */
static __always_inline void measure_wait_to(const struct absence *absence,
					    const struct task_struct *task, bool is_here,
					    __u64 until_ns, __u64 run_delay_ns,
					    struct wait_so_far *wait)
{
	const __u64 length_ns = time_between(absence->since_ns, until_ns);

	*wait = (struct wait_so_far){
		.since_ns = absence->since_ns,
		.queued_ns = time_between(absence->run_delay_ns, run_delay_ns),
		.cpu = is_here ? bpf_get_smp_processor_id() : task_cpu(task),
		.wait = absence->wait ?: WAIT_OTHER,
		.is_unsure = absence->is_unsure || !absence->wait ||
			     arrivals_since(absence, task, is_here) > 1,
	};
	if (wants_sleeps() &&
	    (wait->queued_ns > length_ns || (wait->wait == WAIT_RUNQUEUE && !wait->is_unsure)))
		wait->queued_ns = length_ns;
	if (wants_throttling() && absence->queue)
		measure_throttling(absence, task, is_here ? 0 : until_ns, wait);
}

static __always_inline void measure_wait(const struct absence *absence,
					 const struct task_struct *task, bool is_here,
					 __u64 until_ns, struct wait_so_far *wait)
{
	measure_wait_to(absence, task, is_here, until_ns, task_run_delay(task, is_here, until_ns),
			wait);
}

/* Leaves the part before the edge to the reader. Throttling comes first in a wait, as a rule. */
static __always_inline void hand_over(struct absence *absence, const struct wait_so_far *wait,
				      __u64 until_ns, __u64 edge_ns)
{
	const __u64 queued_ns = time_between(time_between(edge_ns, until_ns), wait->queued_ns);

	absence->handover = *wait;
	absence->handover.queued_ns = queued_ns;
	absence->handover.throttled_ns = at_most(wait->throttled_ns, queued_ns);
	/* A full barrier: whoever sees the absence change after this, sees this too. */
	__sync_lock_test_and_set(&absence->edge_ns, edge_ns);
}

#if WAITS
/* For an account that is being opened. The life of a task that is yet to run is all one wait. */
__noinline int describe_absence(__u32 index, __u64 now_ns)
{
	struct absence *absence = array_at(&absences, index);
	const struct task_struct *task = absence ? absent_task(absence) : NULL;

	if (!tracks_waits() || !absence)
		return 0;
	begin_absence(absence, task, false,
		      task_is_on_cpu(task) ? WAIT_NONE : task_wait(task, false, absence), now_ns);
	if (absence->wait && !BPF_CORE_READ(task, sched_info.pcount)) {
		absence->since_ns = BPF_CORE_READ(task, start_time);
		absence->wait = WAIT_OTHER;
		absence->run_delay_ns = 0;
	}
	absence->born_ns = absence->since_ns;
	return 0;
}

__noinline int measure_absence(const struct absence *absence, __u64 until_ns,
			       struct wait_so_far *wait)
{
	if (tracks_waits() && absence && wait)
		measure_wait(absence, absent_task(absence), false, until_ns, wait);
	return 0;
}

/*
 * The task has run unseen, for `ran_ns`. Its waits before and after that become one, which is so
 * much shorter. All up to the edge is the reader's already.
 */
__noinline int correct_absence(__u32 index, __u64 edge_ns, __u64 ran_ns, __u32 runs)
{
	struct absence *absence = array_at(&absences, index);
	const struct task_struct *task = absence ? absent_task(absence) : NULL;
	enum wait wait;

	if (!tracks_waits() || !absence || !task)
		return 0;
	if (absence->handover.since_ns == absence->since_ns) {
		absence->run_delay_ns += absence->handover.queued_ns;
		absence->throttled_ns += absence->handover.throttled_ns;
	}
	absence->since_ns += time_between(absence->since_ns, edge_ns) + ran_ns;
	absence->arrivals = BPF_CORE_READ(task, sched_info.pcount);
	absence->is_aside = task_is_set_aside(task, false);
	wait = task_wait(task, false, absence);
	if (runs != 1 || !wait_is_sleep(wait) ||
	    (wait_is_sleep(absence->wait) && absence->wait != wait))
		absence->is_unsure = true;
	if (wait_is_sleep(wait) || !wait_is_sleep(absence->wait))
		absence->wait = wait_is_sleep(wait) ? wait : WAIT_OTHER;
	if (!absence->queue && wait == WAIT_RUNQUEUE)
		join_queue(absence, task_quota_queue(task, false));
	return 0;
}
#endif

static __always_inline void open_absence(__u32 index, const struct task_struct *task, __u64 now_ns)
{
	struct absence *absence = array_at(&absences, index);

	if (!absence)
		return;
	/* The scan passes it by until it has a time. */
	*absence = (struct absence){ .task = (__u64)task, .registers = task_registers(task) };
	describe_absence(index, now_ns);
}

#endif
