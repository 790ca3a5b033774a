// SPDX-License-Identifier: MIT
#include "bench/paired.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/always_on.h"
#include "support/machine.h"
#include "support/scratch.h"

/* bpfstat adds little, so it takes more pairs to tell how much, unless instructions are counted. */
#define PAIRS_PER_ROUND machine_scale(3, 1)
/* The kernel keeps perf's hooks in the scheduler for a second after the last per-task event. */
#define PERF_AFTERMATH_US 1200000
#define GUEST_SETTLE_US 300000

static bool has_per_task_events(const struct observer *observer)
{
	return observer->command && !strncmp(observer->command, "perf ", strlen("perf ")) &&
	       observer->watch != WATCH_HOST;
}

static bool is_chosen(const struct observer *observer)
{
	const char *pattern = getenv("OBSERVERS");

	return !pattern || !*pattern || !fnmatch(pattern, observer->label, FNM_EXTMATCH);
}

/* An observer's start, and the kernel's cleaning up after the last, need a guest's only CPU. */
static void settle(void)
{
	if (machine_is_guest())
		usleep(GUEST_SETTLE_US);
}

static struct batch run_batch(const struct workload *workload)
{
	settle();
	return workload->run_batch(workload);
}

static struct batch timed_batch(struct process *timed)
{
	char *numbers = test_format("%s", actor_step(timed));
	struct batch batch;

	batch.ns = strtod(numbers, &numbers);
	/* A child that ends before its parent waits saves a switch, and perf misses a last one. */
	batch.least_switches = strtod(numbers, NULL) / 2;
	return batch;
}

static struct batch run_timed_batch(const struct workload *workload)
{
	return timed_batch(workload->context);
}

/* Where a process lies in memory moves a hook's cost by tens of nanoseconds, for all its life. */
static void renew_timed(struct workload *workload)
{
	struct process *timed = workload->context;

	if (timed)
		process_release(timed);
	timed = process_start("%s", workload->command);
	workload->pid = timed->pid;
	workload->context = timed;
}

struct workload *timed_workload(const char *operation)
{
	struct workload *workload = test_own(calloc(1, sizeof(*workload)));

	workload->operation = operation;
	workload->command =
		test_format("timed %s %d %s", operation, machine_cpu(machine_online_cpus() > 1),
			    machine_is_guest() ? "emulated" : "");
	workload->run_batch = run_timed_batch;
	workload->renew = renew_timed;
	renew_timed(workload);
	return workload;
}

static void require_count(const char *label, const char *csv, const char *event, double least)
{
	if (csv_count(csv, event) < least)
		test_fail("%s counted fewer than %.0f %s:\n%s", label, least, event, csv);
}

static void finish_and_check(struct process *running, const struct observer *observer, double least)
{
	const char *event = strstr(observer->command, "context-switches") ? "context-switches" :
									    "instructions:k";

	process_finish(running);
	process_release(running);
	require_count(observer->label, running->err.text, event, least);
}

static double observe_command(const struct workload *workload, const struct observer *observer)
{
	struct process *running =
		process_start("%s -x, -- %s", observer->command, workload->command);
	struct batch batch;

	timed_batch(running);
	settle();
	batch = timed_batch(running);
	finish_and_check(running, observer, batch.least_switches);
	return batch.ns;
}

/* -x has no place for blame. */
static double observe_with_blame(const struct workload *workload, const struct observer *observer)
{
	struct counting *counting = counting_start("%s -a --blame", strchr(observer->command, ' '));
	const struct batch batch = run_batch(workload);

	assert_true(rows_count(report_total(counting_stop(counting)), "context-switches") >=
		    batch.least_switches);
	return batch.ns;
}

/* The proof comes from the history, since the page would take seconds to catch up. */
static double observe_always_on(const struct workload *workload)
{
	const char *history = scratch_folder();
	struct serving *serving = always_on_start(history, "");
	const struct batch batch = run_batch(workload);
	const struct process *replay;

	serving_stop(serving);
	process_release(serving->process);
	replay = process_run("bpfstat --replay '%s' -x, -o - -p %d", history, workload->pid);
	require_count("the always-on setup", replay->out.text, "context-switches",
		      batch.least_switches);
	return batch.ns;
}

static double observe(const struct workload *workload, const struct observer *observer,
		      struct process *other)
{
	const bool is_bystander = observer->watch == WATCH_OTHER_PROCESS;
	const bool is_half = observer->watch == WATCH_FIRST_THREAD;
	const char *target = test_format("%s %d", is_half ? "-t" : "-p",
					 is_bystander ? other->pid : workload->pid);
	struct process *running;
	struct batch batch;

	if (observer->watch == WATCH_COMMAND)
		return observe_command(workload, observer);
	if (observer->watch == WATCH_ALWAYS_ON)
		return observe_always_on(workload);
	if (observer->watch == WATCH_HOST_WITH_BLAME)
		return observe_with_blame(workload, observer);
	running = process_start("%s -x, %s" ARMED_COMMAND, observer->command,
				observer->watch == WATCH_HOST ? "-a" : target);
	process_await(running, &running->out, "armed");
	batch = run_batch(workload);
	if (is_bystander)
		actor_step(other);
	finish_and_check(running, observer,
			 is_bystander ? 1 : batch.least_switches / (1 + is_half));
	return batch.ns;
}

/*
 * An idle process stands in for the observer. Its recent pid keeps a node of the kernel's tree of
 * pids alive, which each new task would otherwise allocate and free.
 */
static double run_unobserved(struct workload *workload)
{
	struct process *stand_in = actor_start("say=armed wait");
	const double ns = run_batch(workload).ns;

	process_release(stand_in);
	samples_add(&workload->unobserved, ns);
	return ns;
}

/* Each observed run lies between two unobserved ones. Returns the last of those. */
static double run_pairs(struct workload *workload, struct observer *observers, size_t count,
			struct process *other, double before)
{
	for (size_t i = 0; i < count; i++) {
		double observed, after;

		if (has_per_task_events(&observers[i]) || !is_chosen(&observers[i]))
			continue;
		observed = observe(workload, &observers[i], other);
		after = run_unobserved(workload);
		samples_add(&observers[i].added, observed - (before + after) / 2);
		before = after;
	}
	return before;
}

/* Runs with per-task events come last and share one unobserved run, for their aftermath. */
static void run_round(struct workload *workload, struct observer *observers, size_t count,
		      struct process *other)
{
	double before = run_unobserved(workload);

	for (int pair = 0; pair < PAIRS_PER_ROUND; pair++)
		before = run_pairs(workload, observers, count, other, before);
	for (size_t i = 0; i < count; i++)
		if (has_per_task_events(&observers[i]) && is_chosen(&observers[i]))
			samples_add(&observers[i].added,
				    observe(workload, &observers[i], other) - before);
	usleep(PERF_AFTERMATH_US);
}

void measure_paired(struct workload *workload, struct observer *observers, size_t count, int rounds)
{
	struct process *other = actor_start("repeat [ say=awake wait nap=100 nap=100 ]");

	for (int round = 0; round < rounds; round++) {
		if (round && workload->renew && !machine_is_guest())
			workload->renew(workload);
		/* Warms the caches, and the CPU, after the pause. */
		run_batch(workload);
		run_round(workload, observers, count, other);
	}
	process_release(other);

	print_heading(test_format("%s per %s", machine_is_guest() ? "instructions" : "ns",
				  workload->operation));
	print_samples("unobserved", &workload->unobserved);
	for (size_t i = 0; i < count; i++)
		if (is_chosen(&observers[i]))
			print_samples(test_format("added by %s", observers[i].label),
				      &observers[i].added);
}
