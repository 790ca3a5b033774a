/* SPDX-License-Identifier: MIT */
/*
 * Command lines, taken at exec, and who inherits them. These two hooks are loaded only for the
 * labels that need them. They touch no account, so a run that is lost costs only a label.
 */
#ifndef BPFSTAT_BPF_COMMANDS_H
#define BPFSTAT_BPF_COMMANDS_H

#include "targets.h"

#include <bpf/bpf_tracing.h>

/* The reader looks at each snapshot, so it is woken only to make room. */
static __always_inline void send_process(void *record, __u64 size)
{
	const bool is_filling = bpf_ringbuf_query(&process_ring, BPF_RB_AVAIL_DATA) >
				bpf_ringbuf_query(&process_ring, BPF_RB_RING_SIZE) / 4;

	bpf_ringbuf_output(&process_ring, record, size,
			   is_filling ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP);
}

/* Any process can yet be moved into a target cgroup. */
static __always_inline bool may_be_counted(const struct task_struct *task, __u32 tid)
{
	return settings.scope != SCOPE_TASKS || is_target_id(tid, task->tgid);
}

/* The kernel has just written the arguments, so their pages are there to be read. */
SEC("raw_tp/sched_process_exec")
int BPF_PROG(bpfstat_exec, const void *execing, __u32 old_tid, const struct linux_binprm *binary)
{
	const struct task_struct *task;
	struct exec_record *record;
	__u64 path_size, size;

	if (LEAN)
		return 0;
	task = bpf_get_current_task_btf();
	record = array_at(&exec_records, 0);
	/* This runs before the cut, which makes a COMMAND a target. */
	if (!record || !(may_be_counted(task, old_tid) || shared.awaited_pid))
		return 0;
	path_size = bpf_probe_read_kernel_str(record->text, LONGEST_EXEC_PATH,
					      BPF_CORE_READ(binary, filename));
	size = task->mm->arg_end - task->mm->arg_start;
	record->head = (struct process_record){
		.process = task_process(task),
		.event = PROCESS_EXECED,
		.path_size = path_size,
		.command_size = size,
	};
	if (size > LONGEST_COMMAND)
		size = LONGEST_COMMAND;
	if (path_size <= LONGEST_EXEC_PATH &&
	    !bpf_probe_read_user(record->text + path_size, size, (const void *)task->mm->arg_start))
		send_process(record, sizeof(record->head) + path_size + size);
	return 0;
}

SEC("tp_btf/task_newtask")
int BPF_PROG(bpfstat_fork, const struct task_struct *child)
{
	const struct task_struct *parent;
	struct process_record record;

	if (LEAN || child->pid != child->tgid || child->flags & PF_KTHREAD)
		return 0;
	parent = bpf_get_current_task_btf();
	if (!may_be_counted(parent, parent->pid))
		return 0;
	record = (struct process_record){
		.process = task_process(child),
		.parent = task_process(parent),
		.event = PROCESS_FORKED,
	};
	send_process(&record, sizeof(record));
	return 0;
}

#endif
