// SPDX-License-Identifier: MIT
/* What the hooks add to a switch, and to the birth and death of a task. */
#include <string.h>

#include "bench/paired.h"
#include "support/guest.h"

#define BPFSTAT "bpfstat -e " SOFTWARE_EVENTS
#define PER_THREAD " --per-thread"
#define PERF "perf stat -e " SOFTWARE_EVENTS
/* The emulated PMU knows only these two events. */
#define HARDWARE_EVENTS "cycles:u,cycles:k,instructions:u,instructions:k"
#define TOO_MANY_EVENTS \
	HARDWARE_EVENTS \
	",cycles/name=a/u,cycles/name=b/k,instructions/name=c/u,instructions/name=d/k"
#define ALL_CALLS "context-switches,syscalls:sys_enter_*"

/*
 * The first rows of each table. Totals alone let the hooks skip work, so they never stand for a
 * run that tells threads apart.
 */
enum {
	THREADS,
	TOTALS,
	PEER,
	COMMON_ROWS
};

#define COMMON_OBSERVERS(events) \
	[THREADS] = { "bpfstat -p, per thread", "bpfstat -e " events PER_THREAD, \
		      .watch = WATCH_PROCESS }, \
	[TOTALS] = { "bpfstat -p, totals only", "bpfstat -e " events, .watch = WATCH_PROCESS }, \
	[PEER] = { "perf stat -p", "perf stat -e " events, .watch = WATCH_PROCESS }

/* Totals too need a read wherever the target meets another task. */
#define AT_THE_TARGETS_EDGE(events) \
	{ \
		"bpfstat -t, totals only, of one of the two threads", "bpfstat -e " events, \
			.watch = WATCH_FIRST_THREAD \
	}

static void print_targets(const struct observer *observers, const struct observer *peer,
			  double limit)
{
	print_ratio_target(test_format("per thread, against %s", peer->label), 1,
			   &observers[THREADS].added, &peer->added, limit);
	print_ratio_target(test_format("totals only, against %s", peer->label), 1,
			   &observers[TOTALS].added, &peer->added, limit);
}

static void print_always_on_target(const struct observer *always_on, const struct observer *peer)
{
	print_ratio_target("the always-on setup, against perf stat -p", 1, &always_on->added,
			   &peer->added, 0.35);
}

void bench_switch(int rounds)
{
	enum {
		NO_COUNTER = COMMON_ROWS,
		BYSTANDER,
		STATES,
		ALWAYS_ON
	};
	static struct observer observers[] = {
		COMMON_OBSERVERS(SOFTWARE_EVENTS),
		[NO_COUNTER] = { "bpfstat -p, per thread, without page-faults",
				 "bpfstat -e " SWITCH_EVENTS PER_THREAD, .watch = WATCH_PROCESS },
		[BYSTANDER] = { "bpfstat -p, to a bystander", BPFSTAT PER_THREAD,
				.watch = WATCH_OTHER_PROCESS },
		[STATES] = { "bpfstat -p, per thread, with --states",
			     BPFSTAT PER_THREAD " --states", .watch = WATCH_PROCESS },
		[ALWAYS_ON] = { "bpfstat serve, always on", .watch = WATCH_ALWAYS_ON },
		AT_THE_TARGETS_EDGE(SOFTWARE_EVENTS),
		{ "bpfstat -p, per thread, with the waits for a CPU",
		  BPFSTAT ",runqueue-wait,throttled-time" PER_THREAD, .watch = WATCH_PROCESS },
		{ "bpfstat -a, per thread", BPFSTAT PER_THREAD, .watch = WATCH_HOST },
		{ "bpfstat -a --states --blame", BPFSTAT " --states",
		  .watch = WATCH_HOST_WITH_BLAME },
		{ "perf stat -p without page-faults", "perf stat -e " SWITCH_EVENTS,
		  .watch = WATCH_PROCESS },
		{ "perf stat -p, to a bystander", PERF, .watch = WATCH_OTHER_PROCESS },
		{ "perf stat --per-thread -p", PERF PER_THREAD, .watch = WATCH_PROCESS },
		{ "perf stat COMMAND", PERF, .watch = WATCH_COMMAND },
		{ "perf stat -a", PERF, .watch = WATCH_HOST },
	};
	struct workload *workload = timed_workload("switch");
	const struct samples *perf = &observers[PEER].added;

	measure_paired(workload, observers, ARRAY_SIZE(observers), rounds);
	print_targets(observers, &observers[PEER], 0.15);
	print_always_on_target(&observers[ALWAYS_ON], &observers[PEER]);
	print_ratio_target("without page-faults, against the same", 1, &observers[NO_COUNTER].added,
			   perf, 0.10);
	print_ratio_target("with --states, against the same", 1, &observers[STATES].added, perf,
			   0.30);
	print_ratio_target("a bystander's switch, % of an unobserved one", 100,
			   &observers[BYSTANDER].added, &workload->unobserved, 4);
}

void bench_guest_switch(int rounds)
{
	enum {
		ALWAYS_ON = COMMON_ROWS,
		BPERF
	};
	static struct observer observers[] = {
		COMMON_OBSERVERS(SOFTWARE_EVENTS),
		[ALWAYS_ON] = { "bpfstat serve, always on", .watch = WATCH_ALWAYS_ON },
		[BPERF] = { "bperf -p", "bperf stat --bpf-counters -e " SOFTWARE_EVENTS,
			    .watch = WATCH_PROCESS },
		AT_THE_TARGETS_EDGE(SOFTWARE_EVENTS),
		{ "bpfstat -p, per thread, without page-faults",
		  "bpfstat -e " SWITCH_EVENTS PER_THREAD, .watch = WATCH_PROCESS },
		{ "bpfstat -p, to a bystander", BPFSTAT PER_THREAD, .watch = WATCH_OTHER_PROCESS },
		{ "perf stat COMMAND", PERF, .watch = WATCH_COMMAND },
		{ "perf stat -a", PERF, .watch = WATCH_HOST },
	};

	/* bperf pins a map. */
	guest_mount("bpf", "/sys/fs/bpf", "");
	measure_paired(timed_workload("switch"), observers, ARRAY_SIZE(observers), rounds);
	print_targets(observers, &observers[BPERF], 0.16);
	print_always_on_target(&observers[ALWAYS_ON], &observers[PEER]);
}

void bench_hardware_events(int rounds)
{
	static struct observer observers[] = {
		COMMON_OBSERVERS(HARDWARE_EVENTS),
		AT_THE_TARGETS_EDGE(HARDWARE_EVENTS),
		{ "perf stat COMMAND", "perf stat -e " HARDWARE_EVENTS, .watch = WATCH_COMMAND },
		{ "bpfstat -p, per thread, multiplexed", "bpfstat -e " TOO_MANY_EVENTS PER_THREAD,
		  .watch = WATCH_PROCESS },
		{ "perf stat -p, multiplexed", "perf stat -e " TOO_MANY_EVENTS,
		  .watch = WATCH_PROCESS },
	};
	const struct samples *totals = &observers[TOTALS].added;

	measure_paired(timed_workload("switch"), observers, ARRAY_SIZE(observers), rounds);
	print_ratio_target("per thread, against perf stat -p", 1, &observers[THREADS].added,
			   &observers[PEER].added, 0.30);
	if (totals->count)
		print_target("totals only, between threads of one target", samples_median(totals),
			     samples_uncertainty(totals), 500);
}

/* Each switch of the ping-pong comes with two system calls, which a bystander pays for too. */
void bench_tracepoints(int rounds)
{
	enum {
		DEFAULTS,
		BYSTANDER,
		CALLS,
		CALLS_OF_BYSTANDER
	};
	static struct observer observers[] = {
		[DEFAULTS] = { "bpfstat -p", BPFSTAT PER_THREAD, .watch = WATCH_PROCESS },
		[BYSTANDER] = { "the same, to a bystander", BPFSTAT PER_THREAD,
				.watch = WATCH_OTHER_PROCESS },
		[CALLS] = { "bpfstat -p, all system calls", "bpfstat -e " ALL_CALLS PER_THREAD,
			    .watch = WATCH_PROCESS },
		[CALLS_OF_BYSTANDER] = { "the same, to a bystander",
					 "bpfstat -e " ALL_CALLS PER_THREAD,
					 .watch = WATCH_OTHER_PROCESS },
	};
	const struct samples *defaults = &observers[DEFAULTS].added,
			     *calls = &observers[CALLS].added;
	static struct samples switches;
	double calls_ns;

	measure_paired(timed_workload("switch"), observers, ARRAY_SIZE(observers), rounds);
	calls_ns = samples_median(&observers[CALLS_OF_BYSTANDER].added) -
		   samples_median(&observers[BYSTANDER].added);
	for (size_t i = 0; i < calls->count; i++)
		samples_add(&switches, calls->values[i] - calls_ns);
	print_ratio_target("a switch, against the default events", 1, &switches, defaults, 2);
	print_ratio_target("the same with its two calls", 1, calls, defaults, 2);
}

void bench_create(int rounds)
{
	static struct observer of_threads[] = {
		COMMON_OBSERVERS(SOFTWARE_EVENTS),
		{ "bpfstat -p, to a bystander", BPFSTAT PER_THREAD, .watch = WATCH_OTHER_PROCESS },
		{ "bpfstat -a, per thread", BPFSTAT PER_THREAD, .watch = WATCH_HOST },
		{ "perf stat COMMAND", PERF, .watch = WATCH_COMMAND },
		{ "perf stat -a", PERF, .watch = WATCH_HOST },
	};
	static struct observer of_processes[COMMON_ROWS];

	memcpy(of_processes, of_threads, sizeof(of_processes));
	measure_paired(timed_workload("thread"), of_threads, ARRAY_SIZE(of_threads), rounds);
	print_targets(of_threads, &of_threads[PEER], 0.15);
	measure_paired(timed_workload("process"), of_processes, ARRAY_SIZE(of_processes), rounds);
}

void bench_guest_create(int rounds)
{
	static struct observer observers[] = {
		COMMON_OBSERVERS(SOFTWARE_EVENTS),
		{ "bpfstat -p, to a bystander", BPFSTAT PER_THREAD, .watch = WATCH_OTHER_PROCESS },
		{ "bpfstat serve, always on", .watch = WATCH_ALWAYS_ON },
	};

	/* Up to here, the tree of pids is as deep for one batch as for the next. */
	guest_set("/proc/sys/kernel/pid_max", "4096");
	measure_paired(timed_workload("thread"), observers, ARRAY_SIZE(observers), rounds);
	print_targets(observers, &observers[PEER], 0.15);
}
