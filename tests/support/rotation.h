/* SPDX-License-Identifier: MIT */
/*
 * A PMU on paper, for thousands of estimates in a moment: the kernel's rotation, the hooks' own
 * pieces, and a thread whose true counts are known. Event 0 is pinned; the others take turns.
 */
#ifndef BPFSTAT_SUPPORT_ROTATION_H
#define BPFSTAT_SUPPORT_ROTATION_H

#include "base/clock.h"
#include "support/random.h"
#include "support/scene.h"

#define TURN_NS (4 * NS_PER_MS)

struct rotation;

/* Sets what each event truly counts in the next turn. */
typedef void rotation_load(struct rotation *rotation, uint64_t counts[SCENE_EVENTS]);

struct rotation {
	rotation_load *load;
	struct random random;
	unsigned int counters; /* for those that take turns */
	bool has_reference;    /* event 0 is that */
	bool has_pair;         /* events 1 and 2 are a group, and a ratio divides 2 by 1 */
	bool never_stalls;
	uint64_t turn_ns; /* 0 for TURN_NS */

	uint64_t turn;
	uint64_t state; /* the load's own */
	uint64_t truth[SCENE_EVENTS];
	unsigned int head;
	unsigned int stall;
	uint64_t block;
};

/* The reader begins one with each snapshot of its own. */
void rotation_begin_block(struct rotation *rotation);
/* Adds so many turns to the scene, as a slice of the thread with that serial. */
void rotation_run(struct rotation *rotation, struct scene *scene, uint64_t serial,
		  unsigned int turns);

#endif
