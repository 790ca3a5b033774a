// SPDX-License-Identifier: MIT
/*
 * A thread other than the leader execs, and sleeps halfway: it has the leader's tid by then, but
 * sched_process_exec has not fired. Each step after the first waits for a line of input.
 *
 *	writes the thread's id, then "snagged", then "done"
 *
 * The snag is the thread's robust futex list, which exec reads, in a page behind userfaultfd.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FAILURE 99

static void await_line(void)
{
	for (char byte = 0; byte != '\n';) {
		if (read(STDIN_FILENO, &byte, 1) != 1)
			_exit(0);
	}
}

/* A fault in the page sleeps until the returned descriptor is closed. */
static int snag_page(const void *page, size_t size)
{
	struct uffdio_api api = { .api = UFFD_API };
	struct uffdio_register range = {
		.range = { .start = (__u64)page, .len = size },
		.mode = UFFDIO_REGISTER_MODE_MISSING,
	};
	const int fd = (int)syscall(SYS_userfaultfd, O_CLOEXEC);

	if (fd < 0 || ioctl(fd, UFFDIO_API, &api) || ioctl(fd, UFFDIO_REGISTER, &range))
		err(FAILURE, "userfaultfd");
	return fd;
}

/* In a process of its own, since the exec ends every other thread. */
static void hold_snag(int fd)
{
	struct uffd_msg fault;

	if (read(fd, &fault, sizeof(fault)) < 0)
		err(FAILURE, "no fault came");
	dprintf(STDOUT_FILENO, "snagged\n");
	await_line();
}

static void *exec_into_snag(void *page)
{
	dprintf(STDOUT_FILENO, "%d\n", gettid());
	await_line();
	if (syscall(SYS_set_robust_list, page, sizeof(struct robust_list_head)))
		err(FAILURE, "set_robust_list");
	execlp("actor", "actor", "say=done", "wait", NULL);
	err(FAILURE, "actor");
}

int main(void)
{
	const size_t size = (size_t)getpagesize();
	void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const int fd = snag_page(page, size);
	const pid_t holder = fork();
	pthread_t thread;

	if (holder < 0)
		err(FAILURE, "fork");
	if (!holder) {
		hold_snag(fd);
		return 0;
	}
	close(fd);
	if (pthread_create(&thread, NULL, exec_into_snag, page))
		errx(FAILURE, "cannot start a thread");
	return pthread_join(thread, NULL);
}
