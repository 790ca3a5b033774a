/* SPDX-License-Identifier: MIT */
/* Adds up snapshots into one, and knows the accounts that are open. */
#ifndef BPFSTAT_MODEL_ROWS_MERGER_H
#define BPFSTAT_MODEL_ROWS_MERGER_H

#include <sys/queue.h>

#include "base/hashmap.h"
#include "model/source.h"

/* An account, for as long as its cgroup and labels stay. */
struct stint {
	TAILQ_ENTRY(stint) link;
	/* Beside the link, since each interval looks at these of every sleeper. */
	bool has_row;
	bool had_row;  /* in the interval before */
	bool is_first; /* this is its first interval */
	bool is_retired;
	bool is_left; /* its thread has a newer account */
	bool has_new_names;
	bool had_new_names;
	/* Owns its cgroup and labels. `slot` is its number, which is reused after it is gone. */
	struct thread_sample sample;
	struct stint *sibling; /* the next open one of the same thread */
	uint32_t row;          /* its place in the merged snapshot, if `has_row` */
	uint32_t input_slot;
	size_t first_reading; /* among the merger's, if `has_row` */
	uint64_t rested_ns;   /* the counted time of this interval that it has been charged for */
};

TAILQ_HEAD(stint_list, stint);

struct merger;

struct merger *merger_new(const struct event_set *events);
void merger_free(struct merger *merger);

void merger_add(struct merger *merger, const struct snapshot *snapshot);
/* So much has piled up that it should be taken, whatever the time. */
bool merger_is_full(const struct merger *merger);
/* The sum of what was added, to which more may be. Valid until the next call. */
struct snapshot *merger_sum(struct merger *merger);
/* The same, and the next sum starts from zero. It and its samples are the caller's to change, until
 * the next call. */
struct snapshot *merger_take(struct merger *merger);
/* After that: the oldest first. Those that have just ended are there for one interval more. */
const struct stint_list *merger_stints(const struct merger *merger);

static inline bool stint_has_ended(const struct stint *stint)
{
	return stint->is_retired || stint->sample.state != ACCOUNT_ALIVE;
}

#endif
