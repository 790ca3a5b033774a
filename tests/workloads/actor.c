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
 *	fifo		becomes a real-time thread, which ordinary ones do not preempt
 *	write=FILE	adds a megabyte, through to the disk; `read=FILE` fetches all from there
 *	direct=DEVICE	reads a quarter of a megabyte, past the page cache
 *	pause		sleeps until a signal; `poll=S` polls the input for so long
 *	vfork		sleeps uninterruptibly, until the process ends
 *	nice=N		adds to its niceness; `idle` takes the policy SCHED_IDLE
 *	yield		offers its CPU to another thread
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
 *	hold[=S]	sleeps until the next `release`, by any thread or forked process
 *	gather=N	waits until N are holding
 *	exec WORD...	runs the rest of the block as a command line; with `exec=text`, each is TEXT
 *	exit=N		ends the process; `leave` only this thread
 *
 * In TEXT, %XX is that byte, and # is the number of this thread, process or round, from 0.
 */
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "steps/work.h"

struct child {
	struct child *next;
	struct block block;
	long number;
	pthread_t thread;
	pid_t pid;
};

/* Shared with forked processes. */
static struct {
	atomic_int releases;
	atomic_int holders;
	atomic_int awaited_holders;
} * stage;

static void act(struct actor *actor, struct block block);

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
	const struct timespec timeout = { .tv_sec = step->amount };

	if (++stage->holders == stage->awaited_holders)
		futex(&stage->holders, FUTEX_WAKE, INT_MAX);
	while (stage->releases == releases)
		syscall(SYS_futex, &stage->releases, FUTEX_WAIT, releases,
			step->amount < 0 ? NULL : &timeout);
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

static const struct step_kind structure_steps[] = {
	{ "thread", step_thread },
	{ "fork", step_fork },
	{ "repeat", step_repeat },
	{ "join", step_join },
	{ "hold", step_hold },
	{ "gather", step_gather },
	{ "exec", step_exec },
	{ "release", step_release },
	{ "exit", step_exit },
	{ "leave", step_leave },
	{ 0 },
};

static const struct step_kind *find(const struct step_kind *kind, const char *word, size_t length)
{
	for (; kind->name; kind++)
		if (!strncmp(kind->name, word, length) && !kind->name[length])
			return kind;
	return NULL;
}

static void perform(const char *word, struct step *step)
{
	const size_t length = strcspn(word, "=");
	const struct step_kind *kind = find(work_steps, word, length);

	step->text = word[length] ? word + length + 1 : word;
	step->amount = word[length] ? strtol(step->text, NULL, 10) : -1;
	if (!kind)
		kind = find(structure_steps, word, length);
	if (kind) {
		kind->perform(step);
		return;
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

int main(int argc, char **argv)
{
	move_script(argc, argv);
	stage = mmap(NULL, sizeof(*stage), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	must(stage != MAP_FAILED, "mmap");
	live(&(struct child){ .block = { argv + 1, argv + argc } });
	return 0;
}
