/* SPDX-License-Identifier: MIT */
/* What the hooks have charged of the tracepoints that are counted where they fire. */
#ifndef BPFSTAT_COLLECT_TRACEPOINTS_FIRINGS_H
#define BPFSTAT_COLLECT_TRACEPOINTS_FIRINGS_H

#include "collect/maps.h"
#include "collect/spans.h"
#include "collect/tracepoints/probes.h"

/* Start from zero, with the first two. Without such tracepoints, nothing here does anything. */
struct firings_reader {
	const struct maps *maps;
	const struct probes *probes;

	uint64_t epoch;
	bool has_spans;
	uint64_t lost_ever;
	uint64_t lost; /* in that epoch, of any tracepoint */
	/* For each tracepoint. */
	uint64_t *without_cell; /* on all CPUs */
	uint64_t *counts;
};

/* Before the spans of the epoch are settled. */
void firings_begin(struct firings_reader *reader, uint64_t epoch, const struct cpu_list *cpus);
/* Sets the account's counts and adds to their marks, and empties it. `doubt` may be NULL. */
void firings_read(struct firings_reader *reader, uint32_t account, const struct doubt *doubt,
		  struct usage *usage);
/* Frees the cells of the epoch, once all accounts are read. */
void firings_end(const struct firings_reader *reader);
void firings_free(struct firings_reader *reader);

#endif
