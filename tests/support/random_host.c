// SPDX-License-Identifier: MIT
#include "support/random_host.h"

#include <stdlib.h>

#include "base/clock.h"

#define PROCESSES 4
#define THREADS 4
#define UNKNOWN (RANDOM_HOST_CGROUPS - 1)
#define ONE_IN(count) (random_below(host->random, count) == 0)

const char *const random_host_cgroups[RANDOM_HOST_CGROUPS] = { "/", "/web", "/web/api", "/db",
							       "[unknown]" };

static const char *const names[] = { "main", "io-1", "io-22", "gc", "python3", "sh" };

/* A thread's open account. Its serial is 0 while there is no such thread. */
struct account {
	struct slice slice;
	size_t cgroup;
	size_t told_cgroup;
};

struct host {
	struct random *random;
	struct random_host truth;
	struct account accounts[PROCESSES][THREADS]; /* a process's first is its leader */
	size_t named_from[UNKNOWN]; /* the second in which a cgroup's name arrives */
	uint64_t last_account;
	int32_t last_tid;
	size_t second;
	struct slice told[4 * PROCESSES * THREADS]; /* in this second */
	size_t told_count;
	struct account trailing[PROCESSES * THREADS]; /* left, and to be told in the next */
	size_t trailing_count;
};

static const char *any_name(struct host *host)
{
	return names[random_below(host->random, ARRAY_SIZE(names))];
}

static void tell(struct host *host, struct account *account, enum account_state state)
{
	const uint64_t ns = host->second ? 1 + random_below(host->random, 10 * NS_PER_MS) : 0;
	const uint64_t count = ns ? random_below(host->random, 1000) : 0;
	const uint64_t running_ns = ns * random_below(host->random, 4) / 3;
	struct slice *slice = &host->told[host->told_count++];

	account->told_cgroup =
		host->second < host->named_from[account->cgroup] ? UNKNOWN : account->cgroup;
	host->truth.counts[account->told_cgroup] += count;
	*slice = account->slice;
	slice->cgroup = random_host_cgroups[account->told_cgroup];
	slice->state = state;
	slice->cpu = (int)random_below(host->random, 2);
	slice->ns = ns;
	slice->readings[0] = (struct reading)WHOLE(count, ns);
	slice->readings[1] = (struct reading)PART(running_ns ? count : 0, ns, running_ns);
}

static void start_thread(struct host *host, struct account *process, struct account *thread)
{
	if (thread == process)
		*thread = (struct account){ .slice.pid = host->last_tid + 1,
					    .cgroup = random_below(host->random, UNKNOWN) };
	else
		*thread = *process;
	thread->slice.serial = thread->slice.account = ++host->last_account;
	thread->slice.tid = ++host->last_tid;
	thread->slice.comm = any_name(host);
	thread->slice.process_comm = process->slice.comm;
}

static void end_thread(struct host *host, struct account *thread, enum account_state state)
{
	if (thread->slice.serial)
		tell(host, thread, state);
	thread->slice.serial = 0;
}

static void end_program(struct host *host, struct account *process, bool execs)
{
	for (size_t i = 1; i < THREADS; i++)
		end_thread(host, &process[i], ACCOUNT_EXITED);
	end_thread(host, process, execs ? ACCOUNT_EXECED : ACCOUNT_EXITED);
	if (!execs)
		return;
	process->slice.serial = process->slice.account = ++host->last_account;
	process->slice.program++;
	process->slice.comm = process->slice.process_comm = any_name(host);
	tell(host, process, ACCOUNT_ALIVE);
}

static void move_thread(struct host *host, struct account *thread)
{
	if (ONE_IN(2))
		host->trailing[host->trailing_count++] = *thread;
	else
		tell(host, thread, ACCOUNT_MOVED);
	thread->slice.account = ++host->last_account;
	thread->cgroup = random_below(host->random, UNKNOWN);
}

/* The leader acts last, so the other threads tell of the name that it had before. */
static void act(struct host *host, struct account *process, struct account *thread)
{
	const bool is_new = !thread->slice.serial;

	if (host->second && ONE_IN(is_new ? 2 : 3))
		return;
	if (is_new)
		start_thread(host, process, thread);
	else if (ONE_IN(5))
		move_thread(host, thread);
	if (ONE_IN(5))
		thread->slice.comm = any_name(host);
	thread->slice.process_comm = process->slice.comm;
	if (!host->second || !ONE_IN(6))
		tell(host, thread, ACCOUNT_ALIVE);
	else if (thread == process)
		end_program(host, process, !ONE_IN(3));
	else
		end_thread(host, thread, ACCOUNT_EXITED);
}

static void play_second(struct host *host, struct scene *scene)
{
	while (host->trailing_count)
		tell(host, &host->trailing[--host->trailing_count], ACCOUNT_MOVED);
	for (size_t process = 0; process < PROCESSES; process++) {
		struct account *threads = host->accounts[process];

		for (size_t i = threads->slice.serial ? THREADS : 1; i-- > 0;)
			act(host, threads, &threads[i]);
	}
	while (host->told_count) {
		struct slice *slice = &host->told[random_below(host->random, host->told_count)];

		scene_add(scene, slice);
		*slice = host->told[--host->told_count];
	}
}

struct random_host random_host_new(struct random *random, size_t seconds)
{
	struct host *host = test_own(calloc(1, sizeof(*host)));

	host->random = random;
	host->truth.script = script_new();
	for (size_t i = 1; i < UNKNOWN; i++)
		host->named_from[i] = random_below(random, seconds);
	for (; host->second < seconds; host->second++)
		play_second(host, script_scene(host->truth.script));
	for (size_t process = 0; process < PROCESSES; process++)
		for (size_t i = 0; i < THREADS; i++)
			host->truth.alive[host->accounts[process][i].told_cgroup] +=
				host->accounts[process][i].slice.serial != 0;
	return host->truth;
}
