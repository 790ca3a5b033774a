// SPDX-License-Identifier: MIT
#include "session/child.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

void child_init(struct child *child, char *const *argv, const struct rlimit *open_files)
{
	*child = (struct child){
		.argv = argv, .open_files = open_files, .hold_fd = -1, .status = -1
	};
}

__attribute__((noreturn)) static void
await_release_and_exec(const struct child *child, const struct signals *signals, int hold_fd)
{
	char go;
	int errnum;

	/* All that can be done now is, so that little of it is counted with -a. */
	if (child->open_files)
		setrlimit(RLIMIT_NOFILE, child->open_files);
	signals_restore(signals);

	if (TEMP_FAILURE_RETRY(read(hold_fd, &go, sizeof(go))) != sizeof(go))
		_exit(STATUS_NEVER_RELEASED);
	execvp(child->argv[0], child->argv);

	errnum = errno;
	send(hold_fd, &errnum, sizeof(errnum), MSG_NOSIGNAL);
	_exit(errnum == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

int child_hold(struct child *child, const struct signals *signals, struct error *error)
{
	int ends[2];
	pid_t pid;

	child->status = -1;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_system(error, errno, "cannot start '%s'", child->argv[0]);
	pid = fork();
	if (pid < 0) {
		const int errnum = errno;

		close(ends[0]);
		close(ends[1]);
		error_system(error, errnum, "cannot start '%s'", child->argv[0]);
		if (errnum == EAGAIN)
			error_hint(error, "raise the limit on processes (ulimit -u, or pids.max)");
		return -1;
	}
	if (!pid) {
		/* With only bpfstat at the other end, its death reads as the end of the file. */
		close(ends[0]);
		await_release_and_exec(child, signals, ends[1]);
	}
	close(ends[1]);
	child->pid = pid;
	child->hold_fd = ends[0];
	return 0;
}

static void reap(struct child *child, int flags)
{
	int status;

	if (TEMP_FAILURE_RETRY(wait4(child->pid, &status, flags, &child->usage)) != child->pid)
		return;
	child->pid = 0;
	child->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	child->status = child->signal ? STATUS_OF_SIGNAL(child->signal) : WEXITSTATUS(status);
}

static void close_hold_fd(struct child *child)
{
	close(child->hold_fd);
	child->hold_fd = -1;
}

int child_release(struct child *child, struct error *error)
{
	const char go = 0;
	ssize_t received;
	int errnum;

	/* The exec closes the other end. So does a death, which the caller then sees as an exit. */
	send(child->hold_fd, &go, sizeof(go), MSG_NOSIGNAL);
	received = TEMP_FAILURE_RETRY(read(child->hold_fd, &errnum, sizeof(errnum)));
	close_hold_fd(child);
	if (received != sizeof(errnum))
		return 0;
	reap(child, 0);
	return error_system(error, errnum, "cannot run '%s'", child->argv[0]);
}

void child_abandon(struct child *child)
{
	if (child->hold_fd < 0)
		return;
	close_hold_fd(child);
	reap(child, 0);
	child->status = -1;
}

bool child_is_running(struct child *child)
{
	if (child->pid)
		reap(child, WNOHANG);
	return child->pid;
}
