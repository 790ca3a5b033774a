/* SPDX-License-Identifier: MIT */
/*
 * The library's own thread. It frees the slots of threads that have gone while the program does not
 * call, and takes the snapshots within a long region.
 */
#ifndef BPFSTAT_LIB_READER_H
#define BPFSTAT_LIB_READER_H

#include <pthread.h>
#include <semaphore.h>
#include <sys/types.h>

#include "base/error.h"

struct bpfstat;

/* Start from zero. */
struct reader {
	pthread_t thread;
	sem_t is_ready;
	pid_t opener;
	int wake_fd;
	bool has_started;
	bool sleeps_for_good; /* unless it is woken */
	bool must_stop;
};

/* With the handle's lock, once its collector is open and before that starts. */
int reader_start(struct bpfstat *handle, struct error *error);
/* Has it look again at what the collector and the listeners want. */
void reader_wake(const struct reader *reader);
/* Without the lock. */
void reader_stop(struct bpfstat *handle);

#endif
