/* SPDX-License-Identifier: MIT */
/*
 * What a region of one thread should read, by the kernel's own accounts and by perf events of that
 * thread. They are read on both sides of each begin and end, so the truth lies between two sums,
 * which are equal unless something happened within those calls.
 */
#ifndef BPFSTAT_SUPPORT_REGION_TRUTH_H
#define BPFSTAT_SUPPORT_REGION_TRUTH_H

#include "support/regions.h"

enum truth {
	/* From perf. */
	TRUTH_CLOCK,
	TRUTH_MIGRATIONS,
	TRUTH_FAULTS,
	/* From schedstat, getrusage() and CLOCK_MONOTONIC. */
	TRUTH_QUEUED,
	TRUTH_VOLUNTARY,
	TRUTH_INVOLUNTARY,
	TRUTH_SWITCHES,
	TRUTH_ELAPSED,
	TRUTH_COUNT,
};

struct bracket {
	struct bpfstat_region *region;
	uint64_t least[TRUTH_COUNT], most[TRUTH_COUNT];
	int fds[TRUTH_QUEUED + 1];
};

/* All by the thread that is measured, which need not be the test's: a failure aborts. */
void bracket_open(struct bracket *bracket, struct bpfstat *handle);
void bracket_begin(struct bracket *bracket);
void bracket_end(struct bracket *bracket);
/* Leaves the region, for the caller to read and free. */
void bracket_close(struct bracket *bracket);

/*
 * Checks the elapsed time, and those of the handle's counts that there is a truth for. Times follow
 * other clocks, so only their sum is checked. Returns whether all was exact.
 */
bool assert_bracket_holds(const struct bpfstat *handle, const struct bracket *bracket);

#endif
