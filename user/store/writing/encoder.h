/* SPDX-License-Identifier: MIT */
/* From a merged snapshot to the fields of a frame. */
#ifndef BPFSTAT_STORE_WRITING_ENCODER_H
#define BPFSTAT_STORE_WRITING_ENCODER_H

#include "model/rows/merger.h"
#include "store/format/description.h"
#include "store/format/fields.h"

struct stored_interval {
	const struct description *description;
	struct snapshot *snapshot;
	const struct stint_list *stints;
	uint64_t *
		totals; /* TOTAL_COUNT, as stored so far in this run; they are brought up to date */
	uint64_t run;   /* from 0 */
	uint64_t started_ns;
	bool is_key;
	bool is_whole;
};

/* Appends. False if it has more than a frame may hold. */
bool encode_interval(struct wire_out *out, const struct stored_interval *interval);
void encode_end(struct wire_out *out, const struct run_end *end);

#endif
