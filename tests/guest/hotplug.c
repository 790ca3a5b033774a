// SPDX-License-Identifier: MIT
/* CPU 1 goes and comes while bpfstat counts. The guest boots without it (maxcpus=1). */
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/guest.h"
#include "support/reading.h"
#include "support/scratch.h"

#define CALLS 100
/*
 * A thread that spends all its life on CPU 1, when it is told to. It wakes its parent before the
 * end of its exit. If the parent could preempt it there, it would still be runnable when the CPU
 * goes, and end on CPU 0.
 */
#define WORKER(name) " wait cpu=1 thread [ fifo name=" name " calls=100 ] join cpu=0 say=done"
#define WORKERS "cpu=0 say=ready" WORKER("early") WORKER("late") " wait"

/* The guest with a PMU shows that hardware counters come back too. */
static bool has_pmu(void)
{
	return !access("/sys/bus/event_source/devices/armv8_pmuv3", F_OK);
}

static struct counting *count_process(const struct process *actor)
{
	return counting_start("-e task-clock," ORACLE "%s -p %d", has_pmu() ? ",instructions" : "",
			      actor->pid);
}

/* Stopped, bpfstat cannot reopen anything, so that what runs meanwhile is surely in a gap. */
static void stop(struct counting *counting)
{
	siginfo_t stopped;

	process_signal(counting->process, SIGSTOP);
	assert_ok(waitid(P_PID, (id_t)counting->process->pid, &stopped, WSTOPPED));
}

static bool is_waiting_for_work(void *bpfstat)
{
	const pid_t pid = ((struct process *)bpfstat)->pid;

	return strstr(scratch_read(test_format("/proc/%d/wchan", pid)), "poll");
}

static void let_catch_up(struct counting *counting)
{
	process_signal(counting->process, SIGCONT);
	process_await_condition(is_waiting_for_work, counting->process, "bpfstat to catch up");
}

static void assert_counted(const json_t *row)
{
	assert_exact(row, ORACLE, CALLS);
	if (has_pmu())
		assert_count_between(row, "instructions", CALLS, UINT32_MAX);
}

static void assert_in_gap(const json_t *row)
{
	assert_reading(row, ORACLE, "not-counted", "cpu-offline");
	assert_true(row_value_is_null(row, ORACLE));
	assert_true(rows_sum(row, ORACLE, "slices_with_gap") > 0);
	if (has_pmu())
		assert_reading(row, "instructions", "not-counted", "cpu-offline");
	/* The clock needs no counter. */
	assert_reading(row, "task-clock", "exact", NULL);
}

/* One worker runs while bpfstat is still stopped, the other once it has caught up. */
static void assert_gap_then_counts(struct process *actor, struct counting *counting)
{
	const struct report *report;

	actor_step(actor);
	let_catch_up(counting);
	actor_step(actor);
	report = counting_stop(counting);
	assert_in_gap(report_row(report, .comm = "early"));
	assert_counted(report_row(report, .comm = "late"));
	assert_reading(report_total(report), ORACLE, "scaled", "cpu-offline");
}

/* It comes first, while the kernel has never run anything on that CPU. */
static void cpu_that_first_comes_online_during_the_run_is_counted(void)
{
	struct process *actor = actor_start(WORKERS);
	struct counting *counting = count_process(actor);

	stop(counting);
	guest_set_cpu_online(1, true);
	assert_gap_then_counts(actor, counting);
}

static void cpu_that_returns_within_an_interval_leaves_a_gap_and_is_counted_again(void)
{
	struct process *actor = actor_start(WORKERS);
	struct counting *counting;

	guest_set_cpu_online(1, true);
	counting = count_process(actor);
	stop(counting);
	guest_set_cpu_online(1, false);
	guest_set_cpu_online(1, true);
	assert_gap_then_counts(actor, counting);
}

static void await_intervals(struct process *bpfstat, int count)
{
	while (count--)
		process_await(bpfstat, &bpfstat->out, "\"type\":\"total\"");
}

static void intervals_after_a_cpu_has_returned_are_exact(void)
{
	struct process *actor = actor_start(WORKERS), *bpfstat;
	const struct report *report;

	guest_set_cpu_online(1, true);
	bpfstat = process_start("bpfstat --format jsonl -I 100 -e " ORACLE " -p %d", actor->pid);
	await_intervals(bpfstat, 1);
	for (int round = 0; round < 3; round++) {
		guest_set_cpu_online(1, false);
		guest_set_cpu_online(1, true);
	}
	actor_step(actor);
	/* Past those written so far, which may have begun before the CPU was back. */
	bpfstat->out.consumed = bpfstat->out.length;
	await_intervals(bpfstat, 3);
	actor_step(actor);
	process_finish(actor);
	assert_status(bpfstat, 0);
	report = report_parse(bpfstat->out.text);
	assert_exact(report_rows(report, .comm = "late"), ORACLE, CALLS);
}

static void counts_of_a_cpu_that_stays_offline_are_kept(void)
{
	struct process *actor = actor_start(WORKERS);
	struct counting *counting;

	guest_set_cpu_online(1, true);
	counting = count_process(actor);
	actor_step(actor);
	guest_set_cpu_online(1, false);
	assert_counted(report_row(counting_stop(counting), .comm = "early"));
}

/* Parsing the report checks that the total has what the row has. */
static void cpu_that_comes_and_goes_between_two_snapshots_is_in_the_total(void)
{
	struct process *actor = actor_start(WORKERS);
	struct counting *counting;

	guest_set_cpu_online(1, false);
	counting = count_process(actor);
	stop(counting);
	guest_set_cpu_online(1, true);
	actor_step(actor);
	guest_set_cpu_online(1, false);
	let_catch_up(counting);
	assert_in_gap(report_row(counting_stop(counting), .comm = "early"));
}

static void time_that_a_cpu_spends_offline_is_nobodys(void)
{
	const uint64_t offline_ns = 1000000000;
	const struct report *report;
	struct counting *counting;

	guest_set_cpu_online(1, true);
	counting = counting_start("-C 1 -e task-clock,page-faults");
	guest_set_cpu_online(1, false);
	process_output("actor sleep=%d", (int)(offline_ns / 1000000));
	guest_set_cpu_online(1, true);
	report = counting_stop(counting);
	assert_between(rows_count(report_total(report), "task-clock"), 1,
		       member_integer(report->run, "elapsed_ns") - offline_ns);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(cpu_that_first_comes_online_during_the_run_is_counted),
		TEST(cpu_that_returns_within_an_interval_leaves_a_gap_and_is_counted_again),
		TEST(intervals_after_a_cpu_has_returned_are_exact),
		TEST(counts_of_a_cpu_that_stays_offline_are_kept),
		TEST(cpu_that_comes_and_goes_between_two_snapshots_is_in_the_total),
		TEST(time_that_a_cpu_spends_offline_is_nobodys),
	};

	guest_require();
	return run_tests_with_and_without_helper(tests);
}
