// SPDX-License-Identifier: MIT
#include "store/writing/spooler.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"

struct job {
	struct sealed_frame frame;
	STAILQ_ENTRY(job) link;
};

struct spooler {
	struct destination destination; /* the thread's, once that runs */
	pthread_t thread;
	bool has_thread;

	pthread_mutex_t lock;
	pthread_cond_t has_changed;
	STAILQ_HEAD(, job) jobs; /* the first stays until it is written */
	size_t backlog_bytes;
	struct spooler_state state;
	uint64_t writing_since_ns; /* 0 between writes */
	bool has_dropped;          /* the newest frame */
	bool has_failed;           /* to write the last one */
	bool is_closed;
	bool is_abandoned;
};

static void destroy(struct spooler *spooler)
{
	while (!STAILQ_EMPTY(&spooler->jobs)) {
		struct job *job = STAILQ_FIRST(&spooler->jobs);

		STAILQ_REMOVE_HEAD(&spooler->jobs, link);
		free(job->frame.bytes);
		free(job);
	}
	destination_close(&spooler->destination);
	free(spooler);
}

struct spooler *spooler_open(const struct destination_options *options, struct error *error)
{
	struct spooler *spooler = xcalloc(1, sizeof(*spooler));

	pthread_mutex_init(&spooler->lock, NULL);
	pthread_cond_init(&spooler->has_changed, NULL);
	STAILQ_INIT(&spooler->jobs);
	if (!destination_open(&spooler->destination, options, error))
		return spooler;
	destroy(spooler);
	return NULL;
}

bool spooler_has_folder(const struct spooler *spooler)
{
	return spooler->destination.folder >= 0;
}

static void write_first(struct spooler *spooler)
{
	struct job *job = STAILQ_FIRST(&spooler->jobs);

	if (job->frame.is_key || !spooler->has_failed) {
		int cause;

		spooler->writing_since_ns = clock_ns(CLOCK_MONOTONIC);
		pthread_mutex_unlock(&spooler->lock);
		cause = destination_write(&spooler->destination, &job->frame);
		pthread_mutex_lock(&spooler->lock);
		spooler->writing_since_ns = 0;
		spooler->has_failed = cause;
		if (cause || !spooler->has_dropped)
			spooler->state.cause = cause;
	}
	spooler->state.lost += spooler->has_failed;
	spooler->state.backlog--;
	spooler->backlog_bytes -= job->frame.size;
	STAILQ_REMOVE_HEAD(&spooler->jobs, link);
	free(job->frame.bytes);
	free(job);
	pthread_cond_broadcast(&spooler->has_changed);
}

static void *work(void *context)
{
	struct spooler *spooler = context;
	bool is_abandoned;

	pthread_mutex_lock(&spooler->lock);
	while (!spooler->is_closed) {
		if (STAILQ_EMPTY(&spooler->jobs))
			pthread_cond_wait(&spooler->has_changed, &spooler->lock);
		else
			write_first(spooler);
	}
	is_abandoned = spooler->is_abandoned;
	pthread_mutex_unlock(&spooler->lock);
	if (is_abandoned)
		destroy(spooler);
	return NULL;
}

void spooler_add(struct spooler *spooler, const struct sealed_frame *frame)
{
	int cause = spooler->has_thread ? 0 : thread_start(&spooler->thread, work, spooler);

	spooler->has_thread = !cause;
	pthread_mutex_lock(&spooler->lock);
	if (spooler->backlog_bytes > SPOOLER_BACKLOG_BYTES ||
	    (spooler->has_dropped && !frame->is_key))
		cause = ETIMEDOUT;
	spooler->has_dropped = cause;
	if (cause) {
		spooler->state.cause = cause;
		spooler->state.lost++;
		free(frame->bytes);
	} else {
		struct job *job = xcalloc(1, sizeof(*job));

		job->frame = *frame;
		STAILQ_INSERT_TAIL(&spooler->jobs, job, link);
		spooler->backlog_bytes += frame->size;
		spooler->state.backlog++;
	}
	pthread_mutex_unlock(&spooler->lock);
	pthread_cond_broadcast(&spooler->has_changed);
}

struct spooler_state spooler_state(struct spooler *spooler)
{
	struct spooler_state state;

	pthread_mutex_lock(&spooler->lock);
	state = spooler->state;
	if (spooler->writing_since_ns)
		state.waiting_ns = clock_ns(CLOCK_MONOTONIC) - spooler->writing_since_ns;
	pthread_mutex_unlock(&spooler->lock);
	return state;
}

bool spooler_await(struct spooler *spooler, uint64_t ns)
{
	const uint64_t end_ns = clock_ns(CLOCK_MONOTONIC) + ns;
	const struct timespec end = timespec_of(end_ns);
	bool is_done;

	pthread_mutex_lock(&spooler->lock);
	while (spooler->state.backlog &&
	       !pthread_cond_clockwait(&spooler->has_changed, &spooler->lock, CLOCK_MONOTONIC,
				       &end))
		;
	is_done = !spooler->state.backlog;
	pthread_mutex_unlock(&spooler->lock);
	return is_done;
}

void spooler_close(struct spooler *spooler)
{
	const pthread_t thread = spooler->thread;
	bool is_stuck;

	pthread_mutex_lock(&spooler->lock);
	spooler->is_closed = true;
	spooler->is_abandoned = is_stuck = spooler->writing_since_ns;
	pthread_cond_broadcast(&spooler->has_changed);
	pthread_mutex_unlock(&spooler->lock);
	if (is_stuck) {
		pthread_detach(thread);
		return;
	}
	if (spooler->has_thread)
		pthread_join(thread, NULL);
	destroy(spooler);
}
