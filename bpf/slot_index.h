/* SPDX-License-Identifier: MIT */
/*
 * Which slot a task has, by the task's address: the one name that a thread keeps for life.
 *
 * An address hashes to a home, which holds one slot. Tasks that find theirs taken spill into the
 * kernel's hash map, whose update and delete would be a quarter of what a short thread costs.
 */
#ifndef BPFSTAT_BPF_SLOT_INDEX_H
#define BPFSTAT_BPF_SLOT_INDEX_H

#include "task.h"

/* A home is one word: the slot's number plus one, and above it how many tasks have spilt. */
#define ONE_SPILT (1ULL << 32)

/* Global, so that the verifier checks each once. */
__u32 find_slot_at(__u64 address);
int index_slot(__u64 address, __u32 index, __u32 old_index);
int unindex_slot(__u64 address, __u32 index);

static __always_inline __u64 *home_of(__u64 address)
{
	return array_at(&homes, address * GOLDEN_RATIO >> settings.home_shift);
}

static __always_inline __u32 resident_of(__u64 home)
{
	return (__u32)home - 1;
}

static __always_inline bool is_slot_of(__u32 index, __u64 address)
{
	const struct slot *slot = array_at(&slots, index);

	return slot && slot->task == address;
}

/* NO_ACCOUNT if the task has none. */
__noinline __u32 find_slot_at(__u64 address)
{
	const volatile __u64 *word = home_of(address);
	const __u64 home = word ? *word : 0;
	const __u32 *spilt;

	if (is_slot_of(resident_of(home), address))
		return resident_of(home);
	spilt = home >= ONE_SPILT ? bpf_map_lookup_elem(&spilt_slots, &address) : NULL;
	return spilt ? *spilt : NO_ACCOUNT;
}

static __always_inline __u32 find_slot(const struct task_struct *task)
{
	return find_slot_at(address_of(task));
}

/*
 * The slot must name its task already. It takes the place of `old_index`, or with NO_ACCOUNT is the
 * task's first. False if another CPU has just given the task one.
 *
 * Only a home that nobody has spilt from can be taken. So of two CPUs that race, either both go to
 * the map, or the later finds the earlier's slot at home.
 */
__noinline int index_slot(__u64 address, __u32 index, __u32 old_index)
{
	__u64 *home = home_of(address);

	if (!home)
		return false;
	if (tracks_cgroups() && old_index != NO_ACCOUNT) {
		if (resident_of(*home) != old_index)
			return !bpf_map_update_elem(&spilt_slots, &address, &index, BPF_EXIST);
		__sync_fetch_and_add(home, (__u64)index - old_index);
		return true;
	}
	if (__sync_bool_compare_and_swap(home, 0, index + 1))
		return true;
	if (!is_slot_of(resident_of(__sync_fetch_and_add(home, ONE_SPILT)), address) &&
	    !bpf_map_update_elem(&spilt_slots, &address, &index, BPF_NOEXIST))
		return true;
	__sync_fetch_and_add(home, -ONE_SPILT);
	return false;
}

/* Of two CPUs that race, one gets true. */
__noinline int unindex_slot(__u64 address, __u32 index)
{
	struct slot *slot = array_at(&slots, index);
	__u64 *home = home_of(address);
	bool is_resident;

	if (!slot || !home)
		return false;
	is_resident = resident_of(*home) == index;
	if (is_resident ? !__sync_bool_compare_and_swap(&slot->task, address, 0) :
			  bpf_map_delete_elem(&spilt_slots, &address))
		return false;
	__sync_fetch_and_add(home, is_resident ? -(index + 1ULL) : -ONE_SPILT);
	return true;
}

#endif
