// SPDX-License-Identifier: MIT
/*
 * Executes a known number of instructions in user mode, as the truth for a PMU:
 *
 *	loop [-s] INSTRUCTIONS...
 *
 * Each number gets a thread, named loop-0, loop-1 and so on, on the CPU that the program starts
 * on. They run together, or with -s one after the other.
 */
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#define INSTRUCTIONS_PER_ROUND 2
#define MAX_THREADS 64

struct job {
	pthread_t thread;
	unsigned long rounds;
	char name[16];
};

static void spin(unsigned long rounds)
{
#if defined(__aarch64__)
	__asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(rounds) : : "cc");
#elif defined(__x86_64__)
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
#else
	fprintf(stderr, "loop: no loop of %lu rounds for this architecture\n", rounds);
	exit(1);
#endif
}

static void *work(void *context)
{
	const struct job *job = context;

	prctl(PR_SET_NAME, job->name);
	spin(job->rounds);
	return NULL;
}

static bool stay_on_this_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	return !sched_setaffinity(0, sizeof(cpus), &cpus);
}

int main(int argc, char **argv)
{
	static struct job jobs[MAX_THREADS];
	const bool in_turn = argc > 1 && !strcmp(argv[1], "-s");
	const int count = argc - 1 - in_turn;

	if (count > MAX_THREADS || !stay_on_this_cpu())
		return 1;
	for (int i = 0; i < count; i++) {
		struct job *job = &jobs[i];

		job->rounds = strtoul(argv[1 + in_turn + i], NULL, 10) / INSTRUCTIONS_PER_ROUND;
		snprintf(job->name, sizeof(job->name), "loop-%d", i);
		if (!job->rounds || pthread_create(&job->thread, NULL, work, job))
			return 1;
		if (in_turn)
			pthread_join(job->thread, NULL);
	}
	for (int i = 0; i < count && !in_turn; i++)
		pthread_join(jobs[i].thread, NULL);
	return 0;
}
