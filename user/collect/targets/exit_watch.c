// SPDX-License-Identifier: MIT
#include "collect/targets/exit_watch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/descriptors.h"
#include "base/file.h"
#include "base/letters.h"

#ifndef PIDFD_THREAD
#define PIDFD_THREAD O_EXCL
#endif

#define WATCH_PERIOD_NS (50 * NS_PER_MS)

bool task_is_gone(pid_t id)
{
	return sched_getscheduler(id) < 0 && errno == ESRCH;
}

static bool is_zombie(pid_t id)
{
	char *stat = file_read("/proc/%d/task/%d/stat", id, id);
	const char *name_end = stat ? strrchr(stat, ')') : NULL;
	const bool is_dead = starts_with(name_end, ") Z");

	free(stat);
	return is_dead;
}

static int open_timer(void)
{
	const struct timespec period = { .tv_nsec = WATCH_PERIOD_NS };
	const int fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);

	if (fd >= 0)
		timerfd_settime(fd, 0, &(struct itimerspec){ period, period }, NULL);
	return fd;
}

static bool listen_to(const struct exit_watch *watch, int fd)
{
	return fd >= 0 && !epoll_ctl(watch->epoll_fd, EPOLL_CTL_ADD, fd,
				     &(struct epoll_event){ .events = EPOLLIN });
}

/*
 * A timer stands in where there is no pidfd: for a task that has gone, and before 6.9 for a thread.
 * A leader needs both, since its pidfd stays silent while its siblings live.
 */
bool exit_watch_start(struct exit_watch *watch, pid_t id, enum watched_kind kind, int epoll_fd)
{
	bool has_pidfd;

	*watch = (struct exit_watch){ .id = id, .epoll_fd = epoll_fd, .pidfd = -1, .timer = -1 };
	watch->asks_proc = kind == WATCHED_LEADER && proc_shows_our_ids();
	watch->pidfd = (int)syscall(SYS_pidfd_open, id, kind == WATCHED_THREAD ? PIDFD_THREAD : 0);
	has_pidfd = listen_to(watch, watch->pidfd);
	if (has_pidfd && kind != WATCHED_LEADER)
		return true;
	watch->timer = open_timer();
	return listen_to(watch, watch->timer);
}

bool exit_watch_is_over(const struct exit_watch *watch)
{
	uint64_t ticks;

	if (poll(&(struct pollfd){ .fd = watch->pidfd, .events = POLLIN }, 1, 0) > 0)
		return true;
	if (watch->timer < 0)
		return false;
	while (read(watch->timer, &ticks, sizeof(ticks)) > 0)
		continue;
	return task_is_gone(watch->id) || (watch->asks_proc && is_zombie(watch->id));
}

static void stop_listening(const struct exit_watch *watch, int fd)
{
	if (watch->id && fd >= 0)
		epoll_ctl(watch->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
}

void exit_watch_stop(struct exit_watch *watch)
{
	/* Closing alone would not do if a held child has a copy of the descriptor. */
	stop_listening(watch, watch->pidfd);
	stop_listening(watch, watch->timer);
	exit_watch_abandon(watch);
}

void exit_watch_abandon(struct exit_watch *watch)
{
	if (!watch->id)
		return;
	descriptor_close(&watch->pidfd);
	descriptor_close(&watch->timer);
	watch->id = 0;
}
