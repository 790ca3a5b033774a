/* SPDX-License-Identifier: MIT */
/* The reader's side of the memory that it shares with the hooks. */
#ifndef BPFSTAT_COLLECT_MAPS_H
#define BPFSTAT_COLLECT_MAPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "bpf/firing_abi.h"
#include "bpf/odometer_abi.h"
#include "model/snapshot.h"

enum array_name {
	ARRAY_CPUS,
	ARRAY_SLOTS,
	ARRAY_HOMES,
	ARRAY_SLOT_EXTRAS,
	ARRAY_TALLIES,
	ARRAY_DIRTY,
	ARRAY_TID_FLAGS,
	ARRAY_SPANS,
	ARRAY_KNOWN_CGROUPS,
	ARRAY_CARRY_OVERS,
	ARRAY_ABSENCES,
	ARRAY_TENURE_LOGS,
	ARRAY_BLAME_TABLES,
	ARRAY_ODOMETERS,
	ARRAY_FIRINGS,
	ARRAY_CELLS,
	ARRAY_CELL_CHAINS,
	ARRAY_COUNT,
};

/* One BPF array, and where it is mapped. */
struct mapped_array {
	const char *name;
	uint32_t count;
	uint32_t stride;
	bool hooks_only; /* the reader need not map it */
	bool is_inner;   /* it goes into a map of maps */
	char *base;
};

struct maps {
	struct settings settings;
	struct shared *shared; /* set by whoever loads the programs */
	struct mapped_array arrays[ARRAY_COUNT];
	uint64_t slots_freed;
};

void maps_plan(struct maps *maps, const struct settings *settings, uint32_t cpu_count);
/* Unmaps whichever arrays were created. */
void maps_close(struct maps *maps);

size_t array_size(const struct mapped_array *array);
/* Creates and maps a planned array. Returns a descriptor for the caller, or a negative errno. */
int array_create(struct mapped_array *array);
void array_unmap(const struct mapped_array *array);

struct cpu_state *maps_cpu(const struct maps *maps, int cpu);
/* The first of the CPU's accounts. */
uint32_t maps_ledger(const struct maps *maps, int cpu);
struct slot *maps_slot(const struct maps *maps, uint32_t slot);
/* Only if the settings want uids, or the ends of processes. */
const struct slot_extra *maps_slot_extra(const struct maps *maps, uint32_t slot);
/* Only if they want waits; and blame, for the other two. */
struct absence *maps_absence(const struct maps *maps, uint32_t slot);
const struct tenure_log *maps_tenure_log(const struct maps *maps, int cpu);
struct blame_table *maps_blame_table(const struct maps *maps, int cpu, uint64_t epoch);
/* Only if the reader counts itself. */
const struct odometer *maps_odometer(const struct maps *maps, uint32_t slot);
/* Only if tracepoints are counted where they fire. */
struct cpu_firings *maps_firings(const struct maps *maps, int cpu);
uint32_t maps_slots_touched(const struct maps *maps);
uint32_t maps_slots_used(const struct maps *maps);

/* The bank of `epoch`, which is the reader's to read and clear once every CPU has left it. */
struct tally *maps_tally(const struct maps *maps, uint32_t account, uint64_t epoch);
void maps_clear_tally(const struct maps *maps, struct tally *tally);
bool tally_is_empty(const struct tally *tally);
/* Likewise: sets a count for each tracepoint that is counted where it fires, and clears them. */
void maps_take_firings(const struct maps *maps, uint32_t account, uint64_t epoch, uint64_t *counts);

void maps_set_dirty(const struct maps *maps, uint64_t epoch, uint32_t slot);
/* Finds the first slot from `*slot` on that changed in `epoch`. */
bool maps_find_dirty(const struct maps *maps, uint64_t epoch, uint32_t *slot);
/* The same, and forgets that it did. */
bool maps_take_dirty(const struct maps *maps, uint64_t epoch, uint32_t *slot);

/* Both names are as they were at one instant. */
void slot_identify(const struct slot *slot, struct thread_identity *identity);

/* For a closed slot whose banks are both empty. */
void maps_free_slot(struct maps *maps, uint32_t slot);
/* Has the hooks wake the reader when closed accounts take up a quarter of what is free now. */
void maps_arm_wakeup(const struct maps *maps);

/* How many spans the hooks met in `epoch`. The first SPAN_LIMIT are in its bank. */
uint32_t maps_span_count(const struct maps *maps, uint64_t epoch);
const struct span *maps_span(const struct maps *maps, uint32_t number, uint64_t epoch);
void maps_clear_spans(const struct maps *maps, uint64_t epoch);

/* What the hooks know of a cgroup: see enum cgroup_fact. */
uint32_t maps_cgroup_facts(const struct maps *maps, uint64_t id);
void maps_set_cgroup_facts(const struct maps *maps, uint64_t id, uint32_t facts);

void maps_set_tid_flag(const struct maps *maps, uint32_t global_tid, enum tid_flag flag);
bool maps_has_tid_flag(const struct maps *maps, uint32_t global_tid, enum tid_flag flag);
void maps_clear_tid_flags(const struct maps *maps);

#endif
