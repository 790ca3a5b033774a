/* SPDX-License-Identifier: MIT */
/* The reader's side of the memory that it shares with the hooks. */
#ifndef BPFSTAT_COLLECT_TABLE_H
#define BPFSTAT_COLLECT_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "bpf/abi.h"

enum region_name {
	REGION_CPUS,
	REGION_SLOTS,
	REGION_TALLIES,
	REGION_DIRTY,
	REGION_MARKS,
	REGION_SCHED_MEMORIES,
	REGION_COUNT,
};

/* One BPF array, and where it is mapped. */
struct region {
	const char *name;
	uint32_t count;
	uint32_t stride;
	bool hooks_only; /* the reader need not map it */
	int fd;          /* or a negative errno */
	char *base;
};

struct table {
	struct settings settings;
	struct shared *shared; /* set by whoever loads the programs */
	struct region regions[REGION_COUNT];
	uint64_t slots_freed;
};

void table_plan(struct table *table, const struct settings *settings, uint32_t cpu_count);
/* Creates and maps the arrays; each region's `fd` tells how that went. Safe on any thread. */
void table_create(struct table *table);
/* For a table that is zeroed, planned or created. */
void table_close(struct table *table);

size_t region_size(const struct region *region);
void region_close_fd(struct region *region);

struct cpu_state *table_cpu(const struct table *table, int cpu);
/* The first of the CPU's accounts. */
uint32_t table_ledger(const struct table *table, int cpu);
struct slot *table_slot(const struct table *table, uint32_t slot);
uint32_t table_slots_touched(const struct table *table);
uint32_t table_slots_used(const struct table *table);

/* The bank of `epoch`, which is the reader's to read and clear once every CPU has left it. */
struct tally *table_tally(const struct table *table, uint32_t account, uint64_t epoch);
void table_clear_tally(const struct table *table, struct tally *tally);
bool tally_is_empty(const struct tally *tally);

/* Finds the first slot from `*slot` on that changed in `epoch`, and forgets that it did. */
bool table_take_dirty(const struct table *table, uint64_t epoch, uint32_t *slot);

/* Copies both names as they were at one instant. */
void table_read_names(const struct slot *slot, struct comm *comm, struct comm *process_comm);

/* For a closed slot whose banks are both empty. */
void table_free_slot(struct table *table, uint32_t slot);
/* Has the hooks wake the reader when closed accounts take up a quarter of what is free now. */
void table_arm_wakeup(const struct table *table);

void table_mark(const struct table *table, uint32_t global_tid, enum mark mark);
bool table_has_mark(const struct table *table, uint32_t global_tid, enum mark mark);
void table_clear_marks(const struct table *table);

#endif
