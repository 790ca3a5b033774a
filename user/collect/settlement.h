/* SPDX-License-Identifier: MIT */
/* Paying a span's time and counts into the tallies. What that leaves in doubt is in spans.c. */
#ifndef BPFSTAT_COLLECT_SETTLEMENT_H
#define BPFSTAT_COLLECT_SETTLEMENT_H

#include "collect/maps.h"

/* One span, while it is settled. */
struct settlement {
	const struct maps *maps;
	uint64_t epoch;
	const struct span *span;
	struct tally *tally;
	uint64_t *firings; /* of each tracepoint that is counted where it fires */
	uint32_t ledger;
	uint64_t expected_ns;
	uint64_t found_ns;
	uint64_t spare_ns;    /* what neither has run */
	bool total_is_unsure; /* by all that the counters advanced */
};

static inline struct tally *tally_of(const struct settlement *at, uint32_t account)
{
	return maps_tally(at->maps, account, at->epoch);
}

static inline bool is_whole_host(const struct maps *maps)
{
	return maps->settings.scope == SCOPE_HOST;
}

static inline bool is_idle(const struct settlement *at, uint32_t account)
{
	return account == at->ledger + LEDGER_IDLE;
}

static inline uint64_t share_of(uint64_t amount, uint64_t part, uint64_t whole)
{
	return whole ? (uint64_t)((unsigned __int128)amount * part / whole) : 0;
}

/* As the hooks do: the same amounts to the account and to the CPU's total. */
void settlement_pay_time(const struct settlement *at, const struct party *party, uint64_t ns,
			 uint32_t switches);
/* The hook has added all of it to the total, so what is no target's comes off that again. */
void settlement_pay_counter(const struct settlement *at, uint32_t counter);

#endif
