// SPDX-License-Identifier: MIT
/* reuse_pid PID COMMAND...: runs the command in a child that has this pid. It needs root. */
#include <errno.h>
#include <linux/sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRIES 3000
#define PAUSE_US 10000

static pid_t fork_as(pid_t pid)
{
	struct clone_args arguments = {
		.exit_signal = SIGCHLD,
		.set_tid = (uintptr_t)&pid,
		.set_tid_size = 1,
	};
	pid_t child = -1;

	/* On a busy host, somebody else may have the pid for a moment. */
	for (int i = 0; i < TRIES; i++) {
		child = (pid_t)syscall(SYS_clone3, &arguments, sizeof(arguments));
		if (child >= 0 || errno != EEXIST)
			break;
		usleep(PAUSE_US);
	}
	return child;
}

int main(int argc, char **argv)
{
	pid_t child;
	int status;

	if (argc < 3) {
		fputs("usage: reuse_pid PID COMMAND...\n", stderr);
		return 2;
	}
	child = fork_as((pid_t)strtol(argv[1], NULL, 10));
	if (!child)
		execvp(argv[2], argv + 2);
	if (child <= 0) {
		perror("reuse_pid");
		return 1;
	}
	return waitpid(child, &status, 0) != child || status;
}
