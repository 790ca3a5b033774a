// SPDX-License-Identifier: MIT
/*
 * timed switch|thread|process|exec CPU [emulated]: for each line of input, repeats one operation on
 * that CPU and writes "NANOSECONDS OPERATIONS": what one took, and how many there were. The time is
 * the median of short bursts, so a burst that another program interrupts does not count.
 *
 * `emulated` is for a guest whose clock counts instructions. Nothing interrupts there, so the time
 * is the mean, which includes what happens only now and then, such as RCU's freeing of tasks.
 */
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/macros.h"

#define BURSTS 41

static int ping[2], pong[2];
static bool is_emulated;

static void must(bool succeeded)
{
	if (succeeded)
		return;
	perror("timed");
	_exit(1);
}

static void *answer_pings(void *unused)
{
	char byte;

	while (read(ping[0], &byte, 1) == 1)
		must(write(pong[1], &byte, 1) == 1);
	return unused;
}

static void switch_there_and_back(void)
{
	char byte = 0;

	must(write(ping[1], &byte, 1) == 1 && read(pong[0], &byte, 1) == 1);
}

static void *do_nothing(void *unused)
{
	return unused;
}

static void create_and_join_thread(void)
{
	pthread_t thread;

	must(!pthread_create(&thread, NULL, do_nothing, NULL) && !pthread_join(thread, NULL));
}

static void fork_and_wait(void)
{
	const pid_t child = fork();

	if (!child)
		_exit(0);
	must(child > 0 && waitpid(child, NULL, 0) == child);
}

static void fork_exec_and_wait(void)
{
	const pid_t child = fork();
	int status;

	if (!child)
		must(!execl("/proc/self/exe", "timed", "exit", NULL));
	must(child > 0 && waitpid(child, &status, 0) == child && !status);
}

static const struct operation {
	const char *name;
	void (*perform)(void);
	int operations_per_call;
	int calls_per_burst; /* about a millisecond's worth */
	int emulated_calls_per_burst;
} operations[] = {
	{ "switch", switch_there_and_back, 2, 200, 50 },
	{ "thread", create_and_join_thread, 1, 50, 50 },
	{ "process", fork_and_wait, 1, 10, 10 },
	{ "exec", fork_exec_and_wait, 1, 3, 3 },
};

static int compare_times(const void *left, const void *right)
{
	const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static void time_batch(const struct operation *operation)
{
	const int calls =
		is_emulated ? operation->emulated_calls_per_burst : operation->calls_per_burst;
	const int per_burst = calls * operation->operations_per_call;
	uint64_t times[BURSTS], sum = 0, typical;

	for (int burst = 0; burst < BURSTS; burst++) {
		const uint64_t start = clock_ns(CLOCK_MONOTONIC);

		for (int call = 0; call < calls; call++)
			operation->perform();
		times[burst] = clock_ns(CLOCK_MONOTONIC) - start;
		sum += times[burst];
	}
	qsort(times, BURSTS, sizeof(times[0]), compare_times);
	typical = is_emulated ? sum / BURSTS : times[BURSTS / 2];
	dprintf(STDOUT_FILENO, "%.1f %d\n", (double)typical / per_burst, BURSTS * per_burst);
}

static void serve_requests(const struct operation *operation, long cpu)
{
	pthread_t partner;
	cpu_set_t cpus;
	char byte;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	must(!sched_setaffinity(0, sizeof(cpus), &cpus) && !pipe(ping) && !pipe(pong));
	/* Whether a wakeup preempts varies from run to run, and with it the path of a switch. */
	if (is_emulated)
		must(!sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 }));
	if (operation->perform == switch_there_and_back)
		must(!pthread_create(&partner, NULL, answer_pings, NULL));
	while (read(STDIN_FILENO, &byte, 1) == 1)
		time_batch(operation);
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "exit"))
		return 0;
	is_emulated = argc == 4 && !strcmp(argv[3], "emulated");
	for (size_t i = 0; argc == 3 + is_emulated && i < ARRAY_SIZE(operations); i++) {
		if (!strcmp(argv[1], operations[i].name)) {
			serve_requests(&operations[i], strtol(argv[2], NULL, 10));
			return 0;
		}
	}
	fputs("usage: timed switch|thread|process|exec CPU [emulated]\n", stderr);
	return 2;
}
