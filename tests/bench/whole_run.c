// SPDX-License-Identifier: MIT
/* The time from starting an observer to its exit. */
#include <bpf/bpf.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/bench.h"
#include "support/machine.h"

#define ATTACHED_THREADS 4000
#define MAX_ATTEMPTS 5
/* The kernel makes whoever attaches to a tracepoint wait out the last detach's grace period. */
#define SETTLE_US 200000

struct contender {
	const char *label;
	const char *command; /* all but the target */
	const char *proof;   /* an event that -x must show above 0, or else a word of the table */
	struct samples ms;
};

enum {
	OWN,
	PEER
};

static bool has_counted(const struct contender *contender, const char *report)
{
	if (strstr(contender->command, " -x,"))
		return csv_count(report, contender->proof) > 0;
	return strstr(report, contender->proof) != NULL;
}

/* On a busy machine, a short run can pass without the target's having had a turn. */
static double time_run(const struct contender *contender, const char *target)
{
	for (int attempt = 1;; attempt++) {
		const uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
		struct process *run = process_run("%s %s", contender->command, target);
		const uint64_t end_ns = clock_ns(CLOCK_MONOTONIC);

		assert_status(run, 0);
		if (!contender->proof || has_counted(contender, run->err.text))
			return (double)(end_ns - start_ns) / NS_PER_MS;
		if (attempt == MAX_ATTEMPTS)
			test_fail("%s did not count:\n%.500s", contender->label, run->err.text);
	}
}

/* Each round starts with another contender. One run of each, not timed, fills the caches. */
static void race(struct contender *contenders, size_t count, const char *target, int rounds,
		 useconds_t pause_us)
{
	require_program("perf");
	for (size_t i = 0; i < count; i++) {
		contenders[i].ms = (struct samples){ 0 };
		time_run(&contenders[i], target);
	}
	for (size_t round = 0; round < (size_t)rounds; round++) {
		for (size_t i = 0; i < count; i++) {
			struct contender *contender = &contenders[(round + i) % count];

			usleep(pause_us);
			samples_add(&contender->ms, time_run(contender, target));
		}
	}
	print_heading(pause_us ? "ms per run, 0.2 s apart" : "ms per run, back to back");
	for (size_t i = 0; i < count; i++)
		print_samples(contenders[i].label, &contenders[i].ms);
}

/* What the kernel charges any tool that attaches to a tracepoint twice in a row. */
static void time_empty_attach(int rounds)
{
	static const struct bpf_insn nothing[] = { { .code = BPF_ALU64 | BPF_MOV },
						   { .code = BPF_JMP | BPF_EXIT } };
	static struct samples ms;
	const int program = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "nothing", "MIT", nothing,
					  ARRAY_SIZE(nothing), NULL);

	assert_ok(program);
	for (int round = 0; round <= rounds; round++) {
		const uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
		const int link = bpf_raw_tracepoint_open("sched_switch", program);

		assert_ok(link);
		close(link);
		if (round)
			samples_add(&ms,
				    (double)(clock_ns(CLOCK_MONOTONIC) - start_ns) / NS_PER_MS);
	}
	close(program);
	print_samples("attaching an empty program, and no more", &ms);
}

void bench_startup(int rounds)
{
	enum {
		THREADS = PEER + 1
	};
	static struct contender contenders[] = {
		[OWN] = { "bpfstat, totals only", "bpfstat -x, -e " SOFTWARE_EVENTS " --",
			  .proof = "page-faults" },
		[PEER] = { "perf stat", "perf stat -x, -e " SOFTWARE_EVENTS " --",
			   .proof = "page-faults" },
		[THREADS] = { "bpfstat, per thread",
			      "bpfstat --per-thread -x, -e " SOFTWARE_EVENTS " --",
			      .proof = "page-faults" },
		{ "bpfstat with its default events and table", "bpfstat --", .proof = "true" },
		{ "perf stat with its default events", "perf stat -x, --", .proof = "page-faults" },
		{ "unobserved", "", .proof = NULL },
	};

	race(contenders, ARRAY_SIZE(contenders), "true", rounds, SETTLE_US);
	print_ratio_target("a whole run, per thread, against perf stat", 1, &contenders[THREADS].ms,
			   &contenders[PEER].ms, 1.5);
	print_ratio_target("a whole run, totals only, against perf stat", 1, &contenders[OWN].ms,
			   &contenders[PEER].ms, 1.5);
	race(contenders, PEER + 1, "true", rounds, 0);
	time_empty_attach(rounds);
	print_ratio_target("the same back to back", 1, &contenders[OWN].ms, &contenders[PEER].ms,
			   3);
}

/* perf needs a descriptor for each thread and event. */
static void allow_descriptors(rlim_t needed)
{
	struct rlimit limit;

	assert_ok(getrlimit(RLIMIT_NOFILE, &limit));
	limit.rlim_cur = needed;
	if (limit.rlim_max < needed)
		limit.rlim_max = needed;
	assert_ok(setrlimit(RLIMIT_NOFILE, &limit));
}

void bench_attach(int rounds)
{
	static struct contender contenders[] = {
		[OWN] = { "bpfstat --per-thread", "bpfstat --per-thread -x, -e " SOFTWARE_EVENTS,
			  .proof = "context-switches" },
		[PEER] = { "perf stat --per-thread",
			   "perf stat --per-thread -x, -e " SOFTWARE_EVENTS,
			   .proof = "context-switches" },
		{ "bpfstat with its table", "bpfstat -e " SOFTWARE_EVENTS, .proof = "ticker" },
	};
	/* One thread keeps waking, so that there is something to count. */
	const struct process *target =
		actor_start("thread=%d [ hold ] gather=%d name=ticker say=ready repeat [ nap=500 ]",
			    ATTACHED_THREADS - 1, ATTACHED_THREADS - 1);

	allow_descriptors(4 * ATTACHED_THREADS + 1024);
	race(contenders, ARRAY_SIZE(contenders), test_format("-p %d -- actor sleep=5", target->pid),
	     rounds, SETTLE_US);
	print_ratio_target("a whole run, against perf stat --per-thread", 1, &contenders[OWN].ms,
			   &contenders[PEER].ms, 0.25);
}
