/* SPDX-License-Identifier: MIT */
/*
 * Adding to the pieces (pieces.h), when a slice ends and when a turn does. This keeps readings of
 * its own and leaves the tallies alone, so the reader can switch it on and off at any time.
 */
#ifndef BPFSTAT_BPF_TURNS_H
#define BPFSTAT_BPF_TURNS_H

#include "maps.h"

/* Global, so that the verifier checks each once. */
int advance_mark(__u32 counter, bool is_fresh);
int extend_pieces(__u32 counter);
int note_pieces(bool is_fresh);

static __always_inline bool keeps_pieces(const struct cpu_state *cpu)
{
	return can_rotate() &&
	       cpu->baselines[settings.counter_count - 1].read_mode & READ_THEN_NOTE_PIECES;
}

static __always_inline struct mark *mark_of(struct cpu_state *cpu, __u32 counter)
{
	/* Or the compiler would check one copy of it, and use another. */
	barrier_var(counter);
	if (!can_rotate() || counter >= settings.counter_count)
		return NULL;
	return cpu_mark(cpu, settings.counter_count, counter);
}

/* With `is_fresh`, the baseline has just been read. */
__noinline int advance_mark(__u32 counter, bool is_fresh)
{
	struct cpu_state *cpu = this_cpu();
	struct bpf_perf_event_value value;
	struct mark *mark;
	bool is_read;

	if (!cpu || !can_rotate() || counter >= settings.counter_count)
		return 0;
	mark = cpu_mark(cpu, settings.counter_count, counter);
	if (mark->role == MARK_UNUSED)
		return 0;
	value = cpu->baselines[counter].value;
	is_read = !cpu->baselines[counter].fault &&
		  (is_fresh || !bpf_perf_event_read_value(&counters, cpu->first_counter + counter,
							  &value, sizeof(value)));
	mark->has_advance = is_read && mark->has_value;
	mark->advance.counter = value.counter - mark->value.counter;
	mark->advance.enabled = value.enabled - mark->value.enabled;
	mark->advance.running = value.running - mark->value.running;
	mark->has_value = is_read;
	mark->value = value;
	return 0;
}

static __always_inline struct piece_sums *extend_account(void *table, const struct cpu_state *cpu,
							 __u32 account, __u32 column,
							 const struct piece_part *part)
{
	struct piece_sums *sums =
		array_at(table, piece_index(&settings, account, cpu->epoch) + column);

	if (sums)
		extend_piece(sums, cpu->turn, part);
	return sums;
}

/* A CPU's total has the pieces of its threads together, without the idle task's. */
static __noinline void extend_accounts(void *table, const struct cpu_state *cpu, __u32 column,
				       const struct piece_part *part)
{
	struct piece_sums *own = extend_account(table, cpu, cpu->payer, column, part), *total;

	if (cpu->payer == cpu->ledger + LEDGER_IDLE)
		return;
	total = extend_account(table, cpu, cpu->ledger + LEDGER_TOTAL, column, part);
	/* By their own gaps, short threads would have only their ends among the firsts. */
	if (own && total)
		own->follows_gap = total->follows_gap;
}

__noinline int extend_pieces(__u32 counter)
{
	struct cpu_state *cpu = this_cpu();
	const struct mark *mark = cpu ? mark_of(cpu, counter) : NULL, *partner, *reference;
	struct piece_part part;
	void *table;

	if (!mark || cpu->payer == NO_ACCOUNT || mark->role != MARK_ROTATES || !mark->has_advance ||
	    (__s64)mark->advance.enabled <= 0)
		return 0;
	table = array_at(&piece_tables, 0);
	if (!table)
		return 0;
	partner = mark_of(cpu, mark->partner);
	part = piece_part_by_time(&mark->advance, partner ? partner->advance.counter : 0);
	extend_accounts(table, cpu, counter, &part);

	reference = mark_of(cpu, settings.reference);
	if (!reference || !reference->has_advance)
		return 0;
	piece_part_rebase(&part, reference->advance.counter);
	extend_accounts(table, cpu, settings.counter_count + counter, &part);
	return 0;
}

static __always_inline void advance_marks(bool is_fresh)
{
#pragma nounroll
	for (__u32 counter = 0; can_rotate() && counter < settings.counter_count; counter++)
		advance_mark(counter, is_fresh);
}

__noinline int note_pieces(bool is_fresh)
{
	advance_marks(is_fresh);
#pragma nounroll
	for (__u32 counter = 0; can_rotate() && counter < settings.counter_count; counter++)
		extend_pieces(counter);
	return 0;
}

#endif
