// SPDX-License-Identifier: MIT
#include "collect/labels/errands.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/owner.h"
#include "base/privilege.h"
#include "base/thread.h"

#define MOST_THREADS 8
/* If no errand ends for so long, another thread takes those that wait behind it. */
#define STALL_NS (10 * NS_PER_MS)
#define MOST_STALLS 10
#define LONGEST_WAIT_NS (500 * NS_PER_MS)

STAILQ_HEAD(errand_queue, errand);

struct worker {
	struct errands *errands;
	pthread_t thread;
	bool is_running_errand;
};

/* The last to leave frees it: the closer, or a thread that was stuck. */
struct errands {
	pthread_mutex_t lock;
	pthread_cond_t has_work;
	pthread_cond_t round_is_over; /* or, after the close, a thread has left */
	struct errand_queue waiting;
	struct errand_queue ended;
	struct errand_queue in_delivery; /* needs no lock */
	struct worker workers[MOST_THREADS];
	unsigned int threads;
	unsigned int idle_threads;
	unsigned int holders; /* the owner and each thread */
	uint64_t round;
	size_t awaited; /* of this round */
	uint64_t ended_count;
	bool is_jammed;
	bool is_closed;
};

struct errands *errands_new(void)
{
	struct errands *errands = memory_disown(xcalloc(1, sizeof(*errands)));

	errands->holders = 1;
	pthread_mutex_init(&errands->lock, NULL);
	pthread_cond_init(&errands->has_work, NULL);
	pthread_cond_init(&errands->round_is_over, NULL);
	STAILQ_INIT(&errands->waiting);
	STAILQ_INIT(&errands->ended);
	STAILQ_INIT(&errands->in_delivery);
	return errands;
}

static struct errand *take_first(struct errand_queue *queue)
{
	struct errand *errand = STAILQ_FIRST(queue);

	if (errand)
		STAILQ_REMOVE_HEAD(queue, queue);
	return errand;
}

static void free_errand(struct errand *errand)
{
	free(errand->result);
	free(errand);
}

static void unlock_and_leave(struct errands *errands)
{
	const bool is_last = !--errands->holders;
	struct errand *errand;

	pthread_mutex_unlock(&errands->lock);
	if (!is_last)
		return;
	STAILQ_CONCAT(&errands->ended, &errands->waiting);
	STAILQ_CONCAT(&errands->ended, &errands->in_delivery);
	while ((errand = take_first(&errands->ended)))
		free_errand(errand);
	pthread_cond_destroy(&errands->round_is_over);
	pthread_cond_destroy(&errands->has_work);
	pthread_mutex_destroy(&errands->lock);
	free(errands);
}

void errands_close(struct errands *errands)
{
	const struct timespec until =
		timespec_of(clock_ns(CLOCK_MONOTONIC) + MOST_STALLS * STALL_NS);

	pthread_mutex_lock(&errands->lock);
	errands->is_closed = true;
	pthread_cond_broadcast(&errands->has_work);
	while (errands->holders > 1 &&
	       !pthread_cond_clockwait(&errands->round_is_over, &errands->lock, CLOCK_MONOTONIC,
				       &until))
		continue;
	for (unsigned int i = 0; i < errands->threads; i++) {
		const struct worker *worker = &errands->workers[i];
		const bool is_stuck = worker->is_running_errand;

		pthread_mutex_unlock(&errands->lock);
		if (is_stuck)
			pthread_detach(worker->thread);
		else
			pthread_join(worker->thread, NULL);
		pthread_mutex_lock(&errands->lock);
	}
	unlock_and_leave(errands);
}

/* The queues stay, since a thread may have been changing them. They are empty between snapshots. */
void errands_close_inherited(struct errands *errands)
{
	free(errands);
}

/*
 * Both are the calling thread's own, so it would miss whatever the owner gives up later. In a
 * library it keeps what a setuid() takes, while the program does. Returns whether it has any left.
 */
static bool drop_privileges(void)
{
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	return capabilities_keep(owner.is_alone ? 0 :
						  capabilities_of(getpid()) & CAPS_TO_CHANGE_IDS);
}

/* Returns whether the thread still has a privilege to give up. */
static bool await_work(struct errands *errands, bool has_privileges)
{
	const struct timespec until = timespec_of(clock_ns(CLOCK_MONOTONIC) + NS_PER_SECOND);

	if (has_privileges)
		pthread_cond_clockwait(&errands->has_work, &errands->lock, CLOCK_MONOTONIC, &until);
	else
		pthread_cond_wait(&errands->has_work, &errands->lock);
	return has_privileges && drop_privileges();
}

static void run_unlocked(struct errands *errands, struct errand *errand)
{
	pthread_mutex_unlock(&errands->lock);
	errand->run(errand);
	pthread_mutex_lock(&errands->lock);
	STAILQ_INSERT_TAIL(&errands->ended, errand, queue);
	errands->ended_count++;
	errands->is_jammed = false;
	if (errand->round == errands->round && !--errands->awaited)
		pthread_cond_signal(&errands->round_is_over);
}

static void *work(void *context)
{
	struct worker *worker = context;
	struct errands *errands = worker->errands;
	bool has_privileges = drop_privileges();

	/* In a library it would pass for a thread of the program. */
	if (!owner.is_alone)
		prctl(PR_SET_NAME, "bpfstat-labels");
	pthread_mutex_lock(&errands->lock);
	while (!errands->is_closed) {
		struct errand *errand = take_first(&errands->waiting);

		if (errand) {
			worker->is_running_errand = true;
			run_unlocked(errands, errand);
			worker->is_running_errand = false;
			continue;
		}
		errands->idle_threads++;
		has_privileges = await_work(errands, has_privileges);
		errands->idle_threads--;
	}
	pthread_cond_signal(&errands->round_is_over);
	unlock_and_leave(errands);
	return NULL;
}

static bool start_thread(struct errands *errands)
{
	struct worker *worker = &errands->workers[errands->threads];

	worker->errands = errands;
	if (thread_start(&worker->thread, work, worker))
		return false;
	errands->holders++;
	errands->threads++;
	return true;
}

/* False if errands wait, and no further thread can be had for them. */
static bool put_one_to_work(struct errands *errands)
{
	if (STAILQ_EMPTY(&errands->waiting))
		return true;
	if (errands->idle_threads)
		return !pthread_cond_signal(&errands->has_work);
	return errands->threads < MOST_THREADS && start_thread(errands);
}

bool errands_add(struct errands *errands, struct errand *errand)
{
	bool is_jammed;

	memory_disown(errand);
	pthread_mutex_lock(&errands->lock);
	is_jammed = errands->is_jammed;
	if (is_jammed) {
		free_errand(errand);
	} else {
		errand->round = errands->round;
		errands->awaited++;
		STAILQ_INSERT_TAIL(&errands->waiting, errand, queue);
	}
	pthread_mutex_unlock(&errands->lock);
	return !is_jammed;
}

/* False if none ended meanwhile. */
static bool wait_a_little(struct errands *errands)
{
	const uint64_t ended_before = errands->ended_count;
	const struct timespec until = timespec_of(clock_ns(CLOCK_MONOTONIC) + STALL_NS);

	pthread_cond_clockwait(&errands->round_is_over, &errands->lock, CLOCK_MONOTONIC, &until);
	return errands->ended_count != ended_before;
}

void errands_await(struct errands *errands)
{
	const uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + LONGEST_WAIT_NS;
	bool has_thread;
	int stalls = 0;

	pthread_mutex_lock(&errands->lock);
	has_thread = put_one_to_work(errands);
	while (errands->awaited && stalls < MOST_STALLS &&
	       clock_ns(CLOCK_MONOTONIC) < deadline_ns) {
		stalls = wait_a_little(errands) ? 0 : stalls + 1;
		if (stalls)
			has_thread = put_one_to_work(errands);
	}
	errands->is_jammed = !has_thread && (errands->is_jammed || stalls == MOST_STALLS);
	errands->awaited = 0;
	errands->round++;
	pthread_mutex_unlock(&errands->lock);
}

void errands_deliver(struct errands *errands)
{
	struct errand *errand;

	pthread_mutex_lock(&errands->lock);
	STAILQ_CONCAT(&errands->in_delivery, &errands->ended);
	pthread_mutex_unlock(&errands->lock);
	/* Each stays in the queue meanwhile, so that the close finds it if memory runs out. */
	while ((errand = STAILQ_FIRST(&errands->in_delivery))) {
		if (errand->lacked_memory)
			memory_exhausted();
		errand->deliver(errand->context, errand);
		free_errand(take_first(&errands->in_delivery));
	}
}
