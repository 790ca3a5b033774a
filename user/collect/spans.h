/* SPDX-License-Identifier: MIT */
/*
 * Shares out an epoch's spans: the times in which a CPU's payer changed unseen. Each thread gets
 * the time that the scheduler's books give it, and a like share of the counts. What may be wrong
 * with that is kept as a doubt.
 */
#ifndef BPFSTAT_COLLECT_SPANS_H
#define BPFSTAT_COLLECT_SPANS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/cpu_list.h"
#include "base/hashmap.h"
#include "collect/maps.h"

/* Of a tracepoint that is counted where it fires. */
struct firings_share {
	uint64_t paid; /* to be added to the account's count, modulo 2^64: a total may lose some */
	uint64_t margin;
};

/* How far an account's tally may be from the truth. Any amount can be MARGIN_UNKNOWN. */
struct doubt {
	unsigned int reasons;
	bool lacks_totals; /* the task's own totals were not read around all its time */
	bool has_runs;     /* inside of spans, so `counts` has those of them all */
	uint64_t time_ns;
	uint64_t unsplit_ns; /* time that was called user or system time without a sample */
	uint64_t switches;
	uint64_t migrations;
	uint64_t unseen_slices;
	struct firings_share *firings; /* one for each such tracepoint */
	uint64_t counts[];             /* one for each counter */
};

struct spans {
	const struct maps *maps;
	const struct cpu_list *cpus; /* whose ledgers are reported */
	/* Whether a slot that the hooks have counted will be reported. */
	bool (*is_target)(void *context, uint32_t slot);
	void *context;

	uint64_t epoch;
	struct hashmap doubts;    /* by account */
	uint64_t missed_switches; /* of targets, in that epoch */
};

/* Adds to the tallies of the epoch, which must have ended, and empties its spans. */
void spans_settle(struct spans *spans, uint64_t epoch);
/* NULL if there is none. Valid until the next epoch is settled. */
const struct doubt *spans_doubt(const struct spans *spans, uint32_t account);
void spans_free(struct spans *spans);

#endif
