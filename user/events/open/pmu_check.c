// SPDX-License-Identifier: MIT
#include "events/open/pmu_check.h"
#include "base/owner.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "events/open/encoding.h"
#include "events/syntax/modifiers.h"

#define MOST_COUNTERS 64
#define TRIAL_STACK_BYTES (256 * 1024)
#define LARGEST_PERIOD (UINT64_C(1) << 20)
/* Long enough for the kernel to rotate past the unpinned events of others. */
#define PATIENCE_NS (50 * NS_PER_MS)

struct affinity {
	cpu_set_t sets[CPU_LIST_LIMIT / CPU_SETSIZE];
};

/* One event, and the CPU on which it is tried. */
struct trial {
	const struct pmus *pmus;
	const struct pmu *pmu;
	int cpu;
	bool is_unprivileged;
	struct event_encoding encoding;
	struct event_code code;
	const struct probe *probe;
	void *result;
	bool lacked_memory;
};

static bool can_try_on(const struct affinity *allowed, const struct pmu *pmu, int cpu)
{
	return cpu >= 0 && CPU_ISSET_S((size_t)cpu, sizeof(*allowed), allowed->sets) &&
	       pmu_covers(pmu, cpu);
}

/*
 * On a thread of its own, since the caller could not be given its affinity back: the kernel tells
 * only the part that is online. Without a CPU, the result stays as it is.
 */
static void run_trial(struct trial trial, void *(*work)(void *trial))
{
	struct affinity allowed, only = { 0 };
	pthread_attr_t attributes;
	pthread_t thread;

	if (sched_getaffinity(0, sizeof(allowed), allowed.sets))
		return;
	trial.cpu = sched_getcpu();
	for (int cpu = 0; cpu < CPU_LIST_LIMIT && !can_try_on(&allowed, trial.pmu, trial.cpu);
	     cpu++)
		trial.cpu = cpu;
	if (!can_try_on(&allowed, trial.pmu, trial.cpu))
		return;
	CPU_SET_S((size_t)trial.cpu, sizeof(only), only.sets);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, TRIAL_STACK_BYTES);
	if (!pthread_attr_setaffinity_np(&attributes, sizeof(only), only.sets) &&
	    !pthread_create(&thread, &attributes, work, &trial)) {
		pthread_join(thread, NULL);
	} else {
		/* At a limit on tasks, the event follows the caller instead. */
		trial.cpu = -1;
		work(&trial);
	}
	pthread_attr_destroy(&attributes);
	if (trial.lacked_memory)
		memory_exhausted();
}

static struct event_code hardware_event(uint64_t config)
{
	return (struct event_code){ PERF_TYPE_HARDWARE, { config } };
}

static void trial_choose(struct trial *trial, struct event_code code)
{
	trial->encoding = (struct event_encoding){ .excluded = MODIFIER_GUEST };
	encoding_add(&trial->encoding, trial->pmus, trial->pmu, code);
}

static int open_as_allowed(struct trial *trial, int leader, uint64_t period)
{
	const struct open_args open_args = { trial->is_unprivileged ? -1 : trial->cpu, leader,
					     period };

	if (trial->is_unprivileged)
		trial->encoding.excluded |= MODIFIER_KERNEL;
	return encoding_open(&trial->encoding, &trial->encoding.variants[0], &open_args);
}

/* On the CPU if possible: the machine's first event on a thread waits for an RCU grace period. */
static int trial_open(struct trial *trial, int leader, uint64_t period)
{
	const int fd = open_as_allowed(trial, leader, period);

	/* Other PMUs seldom tell user mode apart, and their refusal would hide the denial. */
	if (!errno_is_denial(-fd) || trial->is_unprivileged ||
	    !variant_is_on_core(&trial->encoding.variants[0]))
		return fd;
	trial->is_unprivileged = true;
	return open_as_allowed(trial, leader, period);
}

static struct loop_result count_loop(struct trial *trial)
{
	struct perf_reading reading = { 0 };
	int fd;

	trial_choose(trial, trial->code);
	fd = trial_open(trial, -1, 0);
	trial->lacked_memory = fd == -ENOMEM && !owner.is_alone;
	if (errno_is_denial(-fd))
		return (struct loop_result){ .verdict = VERDICT_DENIED };
	if (fd < 0)
		return (struct loop_result){ .verdict = errno_is_refusal(-fd) ? VERDICT_ABSENT :
										VERDICT_UNTESTED };
	perf_enable(fd);
	errno = 0;
	trial->probe->loop();
	trial->lacked_memory = errno == ENOMEM;
	perf_read(fd, &reading);
	close(fd);

	if (reading.count >= trial->probe->fewest)
		return (struct loop_result){ VERDICT_COUNTS, reading.count };
	/* A counter that missed part of the loop proves nothing. */
	if (!reading.running_ns || reading.running_ns < reading.enabled_ns)
		return (struct loop_result){ .verdict = VERDICT_UNTESTED };
	return (struct loop_result){ VERDICT_STUCK, reading.count };
}

static void *check_event(void *context)
{
	struct trial *trial = context;

	*(struct loop_result *)trial->result = count_loop(trial);
	return NULL;
}

static struct loop_result run_probe(const struct pmus *pmus, const struct pmu *pmu,
				    struct event_code code, const struct probe *probe)
{
	struct loop_result result = { 0 };

	run_trial((struct trial){ pmus, pmu, .code = code, .probe = probe, .result = &result },
		  check_event);
	return result;
}

struct loop_result pmu_check_event(const struct pmus *pmus, const struct pmu *pmu,
				   struct event_code code)
{
	return run_probe(pmus, pmu, code, &(struct probe){ .loop = loop_all, .fewest = 1 });
}

struct loop_result pmu_check_probe(struct pmu_check *check, size_t probe)
{
	if (!check->is_tried[probe])
		check->results[probe] =
			run_probe(check->pmus, check->pmu, probe_code(probe), &probes[probe]);
	check->is_tried[probe] = true;
	return check->results[probe];
}

static bool any_default_is(struct pmu_check *check, enum verdict verdict)
{
	for (size_t probe = 0; probe < DEFAULT_PROBE_COUNT; probe++)
		if (pmu_check_probe(check, probe).verdict == verdict)
			return true;
	return false;
}

bool pmu_check_is_stuck(struct pmu_check *check, struct event_code code, enum event_role role)
{
	const size_t probe = probe_find(&code, role);
	const enum verdict own =
		probe < PROBE_COUNT ? pmu_check_probe(check, probe).verdict : VERDICT_UNTESTED;

	if (own != VERDICT_UNTESTED && own != VERDICT_DENIED)
		return own == VERDICT_STUCK;
	if (!any_default_is(check, VERDICT_STUCK))
		return false;
	if (!any_default_is(check, VERDICT_COUNTS))
		return true;
	/* A hypervisor that filters so common an event filters most others, too. */
	return pmu_check_event(check->pmus, check->pmu, code).verdict != VERDICT_COUNTS;
}

static bool gets_to_run(int leader)
{
	const uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
	struct perf_reading reading = { 0 };

	perf_enable(leader);
	do
		loop_spin();
	while (perf_read(leader, &reading) && !reading.running_ns &&
	       clock_ns(CLOCK_MONOTONIC) < deadline);
	return reading.running_ns > 0;
}

/* Opens up to `size` copies as one group. Returns how many opened, or 0 if they `must_run` and
 * don't. */
static int try_group(struct trial *trial, int size, bool must_run)
{
	int fds[MOST_COUNTERS], count = 0;
	bool passes;

	while (count < size && (fds[count] = trial_open(trial, count ? fds[0] : -1, 0)) >= 0)
		count++;
	passes = count && (!must_run || gets_to_run(fds[0]));
	for (int i = 0; i < count; i++)
		close(fds[i]);
	return passes ? count : 0;
}

static bool takes_period(struct trial *trial, uint64_t period)
{
	const int fd = trial_open(trial, -1, period);

	return fd >= 0 && !close(fd);
}

static uint64_t find_smallest_period(struct trial *trial)
{
	uint64_t refused = 0, taken = LARGEST_PERIOD;

	if (!takes_period(trial, taken))
		return 0;
	while (taken - refused > 1) {
		const uint64_t middle = refused + (taken - refused) / 2;

		if (takes_period(trial, middle))
			taken = middle;
		else
			refused = middle;
	}
	return taken;
}

static void *check_capacity(void *context)
{
	/* First what has no counter of its own, so that only the general ones are counted. */
	static const uint64_t events[] = { PERF_COUNT_HW_BRANCH_MISSES, PERF_COUNT_HW_INSTRUCTIONS,
					   PERF_COUNT_HW_CPU_CYCLES };
	struct trial *trial = context;
	struct pmu_capacity *capacity = trial->result;

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		uint64_t period;

		trial_choose(trial, hardware_event(events[i]));
		if (!capacity->counters) {
			capacity->counters = try_group(trial, MOST_COUNTERS, false);
			for (int size = capacity->counters; size && !capacity->free_counters;
			     size--)
				capacity->free_counters = try_group(trial, size, true);
		}
		/* A limit may hold for one event only. The largest suits them all. */
		period = find_smallest_period(trial);
		if (period > capacity->smallest_period)
			capacity->smallest_period = period;
	}
	return NULL;
}

struct pmu_capacity pmu_check_capacity(const struct pmus *pmus, const struct pmu *pmu)
{
	struct pmu_capacity result = { 0 };

	run_trial((struct trial){ pmus, pmu, .result = &result }, check_capacity);
	return result;
}
