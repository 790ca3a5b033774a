/* SPDX-License-Identifier: MIT */
/* Facts about a task, and every difference between kernels in reading them. */
#ifndef BPFSTAT_BPF_TASK_H
#define BPFSTAT_BPF_TASK_H

#include "kernel_types.h"
#include "maps.h"

#include <bpf/bpf_core_read.h>

/* Global functions take no pointers to the kernel's objects. Negating one makes it a number. */
static __always_inline __u64 address_of(const void *object)
{
	__u64 negated = -(__u64)object;

	barrier_var(negated);
	return -negated;
}

static __always_inline bool task_is_at(const struct task_struct *task, __u64 address)
{
	__u64 own = (__u64)task;

	/* Else the compiler may go on with `address`, which the verifier will not let it follow. */
	barrier_var(own);
	return own == address;
}

static __always_inline bool task_is_dead(const struct task_struct *task)
{
	return task->__state == TASK_DEAD;
}

/* For a task that is exiting: it is the last of its process, or the others must follow. */
static __always_inline bool task_ends_process(const struct task_struct *task)
{
	return !task->signal->live.counter || task->signal->flags & SIGNAL_GROUP_EXIT;
}

static __always_inline bool task_is_execing(const struct task_struct *task)
{
	return BPF_CORE_READ_BITFIELD_PROBED(task, in_execve);
}

/* For a bare address. A kernel for one CPU has no such member, nor any task that runs elsewhere. */
static __always_inline bool task_is_on_cpu(const struct task_struct *task)
{
	return bpf_core_field_exists(task->on_cpu) && BPF_CORE_READ(task, on_cpu);
}

static __always_inline const struct comm *task_comm(const struct task_struct *task)
{
	return (const struct comm *)task->comm;
}

static __always_inline struct process_key task_process(const struct task_struct *task)
{
	return (struct process_key){ task->group_leader->start_time, task->tgid,
				     (__u32)task->self_exec_id };
}

static __always_inline struct upid pid_at_level(const struct pid *pid, __u32 level)
{
	struct upid upid = {};

	bpf_probe_read_kernel(&upid, sizeof(upid),
			      (const void *)&pid->numbers + level * sizeof(upid));
	return upid;
}

static __noinline __s32 nested_id(const struct pid *pid)
{
	struct upid upid;

	/* NULL once the task has been reaped, which can be before its last switch. */
	if (!pid || BPF_CORE_READ(pid, level) < shared.pid_level)
		return -1;
	upid = pid_at_level(pid, shared.pid_level);
	return (__u64)upid.ns == shared.pid_namespace ? upid.nr : -1;
}

/* The task's id in the reader's PID namespace, or -1. */
static __always_inline __s32 task_visible_id(const struct task_struct *task)
{
	return is_in_pid_namespace() ? nested_id(BPF_CORE_READ(task, thread_pid)) : task->pid;
}

/* It never runs in user mode. */
static __always_inline bool task_is_in_kernel(const struct task_struct *task)
{
	return task->flags & (PF_KTHREAD | PF_IO_WORKER);
}

/* From 1. It goes up as the task leaves a CPU, before the hook runs. */
static __always_inline __u64 task_slice_number(const struct task_struct *task)
{
	return task->nvcsw + task->nivcsw + 1;
}

/* How often it has left a CPU. Only differences matter. */
static __always_inline __u32 task_switches(const struct task_struct *task)
{
	return task->nvcsw + task->nivcsw;
}

/* For a member that a kernel has only if it was configured so. */
#define READ_IF_KEPT(total, member) (bpf_core_field_exists(member) && (*(total) = (member), true))

/* The kernel's own running total of a task event. False if this kernel keeps none. */
static __always_inline bool task_total(const struct task_struct *task, enum event_input event,
				       __u64 *total)
{
	switch (event) {
	case INPUT_VOLUNTARY_SWITCHES:
		*total = task->nvcsw;
		return true;
	case INPUT_INVOLUNTARY_SWITCHES:
		*total = task->nivcsw;
		return true;
	case INPUT_USER_TIME:
		*total = task->utime;
		return true;
	case INPUT_SYSTEM_TIME:
		*total = task->stime;
		return true;
	case INPUT_DISK_READ_BYTES:
		return READ_IF_KEPT(total, task->ioac.read_bytes);
	case INPUT_DISK_WRITE_BYTES:
		return READ_IF_KEPT(total, task->ioac.write_bytes);
	default:
		return false;
	}
}

/* A bare address, which only probing reads may follow. */
static __noinline const struct cgroup *task_cgroup(const struct task_struct *task)
{
	const struct css_set *set = BPF_CORE_READ(task, cgroups);
	const struct cgroup *state = NULL;

	if (settings.hierarchy == HIERARCHY_V2)
		return BPF_CORE_READ(set, dfl_cgrp);
	/* A cgroup starts with a controller's state, so its type serves to read one. */
	bpf_probe_read_kernel(&state, sizeof(void *),
			      (void *const *)&set->subsys + shared.v1_controller);
	return BPF_CORE_READ(state, self.cgroup);
}

static __always_inline __u64 task_cgroup_id(const struct task_struct *task)
{
	const struct cgroup *cgroup;

	if (!tracks_cgroups())
		return 0;
	if (settings.hierarchy == HIERARCHY_V2)
		return task->cgroups->dfl_cgrp->kn->id;
	cgroup = task_cgroup(task);
	return BPF_CORE_READ(cgroup, kn, id);
}

#endif
