// SPDX-License-Identifier: MIT
/* Opening a handle, and closing it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/timerfd.h>

#include "base/clock.h"
#include "base/descriptors.h"
#include "base/memory.h"
#include "lib/failure.h"
#include "lib/globals.h"
#include "lib/reader.h"
#include "model/readings/states.h"

struct opening {
	struct bpfstat *handle;
	const struct bpfstat_options *options;
};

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
		handle->run.read_ns = memcpy(handle->read_ns, run->read_ns,
					     run->events.count * sizeof(*run->read_ns));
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
	handle_set_timer(handle, handle->request.interval_ns, handle->request.interval_ns);
	handle->own_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
	return handle_snapshot(handle, error);
}

/* A fork can be told by this page without a system call, and without a handler. */
static _Atomic enum handle_state *map_state(void)
{
	_Atomic enum handle_state *state = mmap(NULL, sizeof(*state), PROT_READ | PROT_WRITE,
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

static int open_quietly(struct bpfstat *handle, const struct bpfstat_options *options,
			struct error *error)
{
	int result;

	globals_lock();
	globals_silence_libbpf();
	pthread_mutex_lock(&handle->lock);
	result = guard_run(&handle->pool, open_collector, &(struct opening){ handle, options },
			   error);
	if (globals_restore_libbpf(result))
		result = error_without_memory(error);
	if (result)
		handle_break_down(handle, error);
	pthread_mutex_unlock(&handle->lock);
	globals_unlock();
	return result;
}

struct bpfstat *bpfstat_open(const struct bpfstat_options *options)
{
	struct bpfstat *handle = calloc(1, sizeof(*handle));
	struct error error;

	if (handle)
		handle->state = map_state();
	if (!handle || !handle->state) {
		free(handle);
		fail_without_memory();
		return NULL;
	}
	handle->holders = 1;
	handle->interval_fd = handle->reader.wake_fd = -1;
	pthread_mutex_init(&handle->lock, NULL);
	if (!open_quietly(handle, options, &error))
		return handle;
	bpfstat_close(handle);
	fail(&error);
	return NULL;
}

static int close_source(void *context, UNUSED struct error *error)
{
	struct source *source = context;

	source->ops->close(source);
	return 0;
}

/* With the lock, since other threads may be reading their regions. */
static void close_own(struct bpfstat *handle)
{
	struct error ignored;

	reader_stop(handle);
	pthread_mutex_lock(&handle->lock);
	/* Closing allocates nothing, so it fails only before it has begun. */
	if (handle->source && guard_run(&handle->pool, close_source, handle->source, &ignored))
		collector_abandon(handle->source, false);
	handle->source = NULL;
	*handle->state = HANDLE_CLOSED;
	pthread_mutex_unlock(&handle->lock);
}

void bpfstat_close(struct bpfstat *bpfstat)
{
	const int errnum = errno;
	int cancel_state;

	if (!bpfstat)
		return;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	if (*bpfstat->state == HANDLE_INHERITED)
		collector_abandon(bpfstat->source, true);
	else
		close_own(bpfstat);
	descriptor_close(&bpfstat->reader.wake_fd);
	descriptor_close(&bpfstat->interval_fd);
	handle_release(bpfstat);
	pthread_setcancelstate(cancel_state, NULL);
	errno = errnum;
}
