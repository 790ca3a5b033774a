/* SPDX-License-Identifier: MIT */
/* From the fields of a frame, which are untrusted, to a snapshot. */
#ifndef BPFSTAT_STORE_READING_DECODER_H
#define BPFSTAT_STORE_READING_DECODER_H

#include "store/format/description.h"
#include "store/format/frame.h"
#include "store/reading/figures.h"
#include "store/reading/stints.h"

/* Valid until the next frame. The snapshot's totals are increments, and its time is the run's. */
struct decoded_frame {
	struct snapshot snapshot;
	uint64_t run;
	uint64_t started_ns;
	bool is_whole;
	bool ends_run;
	struct run_end end;
};

/* Start from zero, with the events of `figures`. */
struct decoder {
	struct figures figures;
	struct stints stints;
	struct description description; /* of the last key frame */
	struct decoded_frame frame;
	uint64_t frame_count;

	size_t stored_threads;
	struct thread_sample *threads;
	size_t thread_capacity;
	struct cpu_sample *cpus;
	size_t cpu_capacity;
	struct holding *holdings;
	size_t holding_capacity;
	struct subtree *matches;
	size_t match_count;
	size_t match_capacity;
};

/* Free it whatever the result. False if the frame has none. */
bool decode_description(const struct wire_out *content, struct description *description);

/*
 * With `restates`, every open account gets a sample, for those who have not seen the frames before.
 * After a failure, or a gap of several frames, call stints_forget() and go on with a key frame.
 */
bool decode_frame(struct decoder *decoder, const struct frame_header *header,
		  const struct wire_out *content, bool restates);
void decoder_free(struct decoder *decoder);

#endif
