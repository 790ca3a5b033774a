/* SPDX-License-Identifier: MIT */
/* Who is a target. This never depends on a slot, or a full table would hide threads. */
#ifndef BPFSTAT_BPF_TARGETS_H
#define BPFSTAT_BPF_TARGETS_H

#include "cgroups.h"

static __always_inline __u64 marks_get(__u32 tid)
{
	const __u64 *word = array_at(&marks, tid / MARKS_PER_WORD);

	return word ? *word >> mark_shift(tid) & MARK_MASK : 0;
}

/* Gives the marks in `mask` the values in `wanted`. The word is written only if that changes it. */
static __always_inline void marks_put(__u32 tid, __u64 mask, __u64 wanted)
{
	__u64 *word = array_at(&marks, tid / MARKS_PER_WORD);
	__u64 change;

	if (!word)
		return;
	change = (*word ^ wanted << mark_shift(tid)) & mask << mark_shift(tid);
	if (change)
		__sync_fetch_and_xor(word, change);
}

static __always_inline bool is_marked_target(const struct task_struct *task)
{
	return marks_get(task->pid) & MARK_THREAD ||
	       (settings.inherit && marks_get(task->tgid) & MARK_PROCESS);
}

static __always_inline bool is_target(const struct task_struct *task)
{
	if (settings.scope == SCOPE_MARKED)
		return is_marked_target(task);
	if (tracks_cgroups() && settings.scope == SCOPE_CGROUPS)
		return task->pid && cgroup_verdict(task) & CGROUP_IN_TARGET;
	return true;
}

#endif
