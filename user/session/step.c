// SPDX-License-Identifier: MIT
#include "session/step.h"

#include <errno.h>
#include <paths.h>
#include <poll.h>
#include <unistd.h>

#include "session/child.h"

#define MS_PER_SECOND 1000

/* Returns the signal that asked to stop, or 0. */
static int await_exit(struct child *shell, const struct signals *signals)
{
	struct pollfd ready = { .fd = signals->fd, .events = POLLIN };
	int stop = 0;

	while (child_is_running(shell) &&
	       poll(&ready, 1, stop ? CHILD_GRACE_SECONDS * MS_PER_SECOND : -1)) {
		const struct received_signals received = signals_read(signals);

		if (received.stop && !received.from_terminal)
			kill(shell->pid, received.stop);
		stop = received.stop ?: stop;
	}
	return stop;
}

int step_run(const char *line, const struct rlimit *open_files, const struct signals *signals,
	     struct error *error)
{
	char *const argv[] = { (char *)_PATH_BSHELL, (char *)"-c", (char *)line, NULL };
	struct child shell;
	int stop;

	child_init(&shell, argv, open_files);
	if (child_hold(&shell, signals, error) || child_release(&shell, error))
		return -1;
	stop = await_exit(&shell, signals);
	if (stop)
		raise(stop);
	if (!shell.status || signals_stop_is_pending())
		return 0;
	return error_set(error, ECANCELED, "'%.200s' ended with status %d", line, shell.status);
}
