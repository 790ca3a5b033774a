/* SPDX-License-Identifier: MIT */
/*
 * Work that can block for any time, done on other threads: a read of /proc waits for the target's
 * memory lock, and a user's name for a directory server. Those threads have no privilege.
 */
#ifndef BPFSTAT_COLLECT_LABELS_ERRANDS_H
#define BPFSTAT_COLLECT_LABELS_ERRANDS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>

/* The first member of a larger struct from malloc(). */
struct errand {
	/*
	 * On another thread, and perhaps after the close: it may touch only its own struct, and
	 * must not use the allocators of base/memory.h.
	 */
	void (*run)(struct errand *errand);
	/* On the thread that added it, unless the errands are closed first. */
	void (*deliver)(void *context, const struct errand *errand);
	void *context;
	char *result;       /* from malloc(), or NULL; it is freed with the errand */
	bool lacked_memory; /* set by `run`; the delivery does not return then */

	uint64_t round;
	STAILQ_ENTRY(errand) queue;
};

struct errands;

struct errands *errands_new(void);
/* Waits for its threads to end, but a tenth of a second at most for those that are stuck. */
void errands_close(struct errands *errands);
/* In the child of a fork, which has none of the threads and may find the lock held. */
void errands_close_inherited(struct errands *errands);

/* Takes the errand over. False if it was dropped, since every thread is stuck. */
bool errands_add(struct errands *errands, struct errand *errand);
/*
 * Starts those added since the last wait, and waits for them: while they keep ending, and half
 * a second at most. Nobody waits twice for the same one.
 */
void errands_await(struct errands *errands);
/* Delivers those that have ended. */
void errands_deliver(struct errands *errands);

#endif
