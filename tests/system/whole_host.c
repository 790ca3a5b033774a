// SPDX-License-Identifier: MIT
/* -a and -C: every CPU's time is in some row. */
#include <unistd.h>

#include "base/clock.h"
#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/procfs.h"

static void short_processes_have_rows_and_all_time_is_accounted_for(void)
{
	const int processes = machine_scale(2000, 50);
	struct process *parent = actor_start(
		"say=ready wait repeat=%d [ fork [ calls=2 ] join ] sleep=500 say=done wait",
		processes);
	const uint64_t spawned_ns = clock_ns(CLOCK_MONOTONIC);
	struct counting *counting = counting_start("-a -e task-clock," ORACLE);
	const uint64_t armed_ns = clock_ns(CLOCK_MONOTONIC);
	const struct report *report;
	const json_t *children;
	uint64_t worked_ns, elapsed_ns;
	double capacity_ns;

	actor_step(parent);
	worked_ns = clock_ns(CLOCK_MONOTONIC) - armed_ns;
	report = counting_stop(counting);
	children = report_rows(report, .ppid = parent->pid);
	assert_row_count(report, children, (size_t)processes);
	assert_each_exact(report, children, ORACLE, 2);

	elapsed_ns = member_integer(report->run, "elapsed_ns");
	assert_between(elapsed_ns, worked_ns, clock_ns(CLOCK_MONOTONIC) - spawned_ns);
	assert_int_equal(member_integer(report->run, "cpus"), machine_online_cpus());
	/* The rows add up to the total, or the report would not have parsed. */
	capacity_ns = (double)elapsed_ns * machine_online_cpus();
	assert_between(rows_count(report_total(report), "task-clock"), 0.98 * capacity_ns,
		       1.02 * capacity_ns);
}

static void idle_tasks_share_one_row_and_are_no_threads(void)
{
	const struct report *report = bpfstat_report("-a -e task-clock -- actor sleep=100");
	const json_t *threads = report_rows(report, .type = "thread");

	assert_int_equal(json_array_size(report_rows(report, .type = "idle")), 1);
	assert_int_equal(json_array_size(report_rows(report, .comm = "swapper/*")), 0);
	assert_true(json_array_size(threads) > 0);
	for (size_t i = 0; i < json_array_size(threads); i++) {
		const json_t *tid = json_object_get(json_array_get(threads, i), "tid");

		assert_true(json_is_null(tid) || json_integer_value(tid) > 0);
	}
}

/* /proc/stat is read on both sides of the start and of the end, which brackets the truth. */
static void check_idle_time(int cpu)
{
	const uint64_t slack_ns = 5 * PROCFS_TICK_NS;
	const struct cpu_account spawned = procfs_cpu(cpu);
	struct counting *counting = counting_start("-C %d -e task-clock", cpu);
	const struct cpu_account armed = procfs_cpu(cpu);
	struct cpu_account worked, ended;
	const struct report *report;
	uint64_t least_ns;

	process_output("actor cpu=%d spin=200 sleep=400", cpu);
	worked = procfs_cpu(cpu);
	report = counting_stop(counting);
	ended = procfs_cpu(cpu);

	least_ns = worked.idle_ns - armed.idle_ns;
	assert_count_between(report_row(report, .type = "idle"), "task-clock",
			     least_ns > slack_ns ? least_ns - slack_ns : 0,
			     ended.idle_ns - spawned.idle_ns + slack_ns + ended.interrupted_ns -
				     spawned.interrupted_ns);
}

static void idle_time_agrees_with_proc_on_each_cpu(void)
{
	check_idle_time(machine_cpu(0));
	for (int i = 1; i < machine_online_cpus() && i < machine_scale(4, 2); i++)
		check_idle_time(machine_cpu(i));
}

static void cpu_list_counts_only_what_ran_there(void)
{
	const int first = machine_cpu(0), second = machine_cpu(1);
	struct process *actor = actor_start(
		"say=ready wait repeat=10 [ cpu=%d calls=1 cpu=%d calls=100 ] say=done wait", first,
		second);
	struct counting *on_first = counting_start("-e " ORACLE " -C %d", first);
	struct counting *on_second = counting_start("-e " ORACLE " -a -C %d", second);
	struct counting *on_both = counting_start("-e " ORACLE " -C %d,%d", first, second);
	const struct report *report;

	actor_step(actor);
	report = counting_stop(on_first);
	assert_int_equal(member_integer(report->run, "cpus"), 1);
	assert_exact(report_row(report, .pid = actor->pid), ORACLE, 10);
	assert_exact(report_row(counting_stop(on_second), .pid = actor->pid), ORACLE, 1000);
	assert_exact(report_row(counting_stop(on_both), .pid = actor->pid), ORACLE, 1010);
}

static void birth_exec_and_death_on_an_uncounted_cpu_are_followed(void)
{
	const int counted = machine_cpu(0), uncounted = machine_cpu(1);
	struct process *parent = actor_start(
		"cpu=%d say=ready wait fork [ name=before cpu=%d calls=3 cpu=%d calls=500 "
		"exec actor name=after cpu=%d calls=40 cpu=%d ] join sleep=50 say=done wait",
		uncounted, counted, uncounted, counted, uncounted);
	struct counting *counting = counting_start("-e " ORACLE " -C %d", counted);
	const struct report *report;
	const json_t *after;

	actor_step(parent);
	report = counting_stop(counting);
	after = report_row(report, .ppid = parent->pid, .comm = "after");
	assert_exact(report_row(report, .ppid = parent->pid, .comm = "before"), ORACLE, 3);
	assert_exact(after, ORACLE, 40);
	assert_exited(after);
}

static void comm_follows_a_name_across_restarts(void)
{
	const char *name = test_format("svc%d", getpid());
	struct counting *counting = counting_start("-a -e " ORACLE " --comm %s-*", name);
	const struct report *report;
	const json_t *threads;

	for (int i = 0; i < 3; i++)
		process_output("actor name=%s-%d calls=5", name, i);
	process_output("actor name=bystander calls=1000");
	report = counting_stop(counting);

	threads = report_rows(report, .type = "thread");
	assert_row_count(report, threads, 3);
	assert_each_exact(report, threads, ORACLE, 5);
	assert_count_between(report_row(report, .type = "other"), ORACLE, 1000, UINT64_MAX);
}

static void comm_of_a_process_selects_all_its_threads(void)
{
	const struct report *report = bpfstat_report(
		"-e " ORACLE " --comm server -- actor fork [ name=server thread [ name=worker "
		"calls=5 ] ] fork [ name=client calls=70 ]");

	assert_exact(report_row(report, .comm = "worker"), ORACLE, 5);
	assert_exact(report_row(report, .type = "other"), ORACLE, 70);
	assert_row_count(report, report_rows(report, .type = "thread"), 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(short_processes_have_rows_and_all_time_is_accounted_for),
		TEST(idle_tasks_share_one_row_and_are_no_threads),
		TEST(idle_time_agrees_with_proc_on_each_cpu),
		TEST(cpu_list_counts_only_what_ran_there),
		TEST(birth_exec_and_death_on_an_uncounted_cpu_are_followed),
		TEST(comm_follows_a_name_across_restarts),
		TEST(comm_of_a_process_selects_all_its_threads),
	};

	return run_slow_tests_with_and_without_helper(tests);
}
