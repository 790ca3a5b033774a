// SPDX-License-Identifier: MIT
#include "session/signals.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/macros.h"

/* glibc takes this one over at its first thread, and refuses it in sigaction(). */
#define SIGNAL_OF_LIBC 33

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };

static const struct {
	int number;
	void (*disposition)(int number);
} overrides[] = {
	/* A write that fails must end in a message, not in death. */
	{ SIGPIPE, SIG_IGN },
	{ SIGXFSZ, SIG_IGN },
	/* While this is ignored, the kernel throws a child's exit status away. */
	{ SIGCHLD, SIG_DFL },
};

static void note_if_ignored(struct signals *signals, int number)
{
	struct sigaction action;

	if (!sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN)
		sigaddset(&signals->callers_ignored, number);
}

static void raw_sigaction(int number, const void *action, void *previous)
{
	syscall(SYS_rt_sigaction, number, action, previous, _NSIG / 8);
}

int signals_open(struct signals *signals, struct error *error)
{
	sigset_t wanted;

	raw_sigaction(SIGNAL_OF_LIBC, NULL, signals->callers_libc_action);
	sigemptyset(&signals->callers_ignored);
	for (size_t i = 0; i < ARRAY_SIZE(overrides); i++) {
		note_if_ignored(signals, overrides[i].number);
		signal(overrides[i].number, overrides[i].disposition);
	}

	sigemptyset(&wanted);
	sigaddset(&wanted, SIGCHLD);
	sigaddset(&wanted, SIGWINCH);
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++) {
		note_if_ignored(signals, stop_signals[i]);
		sigaddset(&wanted, stop_signals[i]);
	}
	/*
	 * A blocked signal arrives even if it is ignored. That is right for SIGINT, which a shell
	 * ignores in every background job and scripts send all the same, but not under nohup.
	 */
	if (sigismember(&signals->callers_ignored, SIGHUP))
		sigdelset(&wanted, SIGHUP);

	sigprocmask(SIG_BLOCK, &wanted, &signals->callers_mask);
	signals->fd = signalfd(-1, &wanted, SFD_CLOEXEC | SFD_NONBLOCK);
	return signals->fd < 0 ? error_system(error, errno, "cannot wait for signals") : 0;
}

void signals_close(struct signals *signals)
{
	if (signals->fd >= 0) {
		/* What came too late to stop anything must not kill now. */
		signals_read(signals);
		close(signals->fd);
	}
	signals_restore(signals);
}

void signals_restore(const struct signals *signals)
{
	for (size_t i = 0; i < ARRAY_SIZE(overrides); i++) {
		const int number = overrides[i].number;

		signal(number, sigismember(&signals->callers_ignored, number) ? SIG_IGN : SIG_DFL);
	}
	raw_sigaction(SIGNAL_OF_LIBC, signals->callers_libc_action, NULL);
	sigprocmask(SIG_SETMASK, &signals->callers_mask, NULL);
}

struct received_signals signals_read(const struct signals *signals)
{
	struct received_signals received = { 0 };
	struct signalfd_siginfo info;

	while (read(signals->fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGWINCH) {
			received.resized = true;
		} else if (info.ssi_signo != SIGCHLD) {
			received.stop = (int)info.ssi_signo;
			received.from_terminal =
				received.stop == SIGINT && info.ssi_code == SI_KERNEL;
		}
	}
	return received;
}

bool signals_stop_is_pending(void)
{
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		if (sigismember(&pending, stop_signals[i]))
			return true;
	return false;
}
