/* SPDX-License-Identifier: MIT */
/* Gathers who had the CPU while each account waited, and tells the samples of a snapshot. */
#ifndef BPFSTAT_COLLECT_WAITS_HOLDERS_H
#define BPFSTAT_COLLECT_WAITS_HOLDERS_H

#include "collect/waits/parts.h"

/* Start from zero. */
struct holders {
	struct blame_pair *pairs; /* of the epoch under way */
	size_t pair_count, pair_capacity;
	struct thread_sample **by_slot;
	size_t slot_capacity;
	struct holding *holdings; /* which the samples point to */
	size_t holding_capacity;
};

/* For a wait that no hook has seen the end of: the last `ns` up to `until_ns`, on that CPU. */
void holders_blame(struct holders *holders, const struct maps *maps, uint32_t waiter, int cpu,
		   uint64_t until_ns, uint64_t ns);
/* Empties the tables of the bank, whose accounts are these samples. */
void holders_tell(struct holders *holders, const struct bank *bank, const struct event_set *events,
		  struct thread_sample *samples, size_t count);
void holders_free(struct holders *holders);

#endif
