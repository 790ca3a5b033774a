/* SPDX-License-Identifier: MIT */
/* Empties the bank of a closed epoch into a snapshot, and frees the slots of finished accounts. */
#ifndef BPFSTAT_COLLECT_DRAIN_H
#define BPFSTAT_COLLECT_DRAIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cpu_list.h"
#include "collect/labels/cgroup_names.h"
#include "collect/labels/labeller.h"
#include "collect/maps.h"
#include "collect/spans.h"
#include "collect/tally.h"
#include "collect/targets/cgroups.h"
#include "collect/tracepoints/firings.h"
#include "collect/turns/piece_table.h"
#include "collect/waits/waits.h"
#include "events/event_list.h"
#include "model/snapshot.h"

struct drain {
	struct maps *maps;
	const struct event_list *events;
	struct tally_layout layout;
	const struct piece_table *pieces;
	struct cgroup_names *cgroups; /* NULL unless they are tracked */
	struct labeller *labeller;    /* NULL unless labels are wanted */
	struct cgroup_targets *targets;
	struct waits *waits; /* NULL unless an event is one */
	struct spans spans;
	struct firings_reader firings;

	/* What the snapshot points to; kept, so that steady counting allocates nothing. */
	struct thread_sample *threads;
	struct cpu_sample *cpus;
	struct reading *readings;
	size_t thread_capacity, cpu_capacity, reading_capacity, reading_count;
	struct samples **samples;
	size_t sample_capacity, sample_count;
	struct sparse_readings **sparse;
	size_t sparse_capacity, sparse_count;
};

struct drain_request {
	uint64_t epoch;
	const struct cpu_list *cpus;
	uint64_t unverified; /* a bit for each counter whose coverage is not known */
	bool hooks_skipped;  /* by the kernel: a birth or an exec may be lost */
	bool lacks_slots;    /* for threads whose waits then went unseen */
	bool is_last;
};

/* Sets the snapshot's samples and table use, and adds to its losses. */
void drain_epoch(struct drain *drain, const struct drain_request *request,
		 struct snapshot *snapshot);
void drain_free(struct drain *drain);

#endif
