/* SPDX-License-Identifier: MIT */
/*
 * A cgroup is named to user space when a thread is first seen in it. So it keeps its name
 * however soon it is removed, and nobody has to watch the file system.
 */
#ifndef BPFSTAT_BPF_CGROUPS_H
#define BPFSTAT_BPF_CGROUPS_H

#include "task.h"

#define DEEPEST_CGROUP 64

enum cgroup_verdict {
	CGROUP_IN_TARGET = 1 << 0,
	CGROUP_ANNOUNCED = 1 << 1,
};

/* These two are global so that the verifier checks each once, not once for each call. */
int announce_one_cgroup(__u64 address, __u64 parent_address);
int announce_cgroup(__u64 address);

#if !LEAN
__noinline int announce_one_cgroup(__u64 address, __u64 parent_address)
{
	const struct cgroup *cgroup = (const void *)address, *parent = (const void *)parent_address;
	const __u64 id = BPF_CORE_READ(cgroup, kn, id);
	const int verdict = bpf_map_lookup_elem(&target_cgroups, &id) ? CGROUP_IN_TARGET : 0;
	struct cgroup_record *record = bpf_ringbuf_reserve(&ringbuf, sizeof(*record), 0);

	if (!record)
		return verdict;
	record->id = id;
	record->parent_id = parent ? BPF_CORE_READ(parent, kn, id) : 0;
	bpf_probe_read_kernel_str(record->name, sizeof(record->name),
				  BPF_CORE_READ(cgroup, kn, name));
	bpf_ringbuf_submit(record, 0);
	return verdict | CGROUP_ANNOUNCED;
}

/* Names the cgroup and its ancestors. If the ring is full, the next caller tries again. */
__noinline int announce_cgroup(__u64 address)
{
	const struct cgroup *cgroup = (const void *)address;
	const __u64 id = BPF_CORE_READ(cgroup, kn, id);
	__u32 any = 0, all = CGROUP_ANNOUNCED, verdict;

	for (int depth = 0; cgroup && depth < DEEPEST_CGROUP; depth++) {
		const struct cgroup *parent = (const void *)BPF_CORE_READ(cgroup, self.parent);
		const __u32 one = announce_one_cgroup((__u64)cgroup, (__u64)parent);

		any |= one;
		all &= one;
		cgroup = parent;
	}
	verdict = (any & CGROUP_IN_TARGET) | all;
	if (all)
		bpf_map_update_elem(&known_cgroups, &id, &verdict, BPF_ANY);
	return (int)verdict;
}
#endif

static __noinline __u32 cgroup_verdict(const struct task_struct *task)
{
	const __u64 id = task_cgroup_id(task);
	const __u32 *known = bpf_map_lookup_elem(&known_cgroups, &id);

	return known ? *known : announce_cgroup((__u64)task_cgroup(task));
}

#endif
