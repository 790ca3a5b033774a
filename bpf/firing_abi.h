/* SPDX-License-Identifier: MIT */
/* The layouts for tracepoints that are counted where they fire. They are numbered from 0. */
#ifndef BPFSTAT_BPF_FIRING_ABI_H
#define BPFSTAT_BPF_FIRING_ABI_H

#include "abi.h"

#define MOST_TRACEPOINTS 1024

/* After the ledger's accounts: the part of `unattributed` that came from a lack of cells. */
#define FIRINGS_WITHOUT_CELL LEDGER_COUNT

/* One tracepoint on one CPU. The kernel runs its probe only once at a time there. */
struct firings {
	__u64 count;     /* ever; only the probe writes it */
	__u64 charged;   /* and only a hook this */
	__u32 next;      /* in the CPU's list, plus one */
	__u32 is_listed; /* set by the probe, and cleared by a hook */
	__u64 sums[2][FIRINGS_WITHOUT_CELL + 1];
};

struct cpu_firings {
	__u32 first;        /* of those that fired since the last hook, plus one */
	__u32 lost;         /* firings that could not be listed */
	__u32 next_cell[2]; /* in the line of cells that this CPU is handing out */
	struct firings tracepoints[];
};

/* How often one tracepoint fired for one account, in one epoch. */
struct firing_cell {
	__u64 count;
	__u32 tracepoint;
	__u32 next; /* in its chain, plus one */
};

#define CELLS_PER_LINE (CACHE_LINE / sizeof(struct firing_cell))
#define CELL_CHAINS 16

/* Beside each tally. A tracepoint's number selects the chain. */
struct cell_chains {
	__u32 first[CELL_CHAINS]; /* plus one */
};

#define CALL_NUMBER_LIMIT 1024

enum call_edge {
	CALL_ENTRY,
	CALL_EXIT,
	CALL_EDGE_COUNT,
};

/* For each system call, by its number. */
struct call_table {
	__u16 at[CALL_EDGE_COUNT][CALL_NUMBER_LIMIT];
};

/* The loader replaces it with a tracepoint's number, in each copy of the probe. */
#define TRACEPOINT_PLACEHOLDER 0x7e57ab1e

/* Of the kernel's events, for each run of the search among them. */
#define EVENTS_PER_SEARCH 32

#endif
