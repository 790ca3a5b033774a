// SPDX-License-Identifier: MIT
/*
 * For each line of input, which is a number, runs that many short threads and answers
 * "done". Each calls getitimer(2) once, under a name of letters that no other has had.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#define LETTERS 26
#define BATCH 100
#define STACK_SIZE ((size_t)128 * 1024)

static void *act(void *context)
{
	unsigned long number = (unsigned long)context;
	char name[] = "n-aaaaaaaa";
	struct itimerval timer;

	for (char *letter = name + sizeof(name) - 2; number; letter--, number /= LETTERS)
		*letter = (char)('a' + number % LETTERS);
	prctl(PR_SET_NAME, name);
	syscall(SYS_getitimer, ITIMER_REAL, &timer);
	return NULL;
}

static int run_batch(const pthread_attr_t *attributes, long count)
{
	static unsigned long number;
	pthread_t threads[BATCH];

	for (long i = 0; i < count; i++)
		if (pthread_create(&threads[i], attributes, act, (void *)number++))
			return -1;
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}

int main(void)
{
	pthread_attr_t attributes;
	char line[32];

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	setlinebuf(stdout);
	puts("ready");
	while (fgets(line, sizeof(line), stdin)) {
		for (long left = strtol(line, NULL, 10); left > 0; left -= BATCH)
			if (run_batch(&attributes, left < BATCH ? left : BATCH))
				return EXIT_FAILURE;
		puts("done");
	}
	return EXIT_SUCCESS;
}
