/* SPDX-License-Identifier: MIT */
/* The programs that count tracepoints where they fire, and the runs of them that were skipped. */
#ifndef BPFSTAT_COLLECT_TRACEPOINTS_PROBES_H
#define BPFSTAT_COLLECT_TRACEPOINTS_PROBES_H

#include <stddef.h>
#include <stdint.h>

#include "collect/loading/programs.h"
#include "events/event_list.h"

struct probes_bpf;

/* Of one tracepoint; or of the entries, or the exits, of all system calls. */
struct tracepoint_probe {
	int program;
	int link;
	uint64_t misses_at_start; /* of the epoch */
	uint64_t misses_at_end;
	uint64_t skipped; /* at most, in the epoch that has ended */
};

struct hooked_tracepoint {
	size_t event;
	const struct tracepoint_probe *probe; /* NULL if the kernel has none for it */
};

/* Start from zero. */
struct probes {
	struct probes_bpf *skeleton; /* while they are being attached */
	struct hooked_tracepoint *tracepoints;
	uint32_t tracepoint_count;
	struct tracepoint_probe *items;
	size_t count;
	uint64_t misses; /* of all, since the start */
	uint64_t misses_before_start;
};

/* Numbers the tracepoints that have no counter, in the order of the list. */
void probes_plan(struct probes *probes, const struct event_list *events);
/*
 * Before the hooks, so that a switch or an exec is counted for the slice that it ends, as with a
 * counter. Sets the support of a tracepoint that the kernel refuses. Close them whatever the
 * result.
 */
int probes_attach(struct probes *probes, struct event_list *events, const struct programs *programs,
		  struct error *error);
/* After the hooks are closed, or the kernel waits a grace period. */
void probes_detach(struct probes *probes);
void probes_free(struct probes *probes);

/* What was skipped before is no loss. */
void probes_start(struct probes *probes);
/* Around the flush that ends an epoch. A run that is skipped between the two is held against both.
 */
void probes_before_flush(struct probes *probes);
void probes_after_flush(struct probes *probes);

#endif
