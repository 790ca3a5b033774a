// SPDX-License-Identifier: MIT
/* What the hooks add to a switch, and to the birth and death of a task. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "bench/paired.h"
#include "support/machine.h"

#define BPFSTAT "bpfstat -e " SOFTWARE_EVENTS
#define PERF "perf stat -e " SOFTWARE_EVENTS
/* The emulated PMU knows only these two events. */
#define HARDWARE_EVENTS "cycles:u,cycles:k,instructions:u,instructions:k"
#define TOO_MANY_EVENTS \
	HARDWARE_EVENTS \
	",cycles/name=a/u,cycles/name=b/k,instructions/name=c/u,instructions/name=d/k"
#define ALL_CALLS "context-switches,syscalls:sys_enter_*"

void bench_switch(int rounds)
{
	enum {
		TARGET,
		NO_COUNTER,
		BYSTANDER,
		STATES,
		PERF_TARGET
	};
	static struct observer observers[] = {
		[TARGET] = { "bpfstat -p", BPFSTAT, .watch = WATCH_PROCESS },
		[NO_COUNTER] = { "bpfstat -p without page-faults", "bpfstat -e " SWITCH_EVENTS,
				 .watch = WATCH_PROCESS },
		[BYSTANDER] = { "bpfstat -p, to a bystander", BPFSTAT,
				.watch = WATCH_OTHER_PROCESS },
		[STATES] = { "bpfstat -p --states", BPFSTAT " --states", .watch = WATCH_PROCESS },
		[PERF_TARGET] = { "perf stat -p", PERF, .watch = WATCH_PROCESS },
		{ "perf stat -p without page-faults", "perf stat -e " SWITCH_EVENTS,
		  .watch = WATCH_PROCESS },
		{ "perf stat -p, to a bystander", PERF, .watch = WATCH_OTHER_PROCESS },
		{ "perf stat --per-thread -p", PERF " --per-thread", .watch = WATCH_PROCESS },
		{ "perf stat COMMAND", PERF, .watch = WATCH_COMMAND },
		{ "perf stat -a", PERF, .watch = WATCH_HOST },
		{ "bpfstat -a", BPFSTAT, .watch = WATCH_HOST },
		{ "bpfstat -p with the waits for a CPU", BPFSTAT ",runqueue-wait,throttled-time",
		  .watch = WATCH_PROCESS },
		{ "bpfstat -a --states --blame", BPFSTAT " --states",
		  .watch = WATCH_HOST_WITH_BLAME },
	};
	struct workload *workload = timed_workload("switch");
	const struct samples *perf = &observers[PERF_TARGET].added;

	measure_paired(workload, observers, ARRAY_SIZE(observers), rounds);
	print_ratio_target("a target's switch, against perf stat -p", 1, &observers[TARGET].added,
			   perf, 0.20);
	print_ratio_target("without page-faults, against the same", 1, &observers[NO_COUNTER].added,
			   perf, 0.10);
	print_ratio_target("with --states, against the same", 1, &observers[STATES].added, perf,
			   0.30);
	print_ratio_target("a bystander's switch, % of an unobserved one", 100,
			   &observers[BYSTANDER].added, &workload->unobserved, 4);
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
		[DEFAULTS] = { "bpfstat -p", BPFSTAT, .watch = WATCH_PROCESS },
		[BYSTANDER] = { "the same, to a bystander", BPFSTAT, .watch = WATCH_OTHER_PROCESS },
		[CALLS] = { "bpfstat -p, all system calls", "bpfstat -e " ALL_CALLS,
			    .watch = WATCH_PROCESS },
		[CALLS_OF_BYSTANDER] = { "the same, to a bystander", "bpfstat -e " ALL_CALLS,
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

enum {
	OWN,
	PEER
};

void bench_create(int rounds)
{
	static struct observer of_threads[] = {
		[OWN] = { "bpfstat -p", BPFSTAT, .watch = WATCH_PROCESS },
		[PEER] = { "perf stat -p", PERF, .watch = WATCH_PROCESS },
		{ "bpfstat -p without page-faults", "bpfstat -e " SWITCH_EVENTS,
		  .watch = WATCH_PROCESS },
		{ "bpfstat -p, to a bystander", BPFSTAT, .watch = WATCH_OTHER_PROCESS },
		{ "perf stat COMMAND", PERF, .watch = WATCH_COMMAND },
		{ "perf stat -a", PERF, .watch = WATCH_HOST },
		{ "bpfstat -a", BPFSTAT, .watch = WATCH_HOST },
	};
	static struct observer of_processes[ARRAY_SIZE(of_threads)];

	memcpy(of_processes, of_threads, sizeof(of_processes));
	measure_paired(timed_workload("thread"), of_threads, ARRAY_SIZE(of_threads), rounds);
	print_ratio_target("a thread's creation and join, against perf stat -p", 1,
			   &of_threads[OWN].added, &of_threads[PEER].added, 0.10);
	measure_paired(timed_workload("process"), of_processes, ARRAY_SIZE(of_processes), rounds);
}

/* Runs again inside the guest, where a nanosecond is one instruction. */
void bench_instructions(int rounds)
{
	static struct observer observers[] = {
		[OWN] = { "bpfstat -p", "bpfstat -e " HARDWARE_EVENTS, .watch = WATCH_PROCESS },
		[PEER] = { "perf stat -p", "perf stat -e " HARDWARE_EVENTS,
			   .watch = WATCH_PROCESS },
		{ "perf stat COMMAND", "perf stat -e " HARDWARE_EVENTS, .watch = WATCH_COMMAND },
		{ "bpfstat -p, multiplexed", "bpfstat -e " TOO_MANY_EVENTS,
		  .watch = WATCH_PROCESS },
		{ "perf stat -p, multiplexed", "perf stat -e " TOO_MANY_EVENTS,
		  .watch = WATCH_PROCESS },
	};

	if (!machine_is_guest()) {
		execl("tests/vm/run", "tests/vm/run", "--perf", "--add", program_invocation_name,
		      "arm64-pmu", test_format("ROUNDS=%d bench instructions", rounds), NULL);
		test_fail("cannot run tests/vm/run: %s", strerror(errno));
	}
	measure_paired(timed_workload("switch"), observers, ARRAY_SIZE(observers), rounds);
	print_ratio_target("instructions per switch, against perf stat -p", 1,
			   &observers[OWN].added, &observers[PEER].added, 0.30);
	bench_tracepoints(rounds);
}
