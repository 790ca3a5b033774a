// SPDX-License-Identifier: MIT
#include "work.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define SPIN_BATCH 200000

static char *command_line;
static size_t command_size;

void expand(const struct step *step, char text[TEXT_SIZE])
{
	const char *limit = text + TEXT_SIZE - 32;

	for (const char *at = step->text; *at && text < limit; at++) {
		if (*at == '%' && at[1] && at[2]) {
			*text++ = (char)strtol((char[]){ at[1], at[2], '\0' }, NULL, 16);
			at += 2;
		} else if (*at == '#') {
			text += sprintf(text, "%ld", step->actor->number);
		} else {
			*text++ = *at;
		}
	}
	*text = '\0';
}

static long long thread_cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void step_calls(const struct step *step)
{
	struct itimerval timer;

	for (long i = 0; i < step->amount; i++)
		getitimer(ITIMER_REAL, &timer);
}

static char *touch_new_pages(long count)
{
	const size_t page = (size_t)getpagesize(), size = (size_t)count * page;
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(pages != MAP_FAILED, "mmap");
	madvise(pages, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += page)
		((volatile char *)pages)[at] = 1;
	return pages;
}

static void step_faults(const struct step *step)
{
	munmap(touch_new_pages(step->amount), (size_t)step->amount * (size_t)getpagesize());
}

static void step_keep(const struct step *step)
{
	touch_new_pages(step->amount);
}

static void step_spin(const struct step *step)
{
	const long long end = thread_cpu_ns() + step->amount * 1000000LL;

	while (thread_cpu_ns() < end)
		for (volatile int i = 0; i < SPIN_BATCH; i++)
			;
}

static void step_kernel(const struct step *step)
{
	static char buffer[1 << 20];
	const long long end = thread_cpu_ns() + step->amount * 1000000LL;
	const int fd = open("/dev/zero", O_RDONLY | O_CLOEXEC);

	while (thread_cpu_ns() < end)
		must(read(fd, buffer, sizeof(buffer)) > 0, "/dev/zero");
	close(fd);
}

static void step_sleep(const struct step *step)
{
	usleep((useconds_t)step->amount * 1000);
}

static void step_nap(const struct step *step)
{
	usleep((useconds_t)step->amount);
}

static void step_cpu(const struct step *step)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(step->amount, &cpus);
	must(!sched_setaffinity(0, sizeof(cpus), &cpus), "sched_setaffinity");
}

static void step_fifo(const struct step *step)
{
	const struct sched_param lowest = { .sched_priority = 1 };

	must(!sched_setscheduler(0, SCHED_FIFO, &lowest), step->text);
}

static void step_name(const struct step *step)
{
	char name[TEXT_SIZE];

	expand(step, name);
	must(!prctl(PR_SET_NAME, name), "PR_SET_NAME");
}

static void step_title(const struct step *step)
{
	char title[TEXT_SIZE];

	expand(step, title);
	strncpy(command_line, title, command_size - 1);
}

static void step_uid(const struct step *step)
{
	must(!setuid((uid_t)step->amount), "setuid");
}

static void step_cgroup(const struct step *step)
{
	char folder[TEXT_SIZE];
	int folder_fd, fd;

	expand(step, folder);
	folder_fd = open(folder, O_PATH | O_CLOEXEC);
	fd = openat(folder_fd, "cgroup.procs", O_WRONLY | O_CLOEXEC);
	must(write(fd, "0", 1) == 1, folder);
	close(fd);
	close(folder_fd);
}

static void step_write(const struct step *step)
{
	static char megabyte[1 << 20];
	const int fd = open(step->text, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);

	must(write(fd, megabyte, sizeof(megabyte)) == sizeof(megabyte) && !fsync(fd), step->text);
	close(fd);
}

static void step_read(const struct step *step)
{
	const int fd = open(step->text, O_RDONLY | O_CLOEXEC);
	char text[TEXT_SIZE];

	must(!posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED), step->text);
	while (read(fd, text, sizeof(text)) > 0)
		continue;
	close(fd);
}

static void step_direct(const struct step *step)
{
	static char buffer[256 * 1024] __attribute__((aligned(4096)));
	const int fd = open(step->text, O_RDONLY | O_DIRECT | O_CLOEXEC);

	must(read(fd, buffer, sizeof(buffer)) > 0, step->text);
	close(fd);
}

/* On arm64, pause() is a ppoll. */
static void step_pause(const struct step *step)
{
	sigset_t none;

	(void)step;
	sigemptyset(&none);
	sigsuspend(&none);
}

/* The kernel restarts poll, but not ppoll, which is all that arm64 has. */
static void step_poll(const struct step *step)
{
	poll(&(struct pollfd){ .fd = STDIN_FILENO, .events = POLLIN }, 1, (int)step->amount * 1000);
}

static int await_parent(void *unused)
{
	(void)unused;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, "vforked");
	return pause();
}

static void step_vfork(const struct step *step)
{
	static char stack[STACK_SIZE] __attribute__((aligned(16)));

	must(clone(await_parent, stack + sizeof(stack), CLONE_VM | CLONE_VFORK, NULL) > 0,
	     step->text);
}

static void step_nice(const struct step *step)
{
	must(!setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + (int)step->amount),
	     "setpriority");
}

static void step_idle(const struct step *step)
{
	must(!sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){ 0 }), step->text);
}

static void step_yield(const struct step *step)
{
	must(!sched_yield(), step->text);
}

static void step_perf_off(const struct step *step)
{
	must(!prctl(PR_TASK_PERF_EVENTS_DISABLE), step->text);
}

static void step_say(const struct step *step)
{
	char text[TEXT_SIZE];

	expand(step, text);
	dprintf(STDOUT_FILENO, "%s\n", text);
}

static void step_tid(const struct step *step)
{
	must(dprintf(STDOUT_FILENO, "%d\n", gettid()) > 0, step->text);
}

static void step_cat(const struct step *step)
{
	const int fd = open(step->text, O_RDONLY | O_CLOEXEC);
	char text[TEXT_SIZE];
	const ssize_t length = read(fd, text, sizeof(text));

	must(length >= 0 && write(STDOUT_FILENO, text, (size_t)length) == length, step->text);
	close(fd);
}

static long long timeval_ns(struct timeval time)
{
	return time.tv_sec * 1000000000LL + time.tv_usec * 1000LL;
}

static void step_rusage(const struct step *step)
{
	struct rusage usage;

	must(!getrusage(RUSAGE_THREAD, &usage), step->text);
	dprintf(STDOUT_FILENO, "%lld %lld %ld %ld %ld\n", timeval_ns(usage.ru_utime),
		timeval_ns(usage.ru_stime), usage.ru_minflt + usage.ru_majflt, usage.ru_nvcsw,
		usage.ru_nivcsw);
}

static void step_wait(const struct step *step)
{
	char byte;

	(void)step;
	do {
		if (TEMP_FAILURE_RETRY(read(STDIN_FILENO, &byte, 1)) != 1)
			_exit(0);
	} while (byte != '\n');
}

const struct step_kind work_steps[] = {
	{ "calls", step_calls },
	{ "faults", step_faults },
	{ "spin", step_spin },
	{ "kernel", step_kernel },
	{ "sleep", step_sleep },
	{ "nap", step_nap },
	{ "cpu", step_cpu },
	{ "name", step_name },
	{ "cgroup", step_cgroup },
	{ "say", step_say },
	{ "perf-off", step_perf_off },
	{ "tid", step_tid },
	{ "cat", step_cat },
	{ "rusage", step_rusage },
	{ "wait", step_wait },
	{ "keep", step_keep },
	{ "write", step_write },
	{ "read", step_read },
	{ "title", step_title },
	{ "uid", step_uid },
	{ "fifo", step_fifo },
	{ "direct", step_direct },
	{ "pause", step_pause },
	{ "poll", step_poll },
	{ "vfork", step_vfork },
	{ "nice", step_nice },
	{ "idle", step_idle },
	{ "yield", step_yield },
	{ 0 },
};

void move_script(int argc, char **argv)
{
	static char *copy;

	command_line = argv[0];
	command_size = (size_t)(strchr(argv[argc - 1], '\0') + 1 - command_line);
	copy = malloc(command_size);
	must(copy, "malloc");
	memcpy(copy, command_line, command_size);
	for (int i = 0; i < argc; i++)
		argv[i] = copy + (argv[i] - command_line);
}
