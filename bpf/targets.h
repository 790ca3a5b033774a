/* SPDX-License-Identifier: MIT */
/* Who is a target. This never depends on a slot, or a full table would hide threads. */
#ifndef BPFSTAT_BPF_TARGETS_H
#define BPFSTAT_BPF_TARGETS_H

#include "cgroups.h"

/* Global, so that the verifier checks it once. */
int tid_flags_set(__u32 tid, __u64 mask, __u64 wanted);

static __always_inline __u64 tid_flags_get(__u32 tid)
{
	const __u64 *word = array_at(&tid_flags, tid / TIDS_PER_WORD);

	return word ? *word >> tid_shift(tid) & TID_FLAG_MASK : 0;
}

/* Gives the flags in `mask` the values in `wanted`. The word is written only if that changes it. */
__noinline int tid_flags_set(__u32 tid, __u64 mask, __u64 wanted)
{
	__u64 *word = array_at(&tid_flags, tid / TIDS_PER_WORD);
	__u64 change;

	if (!word)
		return 0;
	change = (*word ^ wanted << tid_shift(tid)) & mask << tid_shift(tid);
	if (change)
		__sync_fetch_and_xor(word, change);
	return 0;
}

static __always_inline bool is_target_id(__u32 tid, __u32 pid)
{
	if (counts_itself() && tid == shared.spared_tid)
		return false;
	return tid_flags_get(tid) & TID_TARGET ||
	       (settings.inherit && tid_flags_get(pid) & TID_TARGET_PROCESS);
}

static __always_inline bool is_target_task(const struct task_struct *task)
{
	return is_target_id(task->pid, task->tgid);
}

static __always_inline bool is_target(const struct task_struct *task)
{
	if (settings.scope == SCOPE_TASKS)
		return is_target_task(task);
	if (tracks_cgroups() && settings.scope == SCOPE_CGROUPS)
		return task->pid && is_in_target_cgroup(task);
	return true;
}

#endif
