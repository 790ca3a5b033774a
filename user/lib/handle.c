// SPDX-License-Identifier: MIT
#include "lib/handle.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/timerfd.h>

#include "base/clock.h"
#include "lib/failure.h"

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

void handle_tidy(struct bpfstat *handle, guarded_work *work, void *context)
{
	struct error ignored;

	if (*handle->state == HANDLE_INHERITED)
		return;
	pthread_mutex_lock(&handle->lock);
	guard_run(&handle->pool, work, context, &ignored);
	pthread_mutex_unlock(&handle->lock);
}

void reader_wake(const struct reader *reader)
{
	eventfd_write(reader->wake_fd, 1);
}

/* The process's CPU time and memory are the program's, not the observer's. */
static void note_snapshot(struct bpfstat *handle, const struct snapshot *snapshot)
{
	handle->snapshot_ns = clock_ns(CLOCK_MONOTONIC);
	handle->latest = *snapshot;
	handle->latest.overhead.cpu_ns = handle->own_cpu_ns;
	handle->latest.overhead.max_rss_bytes = 0;
}

int handle_break_down(struct bpfstat *handle, struct error *error)
{
	if (!error->errnum)
		error->errnum = EIO;
	if (!*error->hint)
		error_hint(error, "close the handle, and open another");
	handle->breakdown = *error;
	return -1;
}

int handle_snapshot(struct bpfstat *handle, struct error *error)
{
	const uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	struct source *source = handle->source;
	const struct snapshot *snapshot;
	struct listener *listener;

	/* An epoch that was ended and not drained would go to whoever listens next. */
	if (handle->breakdown.errnum) {
		*error = handle->breakdown;
		return -1;
	}
	snapshot = source->ops->snapshot(source, false, error);
	if (!snapshot)
		return handle_break_down(handle, error);
	for (listener = LIST_FIRST(&handle->listeners); listener;
	     listener = LIST_NEXT(listener, link))
		listener->take(listener, snapshot);
	handle->own_cpu_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
	note_snapshot(handle, snapshot);
	if (source->ops->wants_snapshot(source))
		reader_wake(&handle->reader);
	return 0;
}

void handle_set_timer(const struct bpfstat *handle, uint64_t first_ns, uint64_t interval_ns)
{
	const struct itimerspec setting = { .it_value = timespec_of(first_ns),
					    .it_interval = timespec_of(interval_ns) };

	timerfd_settime(handle->interval_fd, 0, &setting, NULL);
}

void handle_note_target_gone(struct bpfstat *handle)
{
	if (!handle->is_target_gone)
		handle_set_timer(handle, 1, 0);
	handle->is_target_gone = true;
}

void handle_hold(struct bpfstat *handle)
{
	__atomic_fetch_add(&handle->holders, 1, __ATOMIC_RELAXED);
}

void handle_release(struct bpfstat *handle)
{
	if (__atomic_sub_fetch(&handle->holders, 1, __ATOMIC_ACQ_REL))
		return;
	/* The events, the request and the target's name are in there too. */
	pool_release(&handle->pool);
	munmap(handle->state, sizeof(*handle->state));
	free(handle);
}

int bpfstat_fd(const struct bpfstat *bpfstat)
{
	if (!bpfstat)
		return fail_without("handle");
	return handle_check(bpfstat) ?: bpfstat->interval_fd;
}

const char *bpfstat_version(void)
{
	return BPFSTAT_VERSION;
}
