/* SPDX-License-Identifier: MIT */
/* The programs' settings and memory. The loader makes the arrays, and sizes the other maps. */
#ifndef BPFSTAT_BPF_MAPS_H
#define BPFSTAT_BPF_MAPS_H

#include <stdbool.h>

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "firing_abi.h"
#include "odometer_abi.h"

const volatile struct settings settings;
struct shared shared;

static __always_inline bool can_rotate(void)
{
	return TURNS && settings.can_rotate;
}

static __always_inline bool tracks_cgroups(void)
{
	return !LEAN && settings.hierarchy != HIERARCHY_NONE;
}

static __always_inline bool wants_task_totals(void)
{
	return !LEAN && settings.total_count;
}

static __always_inline bool wants_process_ends(void)
{
	return !LEAN && settings.wants_process_ends;
}

static __always_inline bool wants_uids(void)
{
	return !LEAN && settings.wants_uids;
}

static __always_inline bool counts_itself(void)
{
	return !LEAN && settings.counts_itself;
}

static __always_inline bool is_in_pid_namespace(void)
{
	return !LEAN && shared.pid_level;
}

#define MAPPED_ARRAY(name) \
	struct { \
		__uint(type, BPF_MAP_TYPE_ARRAY); \
		__uint(map_flags, BPF_F_MMAPABLE); \
		__uint(key_size, sizeof(__u32)); \
	} name SEC(".maps")

MAPPED_ARRAY(cpus);
MAPPED_ARRAY(slots);
MAPPED_ARRAY(slot_extras);
MAPPED_ARRAY(tallies);
MAPPED_ARRAY(dirty);
MAPPED_ARRAY(tid_flags);
MAPPED_ARRAY(spans);
/* A cache of enum cgroup_fact. An entry that another cgroup takes over is just worked out again. */
MAPPED_ARRAY(known_cgroups);
MAPPED_ARRAY(absences);
MAPPED_ARRAY(tenure_logs);
MAPPED_ARRAY(blame_tables);
MAPPED_ARRAY(odometers);
MAPPED_ARRAY(firings);
MAPPED_ARRAY(cells);
MAPPED_ARRAY(cell_chains);
/* Only the hooks use these two, but mapping is what aligns an array to cache lines. */
MAPPED_ARRAY(homes);
MAPPED_ARRAY(carry_overs);

/* Empty until events take turns. Then the reader puts a table in it, and larger ones later. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__uint(key_size, sizeof(__u32));
	__uint(max_entries, 1);
	__array(
		values, struct {
			__uint(type, BPF_MAP_TYPE_ARRAY);
			__uint(map_flags, BPF_F_MMAPABLE | BPF_F_INNER_MAP);
			__uint(key_size, sizeof(__u32));
			__uint(value_size, sizeof(struct piece_sums));
			__uint(max_entries, 1);
		});
} piece_tables SEC(".maps");

#define PREALLOCATED_HASH(name) \
	struct { \
		__uint(type, BPF_MAP_TYPE_HASH); \
		__uint(key_size, sizeof(__u64)); \
		__uint(value_size, sizeof(__u32)); \
	} name SEC(".maps")

/* By the task's address, for those whose home is taken. */
PREALLOCATED_HASH(spilt_slots);
/* By the hash of the path, which outlives any one cgroup that has it. */
PREALLOCATED_HASH(target_cgroups);

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
} counters SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} ringbuf SEC(".maps");

/* A ring of its own, so that a storm of execs costs no cgroup its name. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} process_ring SEC(".maps");

/* Where a record is put together. The kernel does not run a program twice at once on one CPU. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct exec_record));
	__uint(max_entries, 1);
} exec_records SEC(".maps");

static __always_inline void *array_at(void *array, __u32 index)
{
	return bpf_map_lookup_elem(array, &index);
}

static __always_inline struct cpu_state *this_cpu(void)
{
	return array_at(&cpus, bpf_get_smp_processor_id());
}

/* The bank that this CPU writes. NULL for NO_ACCOUNT. */
static __always_inline struct tally *tally_of(const struct cpu_state *cpu, __u32 account)
{
	return array_at(&tallies, bank_index(account, cpu->epoch));
}

static __always_inline struct tally *total_of(const struct cpu_state *cpu)
{
	return tally_of(cpu, cpu->ledger + LEDGER_TOTAL);
}

/* What a slice is added to, if there is a payer. */
struct tallies {
	struct tally *own;
	struct tally *total;
};

/* It never fails. Neither is NULL, or the verifier would follow all that comes after it twice. */
static __always_inline bool find_tallies(const struct cpu_state *cpu, struct tallies *found)
{
	found->total = total_of(cpu);
	if (!found->total)
		return false;
	found->own = tally_of(cpu, cpu->payer) ?: found->total;
	return true;
}

/* NULL unless the payer has one. */
static __always_inline struct odometer *payers_odometer(const struct cpu_state *cpu)
{
	return counts_itself() ? array_at(&odometers, cpu->payer) : NULL;
}

static __always_inline struct tally *sums_of(struct odometer *odometer)
{
	/* Else the compiler may add the offset before the test for NULL, which the verifier
	 * refuses. */
	barrier_var(odometer);
	return odometer_tally(odometer);
}

/* Asks for a snapshot. */
static __always_inline void wake_reader(void)
{
	__u32 nothing = 0;

	bpf_ringbuf_output(&ringbuf, &nothing, sizeof(nothing), BPF_RB_FORCE_WAKEUP);
}

#endif
