/* SPDX-License-Identifier: MIT */
/* Notices the exit of one process or thread that is not our child. */
#ifndef BPFSTAT_COLLECT_TARGETS_EXIT_WATCH_H
#define BPFSTAT_COLLECT_TARGETS_EXIT_WATCH_H

#include <stdbool.h>
#include <sys/types.h>

enum watched_kind {
	WATCHED_PROCESS,
	WATCHED_LEADER, /* a process's first thread, by itself */
	WATCHED_THREAD, /* any other */
};

/* A zeroed one can be stopped. */
struct exit_watch {
	pid_t id;
	bool asks_proc; /* only it can tell that a leader with living siblings is a zombie */
	int epoll_fd;
	int pidfd; /* either may be -1 */
	int timer;
};

/* `epoll_fd` becomes readable when it is worth asking. Stop the watch whatever the result. */
bool exit_watch_start(struct exit_watch *watch, pid_t id, enum watched_kind kind, int epoll_fd);
bool exit_watch_is_over(const struct exit_watch *watch);
void exit_watch_stop(struct exit_watch *watch);
/* Only closes the descriptors, and leaves the epoll set as it is. */
void exit_watch_abandon(struct exit_watch *watch);

/* Whether no task has this id, not even a zombie. */
bool task_is_gone(pid_t id);

#endif
