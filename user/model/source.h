/* SPDX-License-Identifier: MIT */
/*
 * Where snapshots come from. Everything above sees only this: a description of the run, and then
 * its snapshots. The collector is one source, and a replay another.
 */
#ifndef BPFSTAT_MODEL_SOURCE_H
#define BPFSTAT_MODEL_SOURCE_H

#include <sys/types.h>

#include "base/error.h"
#include "model/event_info.h"
#include "model/snapshot.h"

/* What a source gathers only if it is asked to, since each has a cost. */
enum source_need {
	NEED_CGROUPS = 1 << 0,
	NEED_PROCESS_ENDS = 1 << 1, /* else only an exec is known to end a process */
	NEED_SLEEPERS = 1 << 2,     /* the first snapshot lists threads that have not run, too */
	NEED_PLACES = 1 << 3,
	NEED_BLAME = 1 << 4, /* for the host or some CPUs, with runqueue-wait */
	NEED_NO_RESTS =
		1 << 5, /* a sleeper has a sample in each snapshot, so any can be the first */
	NEED_DOMAINS = 1 << 6, /* with NEED_PLACES: each CPU's node, cluster and caches too */
};

/* Above those, a bit for each label. Those of a cgroup also need NEED_CGROUPS. */
#define NEED_LABELS_SHIFT 8
#define NEED_LABEL(label) (LABEL_BIT(label) << NEED_LABELS_SHIFT)

#define CACHE_LEVEL_LIMIT 4

/* Where a CPU is. What is unknown, or absent, is -1. */
struct cpu_place {
	int cpu;
	int socket;
	int die;
	int core;
	int node;
	int cluster;
	int16_t caches[CACHE_LEVEL_LIMIT]; /* from level 1: the first CPU that shares it */
	int cache_level;                   /* in a row of a cache: which of those it is */
	int cache;
};

/* A core alone. */
static inline struct cpu_place cpu_place_unknown(int cpu)
{
	return (struct cpu_place){ .cpu = cpu,
				   .socket = -1,
				   .die = -1,
				   .core = cpu,
				   .node = -1,
				   .cluster = -1,
				   .caches = { -1, -1, -1, -1 } };
}

/* What it points to is the source's. */
struct run_info {
	struct event_set events;
	const char *event_note;        /* what is left out, or counted in part; NULL if nothing */
	const char *target;            /* in words: "process 412 (redis-server)"; untrusted */
	size_t uncounted_descendants;  /* that existed before, and are no targets */
	const struct subtree *cgroups; /* the targets, with the patterns' matches at the start */
	size_t cgroup_count;
	const struct cpu_place *places; /* with NEED_PLACES, of the CPUs online at the start */
	size_t place_count;
	const uint64_t *read_ns; /* what each event adds to a switch of a target; NULL if unknown */
	uint64_t started_ns;     /* CLOCK_REALTIME at the last start */
	bool is_replay;
	const char *machine; /* of a replay, in words: "db1, Linux 6.1.0, x86_64"; untrusted */
};

/* An implementation has this as its first member. */
struct source {
	const struct source_ops *ops;
	struct run_info run;
	int fd; /* readable when attend() has work; or -1 */
};

struct source_ops {
	/*
	 * Sets time to zero and starts counting, unless `paused`; after a last snapshot, anew.
	 * `command` is a held child, or 0. If it is the target, it becomes so at its next exec.
	 */
	int (*start)(struct source *source, bool paused, pid_t command, struct error *error);
	/* Returns once the change holds on every CPU. */
	int (*set_paused)(struct source *source, bool paused, struct error *error);
	/* The time that intervals go by: CLOCK_MONOTONIC, unless a snapshot is always wanted. */
	uint64_t (*now)(const struct source *source);
	/* Ask before sleeping: a wish that came during a snapshot does not make `fd` readable. */
	bool (*wants_snapshot)(const struct source *source);
	/* For when `fd` is readable or a snapshot is wanted. False once all targets are gone. */
	bool (*attend)(struct source *source);
	/* The counts since the last one; take one each second at least. NULL on failure. */
	const struct snapshot *(*snapshot)(struct source *source, bool last, struct error *error);
	void (*close)(struct source *source);
};

#endif
