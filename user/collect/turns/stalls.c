// SPDX-License-Identifier: MIT
#include "collect/turns/stalls.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"
#include "events/open/decoys.h"
#include "events/open/perf_fd.h"

/* The run can do without stalls, but not without its child, its files or its clients. */
#define LEFT_DESCRIPTORS 256

static void close_decoys(struct cpu_decoys *decoys)
{
	while (decoys->count)
		perf_close(&decoys->fds[--decoys->count]);
	decoys->enabled = 0;
}

/* Not every event can guide one: Intel's top-down events, for one, refuse a foreign leader. */
static int open_decoy(const struct stalls *stalls, int cpu)
{
	int fd = -ENOENT;

	for (size_t event = 0; fd < 0 && event < stalls->events->count; event++) {
		const int result = decoy_open(stalls->events, event, cpu);

		fd = result == -ENOENT ? fd : result;
	}
	return fd;
}

/* Descriptors are given out from the lowest up. */
static bool leaves_enough(int fd)
{
	struct rlimit limit;

	return !getrlimit(RLIMIT_NOFILE, &limit) && (rlim_t)fd + LEFT_DESCRIPTORS < limit.rlim_cur;
}

static int prepare_cpu(struct stalls *stalls, int cpu)
{
	struct cpu_decoys *decoys = &stalls->decoys[cpu];

	/* Going offline kills them, as it does the counters. */
	if (decoys->reopenings != stalls->cpus->reopenings)
		close_decoys(decoys);
	decoys->reopenings = stalls->cpus->reopenings;
	while (decoys->count < stalls->longest) {
		const int fd = open_decoy(stalls, cpu);

		if (fd < 0)
			return fd == -ENOENT || fd == -ENODEV ? 0 : -fd;
		if (!leaves_enough(fd)) {
			close(fd);
			return EMFILE;
		}
		decoys->fds[decoys->count++] = fd;
	}
	return 0;
}

int stalls_prepare(struct stalls *stalls, const struct cpu_list *cpus)
{
	int errnum = 0;

	if (!stalls->decoys)
		stalls->decoys = xcalloc(cpus_limit(stalls->cpus), sizeof(*stalls->decoys));
	cpu_list_for_each(cpu, cpus) {
		const int result = prepare_cpu(stalls, cpu);

		errnum = result ? result : errnum;
	}
	return errnum;
}

/* A disabled event keeps its place while the others are rotated past it, so it is next in line. */
void stalls_begin(struct stalls *stalls, const struct cpu_list *cpus)
{
	cpu_list_for_each(cpu, cpus) {
		struct cpu_decoys *decoys = &stalls->decoys[cpu];
		const unsigned int turns =
			(unsigned int)nrand48(stalls->seed) % (decoys->count + 1);

		while (decoys->enabled < turns)
			perf_enable(decoys->fds[decoys->enabled++]);
	}
}

void stalls_end(struct stalls *stalls)
{
	cpu_list_for_each(cpu, &stalls->cpus->seen) {
		struct cpu_decoys *decoys = &stalls->decoys[cpu];

		while (decoys->enabled)
			perf_disable(decoys->fds[--decoys->enabled]);
	}
}

void stalls_abandon(struct stalls *stalls)
{
	if (!stalls->decoys)
		return;
	cpu_list_for_each(cpu, &stalls->cpus->seen)
		close_decoys(&stalls->decoys[cpu]);
}

void stalls_close(struct stalls *stalls)
{
	stalls_abandon(stalls);
	/* In this order, so that the child of a fork never finds what has been freed. */
	free(__atomic_exchange_n(&stalls->decoys, NULL, __ATOMIC_ACQ_REL));
}
