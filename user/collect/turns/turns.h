/* SPDX-License-Identifier: MIT */
/*
 * What the collector does only while events take turns: it has the hooks keep pieces, and divides
 * time into blocks, each of which begins with a snapshot and a stall.
 */
#ifndef BPFSTAT_COLLECT_TURNS_TURNS_H
#define BPFSTAT_COLLECT_TURNS_TURNS_H

#include "collect/turns/coverage.h"
#include "collect/turns/piece_table.h"
#include "collect/turns/stalls.h"
#include "model/snapshot.h"

enum turns_state {
	TURNS_NONE, /* no event has had to wait lately */
	TURNS_STALLING,
	TURNS_ROTATING,
	TURNS_BLOCK_IS_OVER,
	TURNS_RESTING,   /* from blocks and stalls, until the next gap */
	TURNS_UNSAMPLED, /* for good: what it takes could not be had */
};

struct turns {
	struct programs *programs;
	const struct cpus *cpus;
	int epoll_fd;

	enum turns_state state;
	struct piece_table table;
	struct coverage_meter meter;
	struct stalls stalls;
	bool has_warned_of_stalls;
	int timer; /* in the epoll set; -1 while there are no turns */
	uint64_t block_ns;
	uint64_t cpu_time_ns;     /* the reader's own, when the block began */
	uint64_t calm_ns;         /* that targets have run for since their last gap */
	uint64_t last_gap_ns;     /* the time of the latest snapshot that had one */
	struct cpu_list with_gap; /* in this block */
};

/* Once the hooks are attached. Failures here and later cost the margins, and are only logged. */
void turns_open(struct turns *turns, const struct event_list *events);
void turns_close(struct turns *turns);
/* Only closes the descriptors; see collector_abandon(). */
void turns_abandon(struct turns *turns);

/* For when the epoll set is readable. */
void turns_attend(struct turns *turns);
/* Between a flush and its drain, and after that. */
void turns_note_flush(struct turns *turns);
void turns_note_snapshot(struct turns *turns, const struct snapshot *snapshot);

#endif
