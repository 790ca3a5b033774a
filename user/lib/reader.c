// SPDX-License-Identifier: MIT
#include "lib/reader.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/privilege.h"
#include "base/thread.h"
#include "collect/trip.h"

#define TICK_MS 1000

/*
 * Capabilities are each thread's own, so this one would keep what the program gives up. Returns
 * whether it has any left.
 */
static bool follow_privileges(const struct reader *reader)
{
	uint64_t kept = capabilities_of(getpid());

	/* Once the opener has gone, its tid can be anybody's. */
	if (!tgkill(getpid(), reader->opener, 0))
		kept &= capabilities_of(reader->opener) | CAPS_TO_CHANGE_IDS;
	return capabilities_keep(kept);
}

static int attend(void *context, struct error *error)
{
	struct bpfstat *handle = context;
	struct source *source = handle->source;
	const uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	const bool is_due = !LIST_EMPTY(&handle->listeners) &&
			    now_ns - handle->snapshot_ns >= TICK_MS * NS_PER_MS;

	if (!source->ops->attend(source))
		handle_note_target_gone(handle);
	return is_due || source->ops->wants_snapshot(source) ? handle_snapshot(handle, error) : 0;
}

/* With nothing to watch for, it takes no CPU from the program, not even once a second. */
static void sleep_unlocked(struct bpfstat *handle, bool has_privileges)
{
	const bool works = !handle->breakdown.errnum;
	const bool ticks = has_privileges || (works && !LIST_EMPTY(&handle->listeners));
	struct pollfd fds[] = { { .fd = handle->reader.wake_fd, .events = POLLIN },
				{ .fd = works ? handle->source->fd : -1, .events = POLLIN } };
	eventfd_t wakes;

	handle->reader.sleeps_for_good = !ticks;
	pthread_mutex_unlock(&handle->lock);
	if (poll(fds, ARRAY_SIZE(fds), ticks ? TICK_MS : -1) > 0 && fds[0].revents)
		eventfd_read(fds[0].fd, &wakes);
	pthread_mutex_lock(&handle->lock);
}

static void *work(void *context)
{
	struct bpfstat *handle = context;
	struct reader *reader = &handle->reader;
	struct error error;

	prctl(PR_SET_NAME, "bpfstat");
	/* The opener has the lock, and waits. */
	if (handle->request.collector.target.is_self)
		trip_spare_thread(handle->source, &handle->breakdown);
	sem_post(&reader->is_ready);

	pthread_mutex_lock(&handle->lock);
	while (!reader->must_stop) {
		const bool has_privileges = follow_privileges(reader);

		if (!handle->breakdown.errnum && guard_run(&handle->pool, attend, handle, &error))
			handle->breakdown = error;
		sleep_unlocked(handle, has_privileges);
	}
	pthread_mutex_unlock(&handle->lock);
	return NULL;
}

int reader_start(struct bpfstat *handle, struct error *error)
{
	struct reader *reader = &handle->reader;
	int cause;

	reader->opener = gettid();
	reader->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (reader->wake_fd < 0)
		return error_system(error, errno, "cannot start the thread that reads the counts");
	sem_init(&reader->is_ready, 0, 0);
	cause = thread_start(&reader->thread, work, handle);
	if (cause) {
		error_system(error, cause, "cannot start the thread that reads the counts");
		return error_hint(error, "raise the limit on threads (ulimit -u), or on memory");
	}
	reader->has_started = true;
	TEMP_FAILURE_RETRY(sem_wait(&reader->is_ready));
	return 0;
}

void reader_stop(struct bpfstat *handle)
{
	struct reader *reader = &handle->reader;

	if (!reader->has_started)
		return;
	pthread_mutex_lock(&handle->lock);
	reader->must_stop = true;
	pthread_mutex_unlock(&handle->lock);
	reader_wake(reader);
	pthread_join(reader->thread, NULL);
}
