// SPDX-License-Identifier: MIT
#include "commands/doctor/verify/workers.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

#define STACK_BYTES (256 * 1024)
#define PIECES_PER_STAY 4

struct one_cpu {
	cpu_set_t sets[CPU_LIST_LIMIT / CPU_SETSIZE];
};

struct worker {
	struct workers *all;
	size_t number;
	pthread_t thread;
	sem_t go_on; /* posted to release it, and again to end it */
	struct load_state state;
	int counter;
	struct worker_result result;
	const char *failed_to; /* or NULL */
	int errnum;
};

struct workers {
	const struct job *job;
	struct one_cpu *cpus; /* made beforehand, so that a move adds little to the counts */
	size_t cpu_count;
	sem_t ready;
	bool is_released;
	atomic_size_t working;
	int done_fd;
	size_t count;
	struct worker items[WORKER_LIMIT];
};

static void wait_for(sem_t *semaphore)
{
	while (sem_wait(semaphore) && errno == EINTR)
		;
}

static void note_failure(struct worker *worker, int errnum, const char *failed_to)
{
	if (errnum && !worker->failed_to) {
		worker->failed_to = failed_to;
		worker->errnum = errnum;
	}
}

static void move(struct worker *worker, size_t stay)
{
	const struct workers *all = worker->all;
	const struct one_cpu *cpu = &all->cpus[(worker->number + stay) % all->cpu_count];

	if (sched_setaffinity(0, sizeof(*cpu), cpu->sets))
		note_failure(worker, errno, "move to its CPU");
}

static void open_own_counter(struct worker *worker)
{
	struct event_encoding encoding = *worker->all->job->own_counter;

	worker->counter = encoding_open(&encoding, &encoding.variants[0],
					&(struct open_args){ .cpu = -1, .leader = -1 });
	if (worker->counter < 0)
		note_failure(worker, -worker->counter, "open a counter on itself");
}

static void prepare(struct worker *worker)
{
	const struct job *job = worker->all->job;

	worker->result.tid = gettid();
	move(worker, 0);
	note_failure(worker, load_state_open(&worker->state), "map its pages");
	if (job->own_counter)
		open_own_counter(worker);
	if (worker->failed_to)
		return;
	/* The first piece also faults in the load's code. */
	job->load(&worker->state);
	memset(worker->state.known, 0, sizeof(worker->state.known));
}

static bool has_more_to_do(const struct worker *worker, size_t pieces_done)
{
	const struct job *job = worker->all->job;

	return pieces_done < job->pieces * (worker->number + 1) ||
	       (job->busy_ns && clock_ns(CLOCK_THREAD_CPUTIME_ID) < job->busy_ns);
}

static void work(struct worker *worker)
{
	const struct workers *all = worker->all;

	if (worker->counter >= 0 && !perf_enable(worker->counter))
		note_failure(worker, errno, "enable its counter");
	for (size_t piece = 0; has_more_to_do(worker, piece); piece++) {
		if (all->cpu_count > 1 && piece % PIECES_PER_STAY == 0)
			move(worker, piece / PIECES_PER_STAY);
		all->job->load(&worker->state);
		if (all->job->threads > 1)
			sched_yield();
	}
	if (worker->counter >= 0 && !perf_read(worker->counter, &worker->result.own_counter))
		note_failure(worker, EIO, "read its counter");
}

static void *run(void *context)
{
	struct worker *worker = context;
	struct workers *all = worker->all;

	prepare(worker);
	sem_post(&all->ready);
	wait_for(&worker->go_on);
	if (all->is_released) {
		if (!worker->failed_to)
			work(worker);
		if (atomic_fetch_sub(&all->working, 1) == 1)
			eventfd_write(all->done_fd, 1);
		wait_for(&worker->go_on);
	}
	memcpy(worker->result.known, worker->state.known, sizeof(worker->result.known));
	perf_close(&worker->counter);
	load_state_close(&worker->state);
	return NULL;
}

static int add_worker(struct workers *workers, struct error *error)
{
	struct worker *worker = &workers->items[workers->count];
	pthread_attr_t attributes;
	int errnum;

	*worker = (struct worker){ .all = workers, .number = workers->count, .counter = -1 };
	sem_init(&worker->go_on, 0, 0);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	errnum = pthread_create(&worker->thread, &attributes, run, worker);
	pthread_attr_destroy(&attributes);
	if (errnum)
		return error_system(error, errnum, "cannot start a thread");
	workers->count++;
	wait_for(&workers->ready);
	return 0;
}

static void wake_all(struct workers *workers)
{
	for (size_t i = 0; i < workers->count; i++)
		sem_post(&workers->items[i].go_on);
}

static void join_all(struct workers *workers)
{
	wake_all(workers);
	for (size_t i = 0; i < workers->count; i++)
		pthread_join(workers->items[i].thread, NULL);
}

static void workers_free(struct workers *workers)
{
	if (workers->done_fd >= 0)
		close(workers->done_fd);
	free(workers->cpus);
	free(workers);
}

struct workers *workers_start(const struct job *job, const struct cpu_list *cpus,
			      struct error *error)
{
	struct workers *workers = xcalloc(1, sizeof(*workers));
	int failed = 0;

	workers->job = job;
	workers->cpus = xcalloc((size_t)cpu_list_count(cpus), sizeof(*workers->cpus));
	cpu_list_for_each(cpu, cpus) {
		struct one_cpu *only = &workers->cpus[workers->cpu_count++];

		CPU_SET_S((size_t)cpu, sizeof(*only), only->sets);
	}
	sem_init(&workers->ready, 0, 0);
	atomic_init(&workers->working, job->threads);
	workers->done_fd = eventfd(0, EFD_CLOEXEC);
	if (workers->done_fd < 0)
		failed = error_system(error, errno, "cannot create an eventfd");
	while (!failed && workers->count < job->threads)
		failed = add_worker(workers, error);
	if (!failed)
		return workers;
	join_all(workers);
	workers_free(workers);
	return NULL;
}

void workers_release(struct workers *workers)
{
	workers->is_released = true;
	wake_all(workers);
}

int workers_fd(const struct workers *workers)
{
	return workers->done_fd;
}

int workers_finish(struct workers *workers, struct worker_result *results, struct error *error)
{
	int failed = 0;

	join_all(workers);
	for (size_t i = 0; i < workers->count; i++) {
		const struct worker *worker = &workers->items[i];

		results[i] = worker->result;
		if (worker->failed_to)
			failed = error_system(error, worker->errnum, "a thread cannot %s",
					      worker->failed_to);
	}
	workers_free(workers);
	return failed;
}
