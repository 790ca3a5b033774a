/* SPDX-License-Identifier: MIT */
/*
 * Which cgroups are targets, and what they are called. Neither answer waits for the other.
 *
 * A cgroup is named to user space when a thread is first counted in it. So it keeps its name
 * however soon it is removed, and nobody has to watch the file system.
 */
#ifndef BPFSTAT_BPF_CGROUPS_H
#define BPFSTAT_BPF_CGROUPS_H

#include "task.h"

#define NAME_WORDS (sizeof(((struct cgroup_record *)0)->name) / sizeof(__u64))
/* Enough for a container's scope. A longer name takes a whole record. */
#define SHORT_NAME_SIZE 80
/* Of those that have not been announced yet. */
#define MOST_ANCESTORS 64

/* These are global so that the verifier checks each once, not once for each call. */
__u64 cgroup_ancestor(__u64 address, int level);
__u64 hash_cgroup_name(__u64 hash, __u64 address);
int judge_cgroup(__u64 address);
int announce_one_cgroup(__u64 address, __u64 parent_address);
int announce_cgroup(__u64 address);

static __always_inline __u64 cgroup_id(const struct cgroup *cgroup)
{
	return BPF_CORE_READ(cgroup, kn, id);
}

static __always_inline const struct cgroup *cgroup_parent(const struct cgroup *cgroup)
{
	return (const void *)BPF_CORE_READ(cgroup, self.parent);
}

/* A set of enum cgroup_fact. */
static __always_inline __u32 cgroup_facts(__u64 id)
{
	const volatile __u64 *known = array_at(&known_cgroups, cgroup_cache_index(id));

	return known ? cgroup_facts_in(*known, id) : 0;
}

static __always_inline void set_cgroup_facts(__u64 id, __u32 facts)
{
	volatile __u64 *known = array_at(&known_cgroups, cgroup_cache_index(id));

	if (known)
		*known = id << CGROUP_FACT_BITS | facts;
}

#if !LEAN
/* Level 0 is the root. It climbs DEEPEST_TARGET levels at most. */
__noinline __u64 cgroup_ancestor(__u64 address, int level)
{
	const struct cgroup *cgroup = (const void *)address;
	const int steps = BPF_CORE_READ(cgroup, level) - level;

	for (int step = 0; settings.scope == SCOPE_CGROUPS && step < DEEPEST_TARGET && step < steps;
	     step++)
		cgroup = cgroup_parent(cgroup);
	return (__u64)cgroup;
}

__noinline __u64 hash_cgroup_name(__u64 hash, __u64 address)
{
	const struct cgroup *cgroup = (const void *)address;
	const char *name = BPF_CORE_READ(cgroup, kn, name);

#pragma nounroll
	for (__u32 word = 0; settings.scope == SCOPE_CGROUPS && word < NAME_WORDS; word++) {
		__u64 text[2] = {};
		const long size = bpf_probe_read_kernel_str(text, sizeof(*text) + 1,
							    name + word * sizeof(*text));

		hash = path_hash_add(hash, *text);
		if (size <= (long)sizeof(*text))
			break;
	}
	return hash;
}

/* Follows the cgroup's path down from the mount, and looks for a target at each step. */
__noinline int judge_cgroup(__u64 address)
{
	const struct cgroup *cgroup = (const void *)address;
	const int own_level = BPF_CORE_READ(cgroup, level);
	int facts = CGROUP_OUTSIDE;
	__u64 hash = 0;

	if (settings.scope != SCOPE_CGROUPS || settings.has_patterns)
		return CGROUP_INSIDE;
#pragma nounroll
	for (int leap = 1; leap < DEEPEST_CGROUP / DEEPEST_TARGET; leap++)
		address = cgroup_ancestor(address, DEEPEST_TARGET);
#pragma nounroll
	for (int level = 0; level <= DEEPEST_TARGET && level <= own_level; level++) {
		const __u64 ancestor = cgroup_ancestor(address, level);
		const __u32 *target;

		if (hash)
			hash = hash_cgroup_name(hash, ancestor);
		else if (cgroup_id((const void *)ancestor) == settings.mount_id)
			hash = settings.path_seed;
		target = bpf_map_lookup_elem(&target_cgroups, &hash);
		if (target)
			facts = CGROUP_INSIDE | *target << CGROUP_TARGET_SHIFT;
	}
	return facts;
}

static __always_inline bool send_cgroup(const struct cgroup *cgroup, __u64 id, __u64 parent_id)
{
	const char *name = BPF_CORE_READ(cgroup, kn, name);
	struct {
		__u64 id;
		__u64 parent_id;
		char name[SHORT_NAME_SIZE];
	} brief = { .id = id, .parent_id = parent_id };
	const __u64 size = bpf_probe_read_kernel_str(brief.name, sizeof(brief.name), name);
	struct cgroup_record *record;

	if (size < sizeof(brief.name))
		return !bpf_ringbuf_output(&ringbuf, &brief,
					   sizeof(brief) - sizeof(brief.name) + size, 0);
	record = bpf_ringbuf_reserve(&ringbuf, sizeof(*record), 0);
	if (!record)
		return false;
	record->id = id;
	record->parent_id = parent_id;
	bpf_probe_read_kernel_str(record->name, sizeof(record->name), name);
	bpf_ringbuf_submit(record, 0);
	return true;
}

enum announcement {
	ANNOUNCED_NOW,
	ANNOUNCED_BEFORE,
	RING_FULL,
};

__noinline int announce_one_cgroup(__u64 address, __u64 parent_address)
{
	const struct cgroup *cgroup = (const void *)address, *parent = (const void *)parent_address;
	const __u64 id = cgroup_id(cgroup);
	const __u32 facts = cgroup_facts(id);

	if (facts & CGROUP_ANNOUNCED)
		return ANNOUNCED_BEFORE;
	if (!send_cgroup(cgroup, id, parent ? cgroup_id(parent) : 0))
		return RING_FULL;
	set_cgroup_facts(id, facts | CGROUP_ANNOUNCED);
	return ANNOUNCED_NOW;
}

/*
 * Names the cgroup, and its ancestors up to one that the reader has. False if the ring is full.
 * The reader looks in the file system for whatever it then lacks.
 */
__noinline int announce_cgroup(__u64 address)
{
	const struct cgroup *cgroup = (const void *)address;

	for (int step = 0; cgroup && step < MOST_ANCESTORS; step++) {
		const struct cgroup *parent = cgroup_parent(cgroup);
		const int result = announce_one_cgroup((__u64)cgroup, (__u64)parent);

		if (result != ANNOUNCED_NOW)
			return result != RING_FULL;
		cgroup = parent;
	}
	return true;
}
#endif

static __noinline bool is_in_target_cgroup(const struct task_struct *task)
{
	const __u64 id = task_cgroup_id(task);
	__u32 facts = cgroup_facts(id);

	if (!(facts & (CGROUP_INSIDE | CGROUP_OUTSIDE))) {
		const struct cgroup *cgroup = task_cgroup(task);

		facts |= judge_cgroup((__u64)cgroup);
		/* Else it has just been moved, and this is the verdict on another. */
		if (cgroup_id(cgroup) == id)
			set_cgroup_facts(id, facts);
	}
	return facts & CGROUP_INSIDE;
}

#endif
