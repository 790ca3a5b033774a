/* SPDX-License-Identifier: MIT */
/* What the scheduler knows of a task's time on a run queue, and of its quota. */
#ifndef BPFSTAT_BPF_RUN_QUEUE_H
#define BPFSTAT_BPF_RUN_QUEUE_H

#include "task.h"

/* Only the running task `is_here`, and can be read directly. Any other is a bare address. */
#define TASK_READ(is_here, task, member) ((is_here) ? (task)->member : BPF_CORE_READ(task, member))

/* Global, so that the verifier checks it once. */
__u64 throttled_so_far(__u64 address, __u64 now_ns);

static __always_inline __u64 time_between(__u64 from_ns, __u64 to_ns)
{
	return (__s64)(to_ns - from_ns) > 0 ? to_ns - from_ns : 0;
}

static __always_inline __u64 at_most(__u64 amount, __u64 limit)
{
	return amount < limit ? amount : limit;
}

static __always_inline bool kernel_times_queues(void)
{
	return bpf_core_field_exists(struct task_struct, sched_info);
}

/* The run queues' clock drifts against the hooks'. The reader has just updated its own queue's. */
static __always_inline void compare_clocks(void)
{
	const struct task_struct *reader = bpf_get_current_task_btf();
	const __u64 queue_ns = bpf_core_field_exists(reader->se.cfs_rq) ?
				       BPF_CORE_READ(reader, se.cfs_rq, rq, clock) :
				       reader->sched_info.last_arrival;

	shared.clock_ns = bpf_ktime_get_ns();
	shared.queue_clock_lag_ns = shared.clock_ns - queue_ns;
}

static __always_inline __u64 task_arrival_ns(const struct task_struct *task)
{
	return BPF_CORE_READ(task, sched_info.last_arrival) + shared.queue_clock_lag_ns;
}

/* The kernel books a wait only when it ends. A sleeper that is migrated can look queued. */
static __always_inline __u64 task_run_delay(const struct task_struct *task, bool is_here,
					    __u64 now_ns)
{
	const __u64 booked_ns = TASK_READ(is_here, task, sched_info.run_delay);
	const __u64 queued_ns = is_here ? 0 : BPF_CORE_READ(task, sched_info.last_queued);

	if (!queued_ns || BPF_CORE_READ(task, __state) != TASK_RUNNING)
		return booked_ns;
	return booked_ns + time_between(queued_ns + shared.queue_clock_lag_ns, now_ns);
}

/* For the task that a switch goes to: with the wait that the kernel is about to book. */
static __always_inline __u64 task_run_delay_on_arrival(const struct task_struct *task, __u64 now_ns)
{
	const __u64 queued_ns = task->sched_info.last_queued;
	const __u64 clock_ns = bpf_core_field_exists(task->se.cfs_rq) ?
				       BPF_CORE_READ(task, se.cfs_rq, rq, clock) :
				       now_ns - shared.queue_clock_lag_ns;

	return task->sched_info.run_delay + (queued_ns ? time_between(queued_ns, clock_ns) : 0);
}

/* For a bare address. False also in the moments in which it arrives on a CPU, or leaves. */
static __always_inline bool task_is_waiting(const struct task_struct *task)
{
	return BPF_CORE_READ(task, __state) == TASK_RUNNING ?
		       BPF_CORE_READ(task, sched_info.last_queued) :
		       !task_is_on_cpu(task);
}

/* For a bare address. */
static __always_inline __u32 task_cpu(const struct task_struct *task)
{
	if (bpf_core_field_exists(task->thread_info.cpu))
		return BPF_CORE_READ(task, thread_info.cpu);
	return bpf_core_field_exists(task->cpu) ? BPF_CORE_READ(task, cpu) : 0;
}

/* Else a whole queue is taken off the CPU, and a task can be woken into that. */
static __always_inline bool kernel_throttles_tasks(void)
{
	return bpf_core_field_exists(struct task_struct, throttled);
}

/* Else only the clock of load tracking does, which a slow or idle CPU bends. */
static __always_inline bool kernel_times_throttling(void)
{
	return bpf_core_field_exists(struct cfs_rq, throttled_clock_self_time);
}

static __always_inline bool kernel_tells_throttling(void)
{
	return kernel_times_throttling() ||
	       bpf_core_field_exists(struct cfs_rq, throttled_clock_pelt_time);
}

static __always_inline bool wants_throttling(void)
{
	return settings.wants_throttling && kernel_tells_throttling();
}

/* For a runnable task: the queue whose throttling would hold it up, or 0. */
static __always_inline __u64 task_quota_queue(const struct task_struct *task, bool is_here)
{
	if (!wants_throttling())
		return 0;
	if (kernel_throttles_tasks() ? !TASK_READ(is_here, task, throttled) :
				       !TASK_READ(is_here, task, se.depth) ||
					       TASK_READ(is_here, task, prio) < MAX_RT_PRIO)
		return 0;
	return (__u64)BPF_CORE_READ(task, se.cfs_rq);
}

#if WAITS
/* By its own quota or an ancestor's. An idle CPU's clock stands still, so `now_ns` may be later. */
__noinline __u64 throttled_so_far(__u64 address, __u64 now_ns)
{
	const struct cfs_rq *queue = (const void *)address;
	const struct rq *rq;
	__u64 total_ns, began_ns, clock_ns;

	if (!wants_throttling() || !queue)
		return 0;
	total_ns = kernel_times_throttling() ? BPF_CORE_READ(queue, throttled_clock_self_time) :
					       BPF_CORE_READ(queue, throttled_clock_pelt_time);
	if (!BPF_CORE_READ(queue, throttle_count))
		return total_ns;
	rq = BPF_CORE_READ(queue, rq);
	clock_ns = BPF_CORE_READ(rq, clock);
	now_ns = time_between(clock_ns + shared.queue_clock_lag_ns, now_ns);
	if (kernel_times_throttling()) {
		began_ns = BPF_CORE_READ(queue, throttled_clock_self);
	} else {
		began_ns = BPF_CORE_READ(queue, throttled_clock_pelt);
		clock_ns = BPF_CORE_READ(rq, clock_pelt) - BPF_CORE_READ(rq, lost_idle_time);
	}
	return total_ns + (began_ns ? time_between(began_ns, clock_ns + now_ns) : 0);
}
#endif

#endif
