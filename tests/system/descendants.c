// SPDX-License-Identifier: MIT
/* A COMMAND as the target: where counting starts, and who inherits it. */
#include "support/bpfstat.h"

static void counting_starts_at_the_exec(void)
{
	const struct report *report =
		bpfstat_report("-e syscalls:sys_enter_execve,syscalls:sys_exit_execve -- once");
	const json_t *row = report_row(report, .type = "thread");

	assert_named(row, "once");
	assert_exact(row, "syscalls:sys_enter_execve", 0);
	assert_exact(row, "syscalls:sys_exit_execve", 1);
}

static void child_that_does_all_the_work_has_its_own_row(void)
{
	const struct report *report =
		bpfstat_report("-e " ORACLE " -- actor name=parent fork [ name=child calls=500 ]");
	const json_t *parent = report_row(report, .comm = "parent");
	const json_t *child = report_row(report, .comm = "child");

	assert_exact(parent, ORACLE, 0);
	assert_exact(child, ORACLE, 500);
	assert_int_equal(member_integer(child, "ppid"), member_integer(parent, "pid"));
	assert_int_equal(member_integer(child, "pid"), member_integer(child, "tid"));
	assert_exited(child);
}

static void orphan_stays_a_target(void)
{
	const struct report *report = bpfstat_report(
		"-e " ORACLE
		" -- actor fork [ fork [ name=orphan hold calls=7 hold ] exit=0 ] join "
		"gather=1 release gather=1 release");

	assert_exact(report_row(report, .comm = "orphan"), ORACLE, 7);
}

static void no_inherit_counts_the_first_thread_alone(void)
{
	const struct report *report = bpfstat_report(
		"-i -e " ORACLE " -- actor calls=1 thread [ calls=10 ] fork [ calls=100 ] join "
		"exec actor calls=1000");

	assert_exact(report_total(report), ORACLE, 1001);
}

static void exec_leaves_earlier_counts_under_the_old_name(void)
{
	const struct report *report =
		bpfstat_report("-e " ORACLE " -- actor name=shell fork [ calls=20 exec once ]");
	const json_t *after = report_row(report, .comm = "once");
	const pid_t child = (pid_t)member_integer(after, "pid");
	const json_t *before = report_row(report, .pid = child, .tid = child, .comm = "shell");

	assert_exact(before, ORACLE, 20);
	assert_exact(after, ORACLE, 1);
	assert_int_not_equal(member_integer(before, "serial"), member_integer(after, "serial"));
	assert_row_count(report, report_rows(report, .type = "thread"), 3);
}

static void renamed_thread_has_one_row_under_its_last_name(void)
{
	const struct report *report = bpfstat_report(
		"-e " ORACLE " -- actor name=first calls=1 sleep=5 name=second calls=2 name=last");
	const json_t *row = report_row(report, .type = "thread");

	assert_named(row, "last");
	assert_exact(row, ORACLE, 3);
}

static void killed_threads_keep_their_counts(void)
{
	const struct report *report = bpfstat_report(
		"-e " ORACLE " -- actor thread=8 [ name=victim calls=9 hold ] gather=8 exit=0");
	const json_t *victims = report_rows(report, .comm = "victim");

	assert_row_count(report, victims, 8);
	assert_each_exact(report, victims, ORACLE, 9);
}

static void events_keep_their_own_columns(void)
{
	const struct report *report = bpfstat_report(
		"-e page-faults,syscalls:sys_enter_prctl,task-clock," ORACLE
		" -- actor thread [ name=a name=b name=worker calls=17 faults=2000 ]");
	const json_t *worker = report_row(report, .comm = "worker");

	assert_exact(worker, ORACLE, 17);
	assert_exact(worker, "syscalls:sys_enter_prctl", 3);
	/* The rest are for its stack and the code that it is first to run. */
	assert_count_between(worker, "page-faults", 2000, 2020);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(counting_starts_at_the_exec),
		TEST(child_that_does_all_the_work_has_its_own_row),
		TEST(orphan_stays_a_target),
		TEST(no_inherit_counts_the_first_thread_alone),
		TEST(exec_leaves_earlier_counts_under_the_old_name),
		TEST(renamed_thread_has_one_row_under_its_last_name),
		TEST(killed_threads_keep_their_counts),
		TEST(events_keep_their_own_columns),
	};

	return run_tests_with_and_without_helper(tests);
}
