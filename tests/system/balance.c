// SPDX-License-Identifier: MIT
/* Intervals. Parsing a report checks that each one balances; these make that hard. */
#include <sys/resource.h>

#include "support/bpfstat.h"
#include "support/machine.h"

#define EVENTS "task-clock,context-switches,cpu-migrations,page-faults," ORACLE
#define INTERVAL_MS 100
#define CALLS_PER_THREAD 6

static double seconds_at(const struct report *report, size_t interval)
{
	const json_t *total = report_row(report, .type = "total", .interval = interval);

	return json_number_value(json_object_get(total, "time"));
}

static void thread_that_never_sleeps_is_counted_in_every_interval(void)
{
	const struct process *target = actor_start("say=ready repeat [ calls=1000 ]");
	const struct report *report;
	size_t checked = 0;

	require_root();
	/* So that it hardly ever leaves its CPU, however busy the host is. */
	if (machine_online_cpus() > 1)
		assert_ok(setpriority(PRIO_PROCESS, (id_t)target->pid, -20));
	report = bpfstat_report("-e task-clock," ORACLE " -I %d --interval-count 10 -p %d",
				INTERVAL_MS, target->pid);
	assert_int_equal(report->intervals, 10);

	for (size_t i = 1; i <= report->intervals; i++) {
		const double start = i > 1 ? seconds_at(report, i - 1) : 0;
		const json_t *row;

		/* After a late tick, the next one can follow before the target has had a turn. */
		if (seconds_at(report, i) - start < INTERVAL_MS / 2000.0)
			continue;
		row = report_row(report, .tid = target->pid, .interval = i);
		assert_count_between(row, "task-clock", 1, UINT64_MAX);
		assert_count_between(row, ORACLE, 1, UINT64_MAX);
		checked++;
	}
	assert_between(checked, 5, 10);
}

struct churn {
	const struct report *report;
	const json_t *totals;
	uint64_t calls;
	pid_t main_thread; /* it makes none of them */
};

/* Threads and processes are born, exec, hop between CPUs and die, while intervals pass. */
static struct churn count_churn(const char *options, bool on_whole_host)
{
	const int rounds = machine_scale(80, 5);
	const int first = machine_cpu(0), second = machine_cpu(machine_online_cpus() > 1);
	struct process *actor = actor_start(
		"say=ready wait repeat=%d [ fork [ calls=1 exec once ] "
		"thread=8 [ repeat=3 [ cpu=%d calls=1 cpu=%d calls=1 ] ] join ] say=done wait",
		rounds, first, second);
	struct counting *counting =
		counting_start("-e " EVENTS " -I 10 --summary %s %s", options,
			       on_whole_host ? "-a" : test_format("-p %d", actor->pid));
	struct report *report;

	actor_step(actor);
	report = counting_stop(counting);
	assert_true(report->intervals > 1);
	return (struct churn){ report, report_rows(report, .type = "total"),
			       (uint64_t)rounds * (2 + 8 * CALLS_PER_THREAD), actor->pid };
}

static void check_intervals_add_up_to_summary(const struct report *report)
{
	static const char *const events[] = { "task-clock", "context-switches", "page-faults",
					      ORACLE };
	static const char *const fields[] = { "count", "enabled_ns", "running_ns" };
	const json_t *intervals = report_rows(report, .type = "total");
	const json_t *summary = report_row(report, .type = "total", .summary = true);

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		for (size_t j = 0; j < ARRAY_SIZE(fields); j++)
			assert_int_equal(rows_sum(intervals, events[i], fields[j]),
					 rows_sum(summary, events[i], fields[j]));
}

static void intervals_balance_while_threads_come_and_go(void)
{
	const struct churn churn = count_churn("", false);
	const json_t *callers =
		report_rows(churn.report, .type = "thread", .except_tid = churn.main_thread);

	check_intervals_add_up_to_summary(churn.report);
	assert_exact_but_for_misses(churn.totals, ORACLE, churn.calls,
				    CALLS_PER_THREAD * rows_marked(callers, ORACLE));
	assert_row_count(churn.report, report_rows(churn.report, .type = "unattributed"), 0);
}

static void intervals_balance_when_the_table_is_full(void)
{
	const struct churn churn = count_churn("--max-threads 4", false);
	/* Most threads have no row to be marked, or one that says `table-full` instead. */
	const size_t marked = rows_marked(churn.totals, ORACLE);

	check_intervals_add_up_to_summary(churn.report);
	assert_count_between(churn.totals, ORACLE, churn.calls - CALLS_PER_THREAD * marked,
			     churn.calls);
	assert_true(rows_count(report_rows(churn.report, .type = "unattributed"), ORACLE) > 0);
}

static void intervals_of_the_whole_host_balance(void)
{
	static const char *const options[] = { "", "--max-threads 4", "--by process --limit 2" };

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		const struct churn churn = count_churn(options[i], true);

		check_intervals_add_up_to_summary(churn.report);
		assert_count_between(churn.totals, ORACLE, churn.calls, UINT64_MAX);
	}
}

static void serial_identifies_a_row_across_intervals(void)
{
	const struct report *report = bpfstat_report(
		"-e " ORACLE " -I 10 --summary -- actor repeat=10 [ calls=1 sleep=20 ]");
	const json_t *rows = report_rows(report, .type = "thread");
	const json_t *summary = report_row(report, .type = "thread", .summary = true);

	assert_true(json_array_size(rows) > 1);
	assert_exact(rows, ORACLE, 10);
	assert_exact(summary, ORACLE, 10);
	for (size_t i = 0; i < json_array_size(rows); i++)
		assert_int_equal(member_integer(json_array_get(rows, i), "serial"),
				 member_integer(summary, "serial"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(thread_that_never_sleeps_is_counted_in_every_interval),
		TEST(intervals_balance_while_threads_come_and_go),
		TEST(intervals_balance_when_the_table_is_full),
		TEST(intervals_of_the_whole_host_balance),
		TEST(serial_identifies_a_row_across_intervals),
	};

	return run_slow_tests_with_and_without_helper(tests);
}
