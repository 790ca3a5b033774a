// SPDX-License-Identifier: MIT
/* What `make run` counts: about a second of threads that each misbehave in their own way. */
#include <pthread.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

#define ARENA_SIZE ((size_t)16 << 20)

struct role {
	const char *name;
	void (*work)(void);
	uint64_t lifetime_ms;
};

static void compute(void)
{
	for (volatile int i = 0; i < 100000; i++)
		;
}

static void touch_new_memory(void)
{
	char *arena =
		mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (arena == MAP_FAILED)
		return;
	madvise(arena, ARENA_SIZE, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < ARENA_SIZE; at += (size_t)getpagesize())
		((volatile char *)arena)[at] = 1;
	munmap(arena, ARENA_SIZE);
	usleep(20000);
}

static void poll_for_nothing(void)
{
	usleep(100);
}

static void *play(void *subject)
{
	const struct role *role = subject;
	const uint64_t end_ns = clock_ns(CLOCK_MONOTONIC) + role->lifetime_ms * NS_PER_MS;

	prctl(PR_SET_NAME, role->name);
	while (clock_ns(CLOCK_MONOTONIC) < end_ns)
		role->work();
	return NULL;
}

int main(void)
{
	static struct role child = { "child-process", compute, 100 };
	static struct role roles[] = {
		{ "compute", compute, 1000 },
		{ "allocate", touch_new_memory, 1000 },
		{ "poll", poll_for_nothing, 1000 },
		{ "short-lived", compute, 5 },
	};
	pthread_t threads[sizeof(roles) / sizeof(roles[0])];
	const size_t count = sizeof(threads) / sizeof(threads[0]);

	if (!fork())
		return play(&child) != NULL;
	for (size_t i = 0; i < count; i++)
		if (pthread_create(&threads[i], NULL, play, &roles[i]))
			return 1;
	for (size_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return wait(NULL) < 0;
}
