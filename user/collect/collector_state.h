/* SPDX-License-Identifier: MIT */
/* Shared by collector_open.c, which sets a collector up, and the files that run it. */
#ifndef BPFSTAT_COLLECT_COLLECTOR_STATE_H
#define BPFSTAT_COLLECT_COLLECTOR_STATE_H

#include "collect/activity.h"
#include "collect/cpus.h"
#include "collect/drain.h"
#include "collect/labels/cgroup_names.h"
#include "collect/labels/labeller.h"
#include "collect/read_cost.h"
#include "collect/targets/cgroups.h"
#include "collect/targets/tasks.h"
#include "collect/turns/turns.h"
#include "model/source.h"

struct collector {
	struct source source; /* its descriptor is an epoll set: rings, targets and turns */
	char *target;
	struct cpu_place *places;
	bool has_read_value;
	struct event_list *events;
	struct counters *counters;
	struct programs programs;
	struct probes probes;
	struct maps maps;
	struct cpus cpus;
	struct drain drain;
	struct turns turns;
	struct waits waits;

	struct cgroup_mount cgroup_mount;
	struct cgroup_names cgroup_names;
	struct cgroup_targets cgroup_targets;
	struct task_targets task_targets;
	struct labeller *labeller; /* NULL unless labels are wanted */
	bool follows_command;
	bool announces_sleepers;
	bool lacked_slots; /* when this epoch began */

	struct ring_buffer *ringbuf;
	bool wants_snapshot;

	struct snapshot snapshot;
	struct activity at_start;
	uint64_t hook_misses; /* since then, as of the last snapshot */
	struct read_cost read_cost;
	struct hook_meter meter;
	uint64_t slices; /* of targets, in all snapshots so far */
	uint64_t start_ns;
	uint64_t flushed_ns;
	uint64_t counted_ns; /* since the last snapshot */

	uint32_t slot_hints[1024]; /* by tid, for trips. Any thread reads and writes them */
};

static inline struct collector *collector_of(const struct source *source)
{
	return (struct collector *)source;
}

extern const struct source_ops collector_ops;

/* Opens the ring buffer, and the epoll set that is the source's descriptor. */
int collector_listen(struct collector *collector, struct error *error);

#endif
