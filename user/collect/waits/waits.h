/* SPDX-License-Identifier: MIT */
/*
 * The reader's part in waits: it charges those that are still going on, and sees that each
 * thread's times add up to the time that was counted. docs/architecture.md has the whole story.
 */
#ifndef BPFSTAT_COLLECT_WAITS_WAITS_H
#define BPFSTAT_COLLECT_WAITS_WAITS_H

#include "collect/waits/holders.h"

struct waiter;

/* Start from zero, with the CPUs. Times go by the hooks' clock. */
struct waits {
	const struct cpus *cpus;
	struct holders holders;

	uint64_t resumed_ns;
	uint64_t start_ns; /* of the window that is open */
	uint64_t edge_ns;  /* the end of the last */
	uint64_t blur_ns;  /* how long the flushes at its end took */
	uint64_t slack_ns; /* and all those of this epoch, with the one before it */
	bool goes_on;      /* counting did not stop there */
	bool has_no_rests; /* as NEED_NO_RESTS */

	struct waiter *waiters; /* by slot */
	size_t waiter_capacity;
	uint32_t (*resting)[WAIT_COUNT]; /* how many accounts do, by CPU */
};

/* The gate has opened. The flushes for that took from `before_ns` to `now_ns`. */
void waits_resume(struct waits *waits, uint64_t before_ns, uint64_t now_ns);
/*
 * The flushes that took from `edge_ns` to `now_ns` have ended the epoch, or closed the gate. With
 * `audits`, this also does the work of programs_audit().
 */
int waits_end_window(struct waits *waits, uint64_t epoch, uint64_t edge_ns, uint64_t now_ns,
		     bool audits, struct error *error);
/* For an epoch that has ended, once its spans are settled and before it is drained. */
void waits_settle(struct waits *waits, uint64_t epoch);
/* Whether the account has time for the next epoch, so that it must be kept. */
bool waits_has_overhang(const struct waits *waits, uint32_t slot);
/*
 * For an account that is drained: the sleep that it will be charged from now on without a sample,
 * or WAIT_NONE. Unless it `is_reported`, it is left out of the totals too.
 */
enum wait waits_let_rest(struct waits *waits, uint32_t slot, bool is_reported);
void waits_free(struct waits *waits);

#endif
