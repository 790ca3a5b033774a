/* SPDX-License-Identifier: MIT */
/* The signals of a session, read from a descriptor, and the state that they had before. */
#ifndef BPFSTAT_SESSION_SIGNALS_H
#define BPFSTAT_SESSION_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

#include "base/error.h"

struct signals {
	int fd;
	sigset_t callers_mask;
	unsigned long callers_libc_action[8]; /* in the kernel's own layout */
	sigset_t callers_ignored;             /* among those that a session cares about */
};

struct received_signals {
	int stop;           /* the signal that asks bpfstat to stop, or 0 */
	bool from_terminal; /* it went to the whole foreground process group */
	bool resized;
};

/* Close them whatever the result. */
int signals_open(struct signals *signals, struct error *error);
void signals_close(struct signals *signals);

/* Puts back the caller's mask and dispositions. Safe between fork and exec. */
void signals_restore(const struct signals *signals);

/* Takes all that are pending, without blocking. SIGCHLD only makes the descriptor readable. */
struct received_signals signals_read(const struct signals *signals);

/* Whether a signal to stop waits to be read. */
bool signals_stop_is_pending(void);

#endif
