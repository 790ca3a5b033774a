/* SPDX-License-Identifier: MIT */
/*
 * The threads that a source has shown and that have not gone, with their labels. Every view and
 * every level of the exporter learns here who a thread is.
 */
#ifndef BPFSTAT_MODEL_ROWS_REGISTRY_H
#define BPFSTAT_MODEL_ROWS_REGISTRY_H

#include <sys/queue.h>

#include "base/hashmap.h"
#include "model/rows/dimension.h"

/* What one thread has earned in a period, in one cgroup and under one user, title and app, as far
 * as a view tells those apart. */
struct share {
	struct share *next;
	const char *cgroup;       /* held from the registry */
	struct label_set *labels; /* held; as it last had them there */
	struct usage usage;
};

struct thread {
	/* As its newest account last showed them. */
	struct thread_identity identity;
	const char *cgroup;
	struct label_set *labels;
	uint64_t ended_ns;
	uint64_t account;
	struct known_process *process;
	char process_name[THREAD_NAME_SIZE]; /* that process's, as of registry_refresh() */
	uint32_t slot;
	bool is_alive; /* false too between the accounts of a move */
	bool exited;   /* or went on to another program */
	bool ends_process;

	/* The accumulator's. */
	bool is_queued;
	bool is_counted_alive;
	enum wait rest;
	uint64_t rested_ns; /* the counted time up to which it has been charged */
	struct bunk *bunk;
	LIST_ENTRY(thread) queue;
	struct share *shares;
	const struct thread_sample *only_sample; /* in their place, while its snapshot is added */
};

/* Start from zero, with the callback. */
struct registry {
	/* Called while a thread still has labels that are about to change. */
	void (*before_relabel)(void *context, struct thread *thread);
	void *context;
	struct hashmap threads;  /* by serial */
	struct thread **by_slot; /* a short cut: following a hash chain misses the cache */
	size_t slot_count;
	struct hashmap processes;
	struct hashmap cgroups;
};

/* Finds or adds the sample's thread, and follows what it says. Snapshots are numbered from 1. */
struct thread *registry_update(struct registry *registry, const struct thread_sample *sample,
			       uint64_t snapshot_number);
/* Looks up its process's present name, which any of the process's threads may have told. */
void registry_refresh(struct registry *registry, struct thread *thread);
bool registry_is_last_of_process(const struct thread *thread);
void registry_forget(struct registry *registry, struct thread *thread);
/* Once all threads are forgotten, and all cgroups released. */
void registry_free(struct registry *registry);

/* The one copy of a path, which lasts until it is released. NULL stays NULL. */
const char *registry_hold_cgroup(struct registry *registry, const char *path);
void registry_release_cgroup(struct registry *registry, const char *path);

#endif
