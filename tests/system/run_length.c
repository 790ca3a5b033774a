// SPDX-License-Identifier: MIT
/* What ends a run, and how often it is repeated. */
#include <signal.h>
#include <string.h>

#include "base/clock.h"
#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/scratch.h"

#define JSONL "bpfstat --format jsonl -e " ORACLE

static uint64_t elapsed_ms(const struct report *report)
{
	return member_integer(report->run, "elapsed_ns") / NS_PER_MS;
}

static void signal_ends_a_run_with_a_report_and_status_0(void)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };

	require_root();
	for (size_t i = 0; i < (machine_is_guest() ? 1 : ARRAY_SIZE(signals)); i++) {
		struct process *actor = actor_start("say=ready wait calls=6 say=done wait");
		struct process *bpfstat = process_start(JSONL " -I 50 -p %d", actor->pid);

		process_await(bpfstat, &bpfstat->out, "\"total\"");
		actor_step(actor);
		process_signal(bpfstat, signals[i]);
		assert_status(bpfstat, 0);
		assert_exact(report_rows(report_parse(bpfstat->out.text), .type = "total"), ORACLE,
			     6);
	}
}

static void duration_ends_a_run_and_leaves_the_target_alone(void)
{
	struct process *actor = actor_start("say=ready wait say=alive");

	assert_true(elapsed_ms(bpfstat_report("--duration 0.15 -p %d", actor->pid)) >= 150);
	assert_string_equal(actor_step(actor), "alive");
}

static void time_limit_ends_the_command_and_gives_status_0(void)
{
	static const char *const limits[] = { "--duration 100ms", "--timeout 100",
					      "-I 50 --interval-count 2" };

	for (size_t i = 0; i < (machine_is_guest() ? 1 : ARRAY_SIZE(limits)); i++) {
		const struct report *report = bpfstat_report("%s actor hold", limits[i]);

		assert_true(elapsed_ms(report) >= 100);
		assert_int_equal(member_integer(report->run, "exit_status"), 128 + SIGTERM);
	}
}

static void command_that_ends_before_the_limit_keeps_its_status(void)
{
	require_root();
	assert_status(process_run(JSONL " --duration 1h actor exit=9"), 9);
}

static void interval_count_is_the_number_of_reports(void)
{
	const struct report *report = bpfstat_report("-a -I 20 --interval-count 4 --summary");

	assert_int_equal(report->intervals, 4);
	assert_true(elapsed_ms(report) >= 80);
	assert_int_equal(
		rows_count(report_rows(report, .type = "total"), "task-clock"),
		rows_count(report_row(report, .type = "total", .summary = true), "task-clock"));
}

static void run_of_more_than_a_second_is_one_report(void)
{
	const struct report *report =
		bpfstat_report("-e " ORACLE " actor calls=2 sleep=1200 calls=3");

	assert_int_equal(report->intervals, 1);
	assert_exact(report_row(report, .type = "thread"), ORACLE, 5);
}

static void command_outlasts_the_target_that_it_times(void)
{
	struct process *actor = actor_start("say=ready wait calls=8");
	struct counting *counting = counting_spawn(
		"", "-e " ORACLE " -p %d actor say=armed wait sleep=300 say=timed", actor->pid);
	struct process *bpfstat = counting->process;

	process_await(bpfstat, &bpfstat->out, "armed");
	process_send(actor, "\n");
	assert_status(actor, 0);
	assert_string_equal(actor_step(bpfstat), "timed");
	assert_exact(report_total(counting_stop(counting)), ORACLE, 8);
}

static void assert_counted(const struct process *bpfstat, const char *line, struct witness *witness)
{
	if (!strstr(bpfstat->err.text, line))
		repeat_if_marked(witness, .comm = "actor");
	assert_contains(bpfstat->err.text, line);
}

static void repeat_runs_the_command_so_often(void)
{
	struct witness *witness = witness_of_commands();
	struct process *bpfstat;

	require_root();
	bpfstat = process_run("bpfstat -x, -r 3 -e " ORACLE " actor calls=21 say=ran");
	assert_status(bpfstat, 0);
	assert_string_equal(bpfstat->out.text, "ran\nran\nran\n");
	assert_counted(bpfstat, "21,," ORACLE ",0.00%,", witness);
}

static void repeat_keeps_a_running_target_from_run_to_run(void)
{
	require_root();
	struct process *actor = actor_start("say=ready repeat [ wait calls=30 say=done ]");
	struct witness *witness = witness_start("-p %d", actor->pid);
	struct process *bpfstat =
		process_start("bpfstat -x, -r 3 -e " ORACLE " -p %d" ARMED_COMMAND, actor->pid);

	for (int run = 0; run < 3; run++) {
		process_await(bpfstat, &bpfstat->out, "armed");
		actor_step(actor);
		process_send(bpfstat, "\n");
	}
	assert_status(bpfstat, 0);
	assert_counted(bpfstat, "30,," ORACLE ",0.00%,", witness);
}

static void later_success_does_not_hide_a_failed_run(void)
{
	require_root();
	assert_status(process_run(JSONL " -r 3 sh -c 'test -e $0 || { : >$0; exit 7; }' %s",
				  scratch_path("has-run")),
		      7);
}

static void interrupted_run_stays_out_of_the_mean(void)
{
	struct witness *witness = witness_of_commands();
	struct process *bpfstat;

	require_root();
	bpfstat = process_start("bpfstat -x, -r 100 -e " ORACLE
				" actor calls=10 say=halfway wait calls=10");
	process_await(bpfstat, &bpfstat->out, "halfway");
	actor_step(bpfstat);
	actor_step(bpfstat);
	process_signal(bpfstat, SIGINT);
	assert_status(bpfstat, 128 + SIGINT);
	assert_counted(bpfstat, "20,," ORACLE ",0.00%,", witness);
}

static void repeat_0_reports_each_run_until_stopped(void)
{
	struct witness *witness = witness_of_commands();
	struct process *bpfstat;

	require_root();
	bpfstat = process_start("bpfstat -x, -r 0 -e " ORACLE " actor calls=12 say=ran wait");
	for (int run = 0; run < 3; run++) {
		process_await(bpfstat, &bpfstat->out, "ran");
		process_send(bpfstat, "\n");
		process_await(bpfstat, &bpfstat->err, ORACLE);
	}
	process_await(bpfstat, &bpfstat->out, "ran");
	process_signal(bpfstat, SIGTERM);
	assert_status(bpfstat, 128 + SIGTERM);
	assert_counted(bpfstat, "12,," ORACLE, witness);
	assert_lacks(bpfstat->err.text, "24,," ORACLE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(signal_ends_a_run_with_a_report_and_status_0),
		TEST(duration_ends_a_run_and_leaves_the_target_alone),
		TEST(time_limit_ends_the_command_and_gives_status_0),
		TEST(command_that_ends_before_the_limit_keeps_its_status),
		TEST(interval_count_is_the_number_of_reports),
		TEST(run_of_more_than_a_second_is_one_report),
		TEST(command_outlasts_the_target_that_it_times),
		TEST(repeat_runs_the_command_so_often),
		TEST(repeat_keeps_a_running_target_from_run_to_run),
		TEST(later_success_does_not_hide_a_failed_run),
		TEST(interrupted_run_stays_out_of_the_mean),
		TEST(repeat_0_reports_each_run_until_stopped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
