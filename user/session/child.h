/* SPDX-License-Identifier: MIT */
/* The COMMAND: forked, held until bpfstat is armed, and then run as the caller would have. */
#ifndef BPFSTAT_SESSION_CHILD_H
#define BPFSTAT_SESSION_CHILD_H

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "base/error.h"
#include "session/signals.h"

/* How long one that was asked to end is waited for. It is never killed outright. */
#define CHILD_GRACE_SECONDS 5

#define STATUS_NEVER_RELEASED 125
#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define STATUS_OF_SIGNAL(number) (128 + (number))

struct child {
	char *const *argv;
	const struct rlimit *open_files; /* NULL to inherit ours */
	pid_t pid;                       /* 0 unless it is held or running */
	int hold_fd; /* while it is held, a socket; if that closes, it exits without running */
	int status;  /* as a shell gives it, or -1 */
	int signal;  /* with a status: that killed it, or 0 */
	struct rusage usage; /* likewise */
};

/* `argv` may be NULL if nothing is ever held. */
void child_init(struct child *child, char *const *argv, const struct rlimit *open_files);

int child_hold(struct child *child, const struct signals *signals, struct error *error);
/* Returns once the exec is done. If that failed, the child is gone and `status` says how. */
int child_release(struct child *child, struct error *error);
/* Ends a child that is still held. Does nothing to one that runs. */
void child_abandon(struct child *child);

/* Collects its status if it has exited. Does not block. */
bool child_is_running(struct child *child);

#endif
