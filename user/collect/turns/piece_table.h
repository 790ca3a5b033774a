/* SPDX-License-Identifier: MIT */
/* The table in which the hooks add up pieces (bpf/pieces.h), and their way into a snapshot. */
#ifndef BPFSTAT_COLLECT_TURNS_PIECE_TABLE_H
#define BPFSTAT_COLLECT_TURNS_PIECE_TABLE_H

#include "collect/loading/programs.h"
#include "events/event_list.h"
#include "events/open/counters.h"
#include "model/readings/samples.h"

struct piece_table {
	const struct maps *maps;
	const struct event_list *events;
	const struct counters *counters;
	struct mapped_array array;      /* not mapped until there is a table */
	uint32_t slot_count;            /* those beyond have no pieces */
	int partners[EVENT_LIMIT];      /* as ratios_find_partners() says */
	double coverage[COUNTER_LIMIT]; /* of each counter on the CPUs, in the epoch to be taken */
	uint64_t block;                 /* the number of the one under way */
	uint64_t round_ns;
};

/* Makes a table, or a larger one if slots are running out. False, with errno, if it cannot. */
bool piece_table_make_room(struct piece_table *table, const struct programs *programs);
/* Takes it from the hooks, too. */
void piece_table_remove(struct piece_table *table, const struct programs *programs);
void piece_table_close(struct piece_table *table);

/* Empties an account's bank into samples, for the caller to free. NULL if it has no pieces. */
struct samples *piece_table_take(const struct piece_table *table, uint32_t account, uint64_t epoch);

/* As one block, in which the CPUs had that coverage. */
struct fit fit_from_pieces(const struct piece_sums *sums, double coverage, uint64_t round_ns);

#endif
