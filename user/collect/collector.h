/* SPDX-License-Identifier: MIT */
/* Counts per thread in the kernel and hands out snapshots. Prints nothing. */
#ifndef BPFSTAT_COLLECT_COLLECTOR_H
#define BPFSTAT_COLLECT_COLLECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "collect/targets/target.h"
#include "events/event_list.h"
#include "model/snapshot.h"

#define COLLECTOR_MIN_THREADS 1
#define COLLECTOR_MAX_THREADS (4 * 1024 * 1024)

enum cgroup_need {
	CGROUPS_UNUSED,
	CGROUPS_WANTED,   /* without a hierarchy, every thread is in "/" */
	CGROUPS_REQUIRED, /* without a hierarchy, opening fails */
};

struct collector_options {
	struct target target;
	uint32_t max_threads; /* 0 sizes the table for this host */
	enum cgroup_need cgroups;
	bool announce_sleepers;   /* the first snapshot lists threads that have not run, too */
	bool tell_process_ends;   /* else only an exec is known to end a process */
	bool spare_isolated_cpus; /* unless the target names them */
	bool without_read_value;  /* behave as on a kernel that refuses that helper */
};

/* What opening found out. The strings are the collector's. */
struct collector_facts {
	bool has_read_value;
	size_t uncounted_descendants;     /* existing descendants of `pids` that are not targets */
	const char *const *cgroups;       /* the targets' paths from the root, patterns expanded */
	const char *const *cgroup_labels; /* the same as typed, or as a pattern matched them */
	size_t cgroup_count;
};

struct collector;

/*
 * Opens the counters, attaches the hooks and resolves the target; nothing is counted yet.
 * `events` is updated as by counters_open(), and must outlive the collector. NULL on failure.
 * Afterwards the collector needs CAP_PERFMON and CAP_BPF only to reopen a CPU's counters, and
 * CAP_BPF where unprivileged BPF is disabled. All its descriptors are close-on-exec.
 */
struct collector *collector_open(const struct collector_options *options, struct event_list *events,
				 struct error *error);
void collector_close(struct collector *collector);
const struct collector_facts *collector_facts(const struct collector *collector);

/* Sets time to zero and starts counting, unless `paused`. After a last snapshot, starts anew. */
int collector_start(struct collector *collector, bool paused, struct error *error);
/* Returns once the change holds on every CPU. */
int collector_set_paused(struct collector *collector, bool paused, struct error *error);

/* For TARGET_COMMAND, after the start: the held child becomes the target at its next exec. */
void collector_await_exec(struct collector *collector, pid_t child);

/*
 * Takes what was counted since the previous snapshot; `last` also stops counting. Take one
 * about every second at least: this is also when a CPU that came online gets its counters.
 */
const struct snapshot *collector_snapshot(struct collector *collector, bool last,
					  struct error *error);

/* Readable when the collector has work to do; then call collector_attend(). */
int collector_fd(const struct collector *collector);
/* Does not block. False once every process and thread named has exited. */
bool collector_attend(struct collector *collector);

/*
 * To free slots or to reopen counters. Ask before sleeping too: a wish that came during a snapshot
 * does not make the descriptor readable.
 */
bool collector_wants_snapshot(const struct collector *collector);

#endif
