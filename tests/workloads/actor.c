// SPDX-License-Identifier: MIT
/*
 * Acts out a script, so that a test knows exactly what each thread did:
 *
 *	actor name=main thread=4 [ name=worker-# calls=100 ] join say=done wait
 *
 * Work:
 *	calls=N		N calls of getitimer(2)
 *	faults=N	N page faults; `keep=N` the same, but the pages stay mapped
 *	spin=MS		that much CPU time in user mode; `kernel=MS` mostly in the kernel
 *	sleep=MS	one sleep; `nap=US` is a shorter one
 *	cpu=N		moves to that CPU, and stays there
 *	write=FILE	adds a megabyte, through to the disk; `read=FILE` fetches all from there
 *	name=TEXT	names the thread
 *	title=TEXT	writes over the command line, as far as that reaches
 *	uid=N		becomes that user
 *	cgroup=FOLDER	moves the process there
 *	perf-off	prctl(PR_TASK_PERF_EVENTS_DISABLE)
 * Talk:
 *	say=TEXT	writes a line
 *	tid		writes the thread's id
 *	cat=FILE	writes a file, such as /proc/thread-self/schedstat
 *	rusage		writes "USER_NS SYSTEM_NS FAULTS VOLUNTARY INVOLUNTARY" of the thread
 *	wait		reads a line; at the end of the input, the process exits 0
 * Structure:
 *	thread[=N] [ ]	starts N threads that act out the block; `fork[=N] [ ]` processes
 *	repeat[=N] [ ]	N times, or for ever
 *	join		waits for what this thread has started; the end of a thread does so too
 *	hold		sleeps until the next `release`, by any thread or forked process
 *	gather=N	waits until N are holding
 *	exec WORD...	runs the rest of the block as a command line; with `exec=text`, each is TEXT
 *	exit=N		ends the process; `leave` only this thread
 *
 * In TEXT, %XX is that byte, and # is the number of this thread, process or round, from 0.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define STACK_SIZE ((size_t)256 * 1024)
#define TEXT_SIZE 4096
#define SPIN_BATCH 200000

struct block {
	char **first;
	char **end;
};

struct child {
	struct child *next;
	struct block block;
	long number;
	pthread_t thread;
	pid_t pid;
};

struct actor {
	struct child *children;
	long number;
};

struct step {
	struct actor *actor;
	const char *text;   /* after the = */
	long amount;        /* the same as a number, or -1 */
	struct block block; /* in brackets, or else all that follows */
};

/* Shared with forked processes. */
static struct {
	atomic_int releases;
	atomic_int holders;
	atomic_int awaited_holders;
} * stage;

static char *command_line;
static size_t command_size;

static void act(struct actor *actor, struct block block);

static void must(bool succeeded, const char *what)
{
	if (succeeded)
		return;
	fprintf(stderr, "actor: %s: %s\n", what, strerror(errno));
	_exit(99);
}

static void expand(const struct step *step, char text[TEXT_SIZE])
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

static void join_children(struct actor *actor)
{
	while (actor->children) {
		struct child *child = actor->children;
		int status;

		if (child->pid)
			must(waitpid(child->pid, &status, 0) > 0 && !status, "a child failed");
		else
			pthread_join(child->thread, NULL);
		actor->children = child->next;
		free(child);
	}
}

static void *live(void *subject)
{
	const struct child *child = subject;
	struct actor actor = { .number = child->number };

	act(&actor, child->block);
	join_children(&actor);
	return NULL;
}

static struct child *add_child(const struct step *step, long index)
{
	struct child *child = calloc(1, sizeof(*child));

	must(child, "calloc");
	child->next = step->actor->children;
	child->block = step->block;
	child->number = step->amount < 0 ? step->actor->number : index;
	step->actor->children = child;
	return child;
}

static void step_thread(const struct step *step)
{
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	/* Without guards the stacks merge, so vm.max_map_count does not limit the threads. */
	pthread_attr_setguardsize(&attributes, 0);
	for (long i = 0; i < labs(step->amount); i++) {
		struct child *child = add_child(step, i);

		errno = pthread_create(&child->thread, &attributes, live, child);
		must(!errno, "pthread_create");
	}
	pthread_attr_destroy(&attributes);
}

static void step_fork(const struct step *step)
{
	for (long i = 0; i < labs(step->amount); i++) {
		struct child *child = add_child(step, i);

		child->pid = fork();
		must(child->pid >= 0, "fork");
		if (!child->pid) {
			live(child);
			_exit(0);
		}
	}
}

static void step_repeat(const struct step *step)
{
	const long own_number = step->actor->number;

	for (long round = 0; round != step->amount; round++) {
		step->actor->number = round;
		act(step->actor, step->block);
	}
	step->actor->number = own_number;
}

static void step_join(const struct step *step)
{
	join_children(step->actor);
}

static void futex(atomic_int *word, int operation, int value)
{
	syscall(SYS_futex, word, operation, value, NULL, NULL, 0);
}

static void step_hold(const struct step *step)
{
	const int releases = stage->releases;

	(void)step;
	if (++stage->holders == stage->awaited_holders)
		futex(&stage->holders, FUTEX_WAKE, INT_MAX);
	while (stage->releases == releases)
		futex(&stage->releases, FUTEX_WAIT, releases);
}

static void step_gather(const struct step *step)
{
	stage->awaited_holders = (int)step->amount;
	for (int holders; (holders = stage->holders) < step->amount;)
		futex(&stage->holders, FUTEX_WAIT, holders);
}

static void step_release(const struct step *step)
{
	(void)step;
	stage->holders = 0;
	stage->releases++;
	futex(&stage->releases, FUTEX_WAKE, INT_MAX);
}

static void step_exec(const struct step *step)
{
	const size_t count = (size_t)(step->block.end - step->block.first);
	char **words = calloc(count + 1, sizeof(*words));

	must(words && count, "exec");
	memcpy(words, step->block.first, count * sizeof(*words));
	for (size_t i = 0; !strcmp(step->text, "text") && i < count; i++) {
		char text[TEXT_SIZE];

		expand(&(struct step){ step->actor, .text = words[i] }, text);
		words[i] = strdup(text);
	}
	execvp(words[0], words);
	must(false, words[0]);
}

static void step_exit(const struct step *step)
{
	_exit((int)step->amount);
}

static void step_leave(const struct step *step)
{
	(void)step;
	syscall(SYS_exit, 0);
}

static const struct {
	const char *name;
	void (*perform)(const struct step *step);
} steps[] = {
	{ "calls", step_calls },   { "faults", step_faults },     { "spin", step_spin },
	{ "kernel", step_kernel }, { "sleep", step_sleep },       { "nap", step_nap },
	{ "cpu", step_cpu },       { "name", step_name },         { "cgroup", step_cgroup },
	{ "say", step_say },       { "perf-off", step_perf_off }, { "tid", step_tid },
	{ "cat", step_cat },       { "rusage", step_rusage },     { "wait", step_wait },
	{ "thread", step_thread }, { "fork", step_fork },         { "repeat", step_repeat },
	{ "join", step_join },     { "hold", step_hold },         { "gather", step_gather },
	{ "exec", step_exec },     { "release", step_release },   { "exit", step_exit },
	{ "leave", step_leave },   { "keep", step_keep },         { "write", step_write },
	{ "read", step_read },     { "title", step_title },       { "uid", step_uid },
};

static void perform(const char *word, struct step *step)
{
	const size_t length = strcspn(word, "=");

	step->text = word[length] ? word + length + 1 : word;
	step->amount = word[length] ? strtol(step->text, NULL, 10) : -1;
	for (size_t i = 0; i < sizeof(steps) / sizeof(steps[0]); i++) {
		if (!strncmp(steps[i].name, word, length) && !steps[i].name[length]) {
			steps[i].perform(step);
			return;
		}
	}
	errno = EINVAL;
	must(false, word);
}

static char **closing_bracket(struct block block)
{
	int depth = 0;

	for (char **word = block.first; word < block.end; word++) {
		depth += !strcmp(*word, "[") - !strcmp(*word, "]");
		if (!depth)
			return word;
	}
	errno = EINVAL;
	must(false, "[ without ]");
	return NULL;
}

static void act(struct actor *actor, struct block block)
{
	while (block.first < block.end) {
		const char *word = *block.first++;
		struct step step = { .actor = actor, .block = block };

		if (block.first < block.end && !strcmp(*block.first, "[")) {
			step.block = (struct block){ block.first + 1, closing_bracket(block) };
			block.first = step.block.end + 1;
		}
		perform(word, &step);
	}
}

/* The script moves out of the way of a title. */
static void move_script(int argc, char **argv)
{
	char *copy;

	command_line = argv[0];
	command_size = (size_t)(strchr(argv[argc - 1], '\0') + 1 - command_line);
	copy = malloc(command_size);
	must(copy, "malloc");
	memcpy(copy, command_line, command_size);
	for (int i = 0; i < argc; i++)
		argv[i] = copy + (argv[i] - command_line);
}

int main(int argc, char **argv)
{
	move_script(argc, argv);
	stage = mmap(NULL, sizeof(*stage), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	must(stage != MAP_FAILED, "mmap");
	live(&(struct child){ .block = { argv + 1, argv + argc } });
	return 0;
}
