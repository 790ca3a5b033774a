/* SPDX-License-Identifier: MIT */
/* Charges the tracepoints that the probes have listed as fired. The others cost a slice nothing. */
#ifndef BPFSTAT_BPF_FIRINGS_H
#define BPFSTAT_BPF_FIRINGS_H

#include "maps.h"

/* Global, so that the verifier checks each once. */
__u32 charge_tracepoint(__u32 number, __u64 tracepoint, __u32 payer, __u32 bank);
int charge_firings(void);

static __always_inline bool hooks_tracepoints(void)
{
	return !LEAN && settings.tracepoint_count;
}

#if !LEAN
/* Plus one; or 0. A CPU takes a line at a time, so that CPUs do not write to the same. */
static __always_inline __u32 take_cell(struct cpu_firings *here, __u32 bank)
{
	__u32 index = here->next_cell[bank];

	if (index % CELLS_PER_LINE == 0) {
		/* Looking first keeps a full table from wrapping the count. */
		if (shared.cells_taken[bank] >= settings.cell_count)
			return 0;
		index = __sync_fetch_and_add(&shared.cells_taken[bank], CELLS_PER_LINE);
		if (index >= settings.cell_count)
			return 0;
		if (index == settings.cell_count / 2)
			wake_reader();
	}
	here->next_cell[bank] = index + 1;
	return bank * settings.cell_count + index + 1;
}

static __always_inline bool add_to_cell(struct cpu_firings *here, __u32 account, __u32 bank,
					__u32 tracepoint, __u64 count)
{
	struct cell_chains *chains = array_at(&cell_chains, bank_index(account, bank));
	struct firing_cell *cell;
	__u32 *first, next;

	if (!chains)
		return false;
	first = &chains->first[tracepoint % CELL_CHAINS];
	next = *first;
#pragma nounroll
	for (int i = 0; next && i < MOST_TRACEPOINTS / CELL_CHAINS; i++) {
		cell = array_at(&cells, next - 1);
		if (!cell)
			return false;
		if (cell->tracepoint == tracepoint) {
			cell->count += count;
			return true;
		}
		next = cell->next;
	}
	next = take_cell(here, bank);
	cell = array_at(&cells, next - 1);
	if (!cell)
		return false;
	*cell = (struct firing_cell){ count, tracepoint, *first };
	*first = next;
	return true;
}

/*
 * NULL in a run without probes, which has no such map. Before Linux 6.8 the verifier goes through a
 * global function even if nothing calls it.
 */
static __always_inline struct cpu_firings *firings_of(__u32 number)
{
	return hooks_tracepoints() ? array_at(&firings, number) : NULL;
}

/* On the CPU of this number. Returns the next of the list. */
__noinline __u32 charge_tracepoint(__u32 number, __u64 tracepoint, __u32 payer, __u32 bank)
{
	struct cpu_firings *here = firings_of(number);
	__u64 account = payer - settings.slot_count - number * LEDGER_COUNT;
	struct firings *fired;
	__u64 count, *sums;
	__u32 next;

	/* Else the compiler may check one copy and use another, which older verifiers refuse. */
	barrier_var(tracepoint);
	if (!here || tracepoint >= settings.tracepoint_count)
		return 0;
	fired = &here->tracepoints[tracepoint];
	barrier_var(fired);
	next = fired->next;
	/* In this order: a probe that interrupts is then either counted here, or lists it anew. */
	barrier();
	fired->is_listed = false;
	barrier();
	count = fired->count - fired->charged;
	fired->charged += count;
	if (payer == NO_ACCOUNT || !count)
		return next;

	sums = fired->sums[bank & 1];
	sums[LEDGER_TOTAL] += count;
	barrier_var(account);
	if (account < LEDGER_COUNT) {
		sums[account] += count;
	} else if (!add_to_cell(here, payer, bank & 1, tracepoint, count)) {
		sums[LEDGER_UNATTRIBUTED] += count;
		sums[FIRINGS_WITHOUT_CELL] += count;
	}
	return next;
}

/* To the CPU's payer, if it has one. */
__noinline int charge_firings(void)
{
	const __u32 number = bpf_get_smp_processor_id();
	const struct cpu_state *cpu = array_at(&cpus, number);
	struct cpu_firings *here = firings_of(number);
	__u32 next;

	if (!cpu || !here || !here->first)
		return 0;
	next = __sync_lock_test_and_set(&here->first, 0);
#pragma nounroll
	for (__u32 i = 0; next && i < settings.tracepoint_count; i++)
		next = charge_tracepoint(number, next - 1, cpu->payer, cpu->epoch & 1);
	return 0;
}
#endif

#endif
