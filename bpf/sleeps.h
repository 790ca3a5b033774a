/* SPDX-License-Identifier: MIT */
/* What a task is asleep on: by its state, and by the system call that it is in. */
#ifndef BPFSTAT_BPF_SLEEPS_H
#define BPFSTAT_BPF_SLEEPS_H

#include "run_queue.h"

/* A clock's id is below this, and how a sleep reports the time left is too. */
#define SMALL_NUMBER 16

const volatile struct syscall_waits syscall_waits;

/* Global, so that the verifier checks it once. */
__u32 restarted_wait(__u64 address);

static __always_inline bool wants_sleeps(void)
{
	return settings.wants_sleeps;
}

static __always_inline bool kernel_is_x86(void)
{
	return bpf_core_field_exists(struct pt_regs___x86, orig_ax);
}

static __always_inline bool kernel_tells_syscalls(void)
{
	return (kernel_is_x86() || bpf_core_field_exists(struct pt_regs___arm64, syscallno)) &&
	       bpf_core_enum_value_exists(enum bpf_func_id, BPF_FUNC_task_pt_regs);
}

/* They stay where they are for life. 0 for a task that makes no system calls. */
static __always_inline __u64 task_registers(const struct task_struct *task)
{
	if (!wants_sleeps() || !kernel_tells_syscalls() || task_is_in_kernel(task))
		return 0;
	return bpf_task_pt_regs((struct task_struct *)task);
}

#if WAITS
/*
 * After a stop, three kinds of sleep go on under one number. Their arguments overlap: a timer's
 * begin with two small numbers, the others' with a pointer. Where poll has a boolean, a futex has
 * flags, of which one says that it has a timeout.
 */
__noinline __u32 restarted_wait(__u64 address)
{
	const struct task_struct *task = (const void *)address;
	const __u64 first = (__u64)BPF_CORE_READ(task, restart_block.poll.ufds);

	if ((__u32)first < SMALL_NUMBER && first >> 32 < SMALL_NUMBER)
		return WAIT_TIMER;
	return (__u32)BPF_CORE_READ(task, restart_block.poll.has_timeout) > 1 ? WAIT_FUTEX :
										WAIT_FD;
}
#endif

/* WAIT_NONE outside of a system call, or in one that has no sleep of its own. */
static __always_inline __u32 syscall_wait(const struct task_struct *task, bool is_here,
					  const struct absence *absence)
{
	const void *registers = (const void *)absence->registers;
	__u64 number;
	bool is_compat;
	__u32 wait;

	if (!kernel_tells_syscalls() || !registers)
		return WAIT_NONE;
	if (is_here)
		registers = (const void *)bpf_task_pt_regs((struct task_struct *)task);
	if (kernel_is_x86()) {
		number = TASK_READ(is_here, (const struct pt_regs___x86 *)registers, orig_ax) &
			 ~X32_SYSCALL_BIT;
		is_compat = TASK_READ(is_here, task, thread_info.status) & TS_COMPAT;
	} else {
		number = TASK_READ(is_here, (const struct pt_regs___arm64 *)registers, syscallno);
		is_compat = TASK_READ(is_here, task, thread_info.flags) & ARM64_TIF_32BIT;
	}
	barrier_var(number);
	if (number >= SYSCALL_LIMIT)
		return WAIT_NONE;
	wait = is_compat ? syscall_waits.compat[number] : syscall_waits.native[number];
	return wait == WAIT_RESTARTED ? restarted_wait(absence->task) : wait;
}

/* The v1 freezer changes this in a sleeper, and changes it back, without waking it. */
static __always_inline bool task_is_set_aside(const struct task_struct *task, bool is_here)
{
	return wants_sleeps() && TASK_READ(is_here, task, __state) & TASK_SET_ASIDE;
}

#define TASK_BIT(is_here, task, member) \
	((is_here) ? BPF_CORE_READ_BITFIELD(task, member) : \
		     BPF_CORE_READ_BITFIELD_PROBED(task, member))

/* For a task that is not on a CPU, or is leaving it of its own accord. */
static __always_inline enum wait task_wait(const struct task_struct *task, bool is_here,
					   const struct absence *absence)
{
	const __u32 state = TASK_READ(is_here, task, __state);
	__u32 by_call;

	if (state == TASK_RUNNING)
		return WAIT_RUNQUEUE;
	if (!wants_sleeps() || state & TASK_SET_ASIDE)
		return WAIT_OTHER;
	/* A parent in vfork passes for frozen too, but cannot be interrupted. */
	if (bpf_core_field_exists(task->frozen) && !(state & TASK_UNINTERRUPTIBLE) &&
	    TASK_BIT(is_here, task, frozen))
		return WAIT_OTHER;
	by_call = syscall_wait(task, is_here, absence);
	/* io_uring claims to wait for I/O even on a socket, but it can be interrupted. */
	if (by_call && (by_call == WAIT_DISK || !(state & TASK_UNINTERRUPTIBLE)))
		return by_call;
	if (TASK_BIT(is_here, task, in_iowait))
		return WAIT_DISK;
	return state & TASK_UNINTERRUPTIBLE ? WAIT_KERNEL : WAIT_OTHER;
}

#endif
