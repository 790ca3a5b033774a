/* SPDX-License-Identifier: MIT */
/*
 * Threads that sleep through whole periods. Those of one row and one kind of sleep share a bunk,
 * and a period costs as much for all of them as for one.
 */
#ifndef BPFSTAT_MODEL_ROWS_DORMITORY_H
#define BPFSTAT_MODEL_ROWS_DORMITORY_H

#include "model/rows/grouping.h"

/* Start from zero, with the registry. */
struct dormitory {
	struct registry *registry;
	struct hashmap bunks;
	/* By age, so that the rows of one process mostly follow each other, and hit the cache. */
	LIST_HEAD(, bunk) list;
	struct row_key key;
};

/* For a resting thread, at the end of a period. The view must go by no thread or process. */
void dormitory_admit(struct dormitory *dormitory, const struct view *view, struct thread *thread);
/* Does nothing for a thread without a bunk. */
void dormitory_release(struct dormitory *dormitory, struct thread *thread);
/* Adds a period of `counted_ns` to the rows of all who are in. */
void dormitory_charge(const struct dormitory *dormitory, struct grouping *grouping,
		      uint64_t counted_ns);
/* Once all threads are released. */
void dormitory_free(struct dormitory *dormitory);

#endif
