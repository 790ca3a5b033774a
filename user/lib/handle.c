// SPDX-License-Identifier: MIT
#include "lib/handle.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "lib/failure.h"
#include "model/readings/states.h"

struct opening {
	struct bpfstat *handle;
	const struct bpfstat_options *options;
};

int handle_refuse(const struct bpfstat *handle)
{
	if (*handle->state == HANDLE_CLOSED)
		return fail_because(EBADF, "the handle is closed",
				    "call bpfstat_close() after the last region has ended");
	return fail_because(ECHILD, "the handle was opened before a fork, and is the parent's",
			    "close it here, and open another");
}

int handle_run(struct bpfstat *handle, guarded_work *work, void *context)
{
	struct error error;
	int result;

	/* The lock may have been held at the fork. */
	if (*handle->state == HANDLE_INHERITED)
		return handle_refuse(handle);
	pthread_mutex_lock(&handle->lock);
	result = guard_run(&handle->pool, work, context, &error);
	pthread_mutex_unlock(&handle->lock);
	return result < 0 ? fail(&error) : result;
}

/* The process's CPU time and memory are the program's, not the observer's. */
static void note_snapshot(struct bpfstat *handle, const struct snapshot *snapshot)
{
	handle->snapshot_ns = clock_ns(CLOCK_MONOTONIC);
	handle->latest = *snapshot;
	handle->latest.overhead.cpu_ns = handle->own_cpu_ns;
	handle->latest.overhead.max_rss_bytes = 0;
}

int handle_snapshot(struct bpfstat *handle, struct error *error)
{
	const uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	struct source *source = handle->source;
	const struct snapshot *snapshot = NULL;
	struct listener *listener;

	/* An epoch that was ended and not drained would go to whoever listens next. */
	if (!handle->breakdown.errnum)
		snapshot = source->ops->snapshot(source, false, &handle->breakdown);
	if (!snapshot) {
		*error = handle->breakdown;
		return -1;
	}
	LIST_FOREACH(listener, &handle->listeners, link)
	listener->take(listener, snapshot);
	handle->own_cpu_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
	note_snapshot(handle, snapshot);
	if (source->ops->wants_snapshot(source))
		reader_wake(&handle->reader);
	return 0;
}

static void set_timer(int fd, uint64_t first_ns, uint64_t interval_ns)
{
	const struct itimerspec setting = { .it_value = timespec_of(first_ns),
					    .it_interval = timespec_of(interval_ns) };

	timerfd_settime(fd, 0, &setting, NULL);
}

void handle_note_target_gone(struct bpfstat *handle)
{
	if (!handle->is_target_gone)
		set_timer(handle->interval_fd, 1, 0);
	handle->is_target_gone = true;
}

static void keep_run(struct bpfstat *handle)
{
	const struct run_info *run = &handle->source->run;

	handle->run = (struct run_info){
		.events = run->events,
		.event_note = run->event_note,
		.uncounted_descendants = run->uncounted_descendants,
	};
	handle->run.target = xstrdup(run->target);
	if (run->read_ns)
		handle->run.read_ns =
			memcpy(handle->read_ns, run->read_ns, sizeof(handle->read_ns));
	handle->request.view.with_waiters = states_any(&run->events);
}

static int open_collector(void *context, struct error *error)
{
	const struct opening *opening = context;
	struct bpfstat *handle = opening->handle;
	const uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	if (request_take(&handle->request, &handle->events, opening->options, error))
		return -1;
	handle->source = collector_open(&handle->request.collector, &handle->events, error);
	if (!handle->source)
		return -1;
	keep_run(handle);
	handle->interval_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (handle->interval_fd < 0)
		return error_system(error, errno, "cannot create a timer");
	if (reader_start(handle, error) ||
	    handle->source->ops->start(handle->source, false, 0, error))
		return -1;
	set_timer(handle->interval_fd, handle->request.interval_ns, handle->request.interval_ns);
	handle->own_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
	return handle_snapshot(handle, error);
}

/* A fork can be told by this page without a system call, and without a handler. */
static enum handle_state *map_state(void)
{
	enum handle_state *state = mmap(NULL, sizeof(*state), PROT_READ | PROT_WRITE,
					MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (state == MAP_FAILED)
		return NULL;
	if (madvise(state, sizeof(*state), MADV_WIPEONFORK)) {
		munmap(state, sizeof(*state));
		return NULL;
	}
	*state = HANDLE_OPEN;
	return state;
}

struct bpfstat *bpfstat_open(const struct bpfstat_options *options)
{
	struct bpfstat *handle = calloc(1, sizeof(*handle));
	struct error error;
	int result;

	if (handle)
		handle->state = map_state();
	if (!handle || !handle->state) {
		free(handle);
		fail_without_memory();
		return NULL;
	}
	handle->holders = 1;
	handle->interval_fd = -1;
	pthread_mutex_init(&handle->lock, NULL);
	pthread_mutex_lock(&handle->lock);
	result = guard_run_quietly(&handle->pool, open_collector,
				   &(struct opening){ handle, options }, &error);
	if (result)
		handle->breakdown = error;
	pthread_mutex_unlock(&handle->lock);
	if (!result)
		return handle;
	bpfstat_close(handle);
	fail(&error);
	return NULL;
}

static int close_collector(void *context, UNUSED struct error *error)
{
	struct bpfstat *handle = context;

	if (handle->source)
		handle->source->ops->close(handle->source);
	handle->source = NULL;
	return 0;
}

void bpfstat_close(struct bpfstat *handle)
{
	if (!handle)
		return;
	reader_stop(handle);
	handle_run(handle, close_collector, handle);
	if (handle->interval_fd >= 0)
		close(handle->interval_fd);
	if (*handle->state == HANDLE_OPEN)
		*handle->state = HANDLE_CLOSED;
	handle_release(handle);
}

void handle_hold(struct bpfstat *handle)
{
	__atomic_fetch_add(&handle->holders, 1, __ATOMIC_RELAXED);
}

static int free_contents(void *context, UNUSED struct error *error)
{
	struct bpfstat *handle = context;

	free((char *)handle->run.target);
	event_list_free(&handle->events);
	request_free(&handle->request);
	return 0;
}

void handle_release(struct bpfstat *handle)
{
	if (__atomic_sub_fetch(&handle->holders, 1, __ATOMIC_ACQ_REL))
		return;
	handle_run(handle, free_contents, handle);
	pool_release(&handle->pool);
	munmap(handle->state, sizeof(*handle->state));
	free(handle);
}

int bpfstat_fd(const struct bpfstat *handle)
{
	if (!handle)
		return fail_without("handle");
	return handle_check(handle) ?: handle->interval_fd;
}

const char *bpfstat_version(void)
{
	return BPFSTAT_VERSION;
}
