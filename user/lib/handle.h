/* SPDX-License-Identifier: MIT */
/* What is behind a struct bpfstat: a collector, and who gets its snapshots. */
#ifndef BPFSTAT_LIB_HANDLE_H
#define BPFSTAT_LIB_HANDLE_H

#include <pthread.h>
#include <semaphore.h>
#include <sys/queue.h>

#include "lib/guard.h"
#include "lib/request.h"

enum handle_state {
	HANDLE_INHERITED, /* by the child of a fork, in which the page of the state is wiped */
	HANDLE_OPEN,
	HANDLE_CLOSED,
};

/* Gets each snapshot, with the lock held. */
struct listener {
	LIST_ENTRY(listener) link;
	void (*take)(struct listener *listener, const struct snapshot *snapshot);
};

/* The thread of reader.h. Start from zero, with a descriptor of -1. */
struct reader {
	pthread_t thread;
	sem_t is_ready;
	pid_t opener;
	int wake_fd;
	bool has_started;
	bool sleeps_for_good; /* unless it is woken */
	bool must_stop;
};

struct bpfstat {
	/* Fixed while it is open, so that a region of one thread needs no lock. */
	_Atomic enum handle_state *state;
	struct request request;
	struct event_list events;
	struct source *source;
	struct run_info run; /* the source's, as far as a report needs it after the close */
	uint64_t read_ns[COUNTER_LIMIT];
	int interval_fd;

	size_t holders; /* the opener and each region; atomic */

	pthread_mutex_t lock; /* for the rest, and for any call into the core */
	struct pool pool;
	struct reader reader;
	LIST_HEAD(, listener) listeners;
	struct snapshot latest; /* without its samples */
	uint64_t snapshot_ns;   /* when that was taken */
	uint64_t own_cpu_ns;
	struct error breakdown; /* of the collector; its errnum is 0 while that works */
	bool is_target_gone;
};

/* Says why it is not open. */
int handle_refuse(const struct bpfstat *handle);

/* 0, or a failure if it is closed or inherited. */
static inline int handle_check(const struct bpfstat *handle)
{
	return *handle->state == HANDLE_OPEN ? 0 : handle_refuse(handle);
}

/* Does the work under the lock and the guard, also after the close. 0, or a failure. */
int handle_run(struct bpfstat *handle, guarded_work *work, void *context);
/* The same for work that only frees. Where it cannot be done, it is left to pool_release(). */
void handle_tidy(struct bpfstat *handle, guarded_work *work, void *context);
/* Within that: ends an epoch, and hands the snapshot to the listeners. */
int handle_snapshot(struct bpfstat *handle, struct error *error);
/* From now on each snapshot fails with that. Returns -1. */
int handle_break_down(struct bpfstat *handle, struct error *error);
void handle_set_timer(const struct bpfstat *handle, uint64_t first_ns, uint64_t interval_ns);
void handle_note_target_gone(struct bpfstat *handle);
/* Has it look again at what the collector and the listeners want. */
void reader_wake(const struct reader *reader);

void handle_hold(struct bpfstat *handle);
void handle_release(struct bpfstat *handle);

#endif
