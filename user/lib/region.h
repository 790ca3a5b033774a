/* SPDX-License-Identifier: MIT */
/* What is behind a struct bpfstat_region. Either scope comes to one snapshot, and so to a report.
 */
#ifndef BPFSTAT_LIB_REGION_H
#define BPFSTAT_LIB_REGION_H

#include "collect/trip.h"
#include "lib/handle.h"
#include "model/rows/merger.h"
#include "model/rows/report.h"

#define REGION_NAME_SIZE 256

struct public_row {
	struct bpfstat_row seen; /* first, so that the caller's pointer leads here */
	const struct report *report;
	const struct row *row;
};

/* The pairs so far, as the model sees them. It is made when somebody asks. */
struct outcome {
	struct report *report;
	struct public_row *rows;
	size_t row_count;
	bool is_fresh;
};

struct bpfstat_region {
	struct listener listener; /* first. Only for BPFSTAT_ALL, and while it has begun */
	struct bpfstat *handle;
	bool has_begun;
	bool has_pairs;
	uint64_t started_ns; /* CLOCK_REALTIME at the first begin; of a trip, once it has an outcome
			      */

	struct trip *trip; /* for BPFSTAT_THREAD */

	/* For BPFSTAT_ALL, under the handle's lock. */
	struct merger *pair, *pairs;
	struct losses losses_at_begin, losses;
	uint64_t elapsed_ns;

	struct outcome outcome;
	char name[REGION_NAME_SIZE];
};

/* NULL after a failure. It changes nothing that a caller could tell. */
const struct outcome *region_outcome(const struct bpfstat_region *region);
/* Under the handle's lock. */
void outcome_free(struct outcome *outcome);

#endif
