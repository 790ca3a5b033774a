// SPDX-License-Identifier: MIT
/* bpfstat and its target have no hold on each other. */
#include "support/bpfstat.h"
#include "support/procfs.h"

#define SLEEPERS 128

/* The main thread and one worker try to switch counting off; another worker does not. */
#define SABOTAGE \
	"name=main calls=1 thread [ name=saboteur calls=10 perf-off hold calls=10 ] " \
	"thread [ name=sibling calls=100 hold calls=100 ] gather=2 perf-off calls=1 release " \
	"fork [ name=child calls=1000 ] join"

static void check_sabotage_failed(const struct report *report)
{
	assert_exact(report_row(report, .comm = "main"), ORACLE, 2);
	assert_exact(report_row(report, .comm = "saboteur"), ORACLE, 20);
	assert_exact(report_row(report, .comm = "sibling"), ORACLE, 200);
	assert_exact(report_row(report, .comm = "child"), ORACLE, 1000);
}

static void prctl_of_a_command_changes_no_count(void)
{
	check_sabotage_failed(bpfstat_report("-e " ORACLE " -- actor " SABOTAGE));
}

static void prctl_of_an_attached_process_changes_no_count(void)
{
	struct process *target = actor_start("say=ready wait " SABOTAGE " say=done wait");
	struct counting *counting = counting_start("-e " ORACLE " -p %d", target->pid);

	actor_step(target);
	check_sabotage_failed(counting_stop(counting));
}

static void watching_sleeping_threads_wakes_none(void)
{
	struct process *target = actor_start(
		"say=starting thread=%d [ tid hold ] gather=%d say=ready wait", SLEEPERS, SLEEPERS);
	struct thread_account before[SLEEPERS + 1];
	pid_t tids[SLEEPERS + 1] = { target->pid };
	const struct report *report;

	for (size_t i = 1; i < ARRAY_SIZE(tids); i++)
		tids[i] = actor_read_id(target);
	process_await(target, &target->out, "ready");
	for (size_t i = 0; i < ARRAY_SIZE(tids); i++)
		before[i] = procfs_sleeping_thread(tids[i]);

	report = bpfstat_report("-I 10 --interval-count 20 -p %d", target->pid);

	for (size_t i = 0; i < ARRAY_SIZE(tids); i++) {
		const struct thread_account after = procfs_sleeping_thread(tids[i]);

		assert_memory_equal(&after, &before[i], sizeof(after));
	}
	assert_int_equal(report->intervals, 20);
	assert_row_count(report, report_rows(report, .type = "thread"), 0);
	assert_exact(report_rows(report, .type = "total"), "task-clock", 0);
	assert_exact(report_rows(report, .type = "total"), "page-faults", 0);
}

static void own_cost_is_reported_and_agrees_with_rusage(void)
{
	const struct process *target = actor_start("say=ready repeat [ nap=500 ]");
	struct counting *counting = counting_spawn("", "--duration 200ms -p %d", target->pid);
	const struct report *report = counting_stop(counting);
	const json_t *overhead = json_object_get(report->run, "overhead");
	const struct rusage *usage = &counting->process->usage;
	const double cpu_ns = 1e9 * (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
			      1e3 * (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec);

	/* It cannot know what its report and its exit will cost. */
	assert_between(member_integer(overhead, "cpu_ns"), cpu_ns / 10, cpu_ns);
	assert_between(member_integer(overhead, "max_rss_bytes"), 512.0 * (double)usage->ru_maxrss,
		       1100.0 * (double)usage->ru_maxrss);
	assert_true(member_integer(overhead, "switches") >=
		    rows_count(report_total(report), "context-switches"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(prctl_of_a_command_changes_no_count),
		TEST(prctl_of_an_attached_process_changes_no_count),
		TEST(watching_sleeping_threads_wakes_none),
		TEST(own_cost_is_reported_and_agrees_with_rusage),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
