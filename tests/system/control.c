// SPDX-License-Identifier: MIT
/* Measuring a region: --control and -D. */
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/remote.h"

#define THREADS 16
#define CYCLES 10
#define STEPPER "say=ready repeat [ wait calls=1 say=done ]"

/* Each thread makes 1,000 calls while counting is off, then 37 while it is on. */
static void check_cycles(const char *wrapper)
{
	const struct remote *remote = remote_new();
	struct process *actor =
		actor_start("thread=%d [ name=worker-# repeat [ hold calls=1000 hold calls=37 ] ] "
			    "repeat [ gather=%d say=idle wait release ]",
			    THREADS, THREADS);
	struct counting *counting = counting_spawn(
		wrapper, "-e " ORACLE " -D -1 %s -p %d" ARMED_COMMAND, remote->option, actor->pid);
	struct report *report;
	const json_t *workers;

	remote_command(remote, "ping\n");
	for (int cycle = 0; cycle < CYCLES; cycle++) {
		actor_step(actor);
		remote_command(remote, "enable\n");
		actor_step(actor);
		remote_command(remote, "disable\n");
	}
	actor_step(actor);
	report = counting_stop(counting);

	workers = report_rows(report, .comm = "worker-*");
	assert_row_count(report, workers, THREADS);
	for (size_t i = 0; i < THREADS; i++)
		assert_exact(json_array_get(workers, i), ORACLE, CYCLES * 37);
	assert_exact(report_total(report), ORACLE, THREADS * CYCLES * 37);
}

static void sixteen_threads_show_only_the_work_done_while_on(void)
{
	check_cycles("");
}

static void pausing_works_without_the_read_value_helper(void)
{
	check_cycles("env BPFSTAT_NO_READ_VALUE=1");
}

/* The delay before each resume sweeps through the child's life, so some fall inside its exec. */
static void resuming_in_the_middle_of_an_exec_gives_the_program_one_row(void)
{
	const struct remote *remote = remote_new();
	const int rounds = machine_scale(200, 20), step_us = machine_scale(10, 3000);
	struct process *actor =
		actor_start("say=ready repeat [ wait fork [ exec once ] join say=done ]");
	struct counting *counting =
		counting_start("-e " ORACLE " %s -p %d", remote->option, actor->pid);
	const struct report *report;
	const json_t *programs;

	actor_step(actor);
	for (int round = 0; round < rounds; round++) {
		remote_command(remote, "disable\n");
		process_send(actor, "\n");
		usleep((useconds_t)(round * step_us));
		remote_command(remote, "enable\n");
		process_await(actor, &actor->out, "done");
	}
	report = counting_stop(counting);

	programs = report_rows(report, .comm = "once");
	assert_true(json_array_size(programs) > 0);
	for (size_t i = 0; i < json_array_size(programs); i++) {
		const pid_t pid = (pid_t)member_integer(json_array_get(programs, i), "pid");

		assert_row_count(report, report_rows(report, .comm = "once", .pid = pid), 1);
	}
}

static void assert_marked_paused_exec(const json_t *row)
{
	const json_t *reading = row_reading(row, "sched:sched_process_exec");

	assert_string_equal(member_string(reading, "status"), "approximate");
	assert_string_equal(member_string(reading, "reason"), "paused-exec");
	assert_true(json_is_null(json_object_get(reading, "margin")));
}

/* Until its exec ends, nothing says that the thread under the leader's tid is the target. */
static void resuming_after_an_exec_has_changed_the_tid_marks_the_loss(void)
{
	const struct remote *remote = remote_new();
	struct process *execer = process_start("snagged_exec");
	struct counting *counting =
		counting_start("-e sched:sched_process_exec -D -1 %s --no-inherit -t %d",
			       remote->option, actor_read_id(execer));
	const struct report *report;

	assert_string_equal(actor_step(execer), "snagged");
	remote_command(remote, "enable\n");
	assert_string_equal(actor_step(execer), "done");
	report = counting_stop(counting);

	assert_marked_paused_exec(report_total(report));
	assert_marked_paused_exec(report_row(report, .tid = execer->pid));
}

static void command_measures_its_own_regions(void)
{
	const struct remote *remote = remote_new();
	const char *script = test_format("exec 8>%s 9<%s; for i in 1 2 3; do actor calls=1000; "
					 "echo enable >&8; read a <&9; actor calls=11; "
					 "echo disable >&8; read a <&9; done; actor calls=1000",
					 test_format("/proc/%d/fd/%d", getpid(), remote->commands),
					 test_format("/proc/%d/fd/%d", getpid(), remote->acks));
	const struct report *report =
		bpfstat_report("-e " ORACLE " -D -1 %s sh -c '%s'", remote->option, script);

	assert_exact(report_total(report), ORACLE, 3 * 11);
}

static void descriptors_serve_as_well_as_fifos(void)
{
	struct process *actor = actor_start(STEPPER);
	struct counting *counting =
		counting_spawn("", "-e " ORACLE " --control fd:0,1 -p %d", actor->pid);
	struct process *bpfstat = counting->process;

	process_send(bpfstat, "ping\n");
	assert_string_equal(process_read_line(bpfstat, &bpfstat->out), "ack");
	actor_step(actor);
	process_send(bpfstat, "disable\n");
	process_read_line(bpfstat, &bpfstat->out);
	/* The end of the commands is not the end of the run. */
	process_close_input(bpfstat);
	actor_step(actor);
	process_finish(actor);

	assert_exact(report_total(counting_stop(counting)), ORACLE, 1);
	assert_int_equal(bpfstat->out.length, 10);
	assert_memory_equal(bpfstat->out.text, "ack\n\0ack\n\0", 10);
}

static void commands_are_taken_as_clients_send_them(void)
{
	const struct remote *remote = remote_new();
	struct process *actor = actor_start(STEPPER);
	struct counting *counting =
		counting_start("-e " ORACLE " -D -1 %s -p %d", remote->option, actor->pid);

	remote_command(remote, "enable");
	actor_step(actor);
	remote_command(remote, "enable\r\n");
	actor_step(actor);
	remote_send(remote, "disable\n\0bogus\ndisable\0", 23);
	remote_await_ack(remote);
	remote_await_ack(remote);
	actor_step(actor);

	assert_exact(report_total(counting_stop(counting)), ORACLE, 2);
	assert_contains(counting->process->err.text, "'bogus' is not enable, disable or ping");
}

static void unread_acknowledgements_do_not_stop_the_run(void)
{
	const struct remote *remote = remote_new();
	struct counting *counting;

	assert_ok(fcntl(remote->acks, F_SETPIPE_SZ, getpagesize()));
	counting = counting_start("-e " ORACLE " -a %s", remote->option);
	for (int i = 0; i <= getpagesize() / 5; i++)
		remote_send(remote, "ping\n", 5);
	process_await(counting->process, &counting->process->err, "nobody reads");
	report_total(counting_stop(counting));
}

static void run_that_is_never_enabled_counts_nothing(void)
{
	const struct report *report = bpfstat_report(
		"-e " ORACLE ",task-clock -D -1 %s actor calls=9", remote_new()->option);

	assert_exact(report_total(report), ORACLE, 0);
	assert_exact(report_total(report), "task-clock", 0);
}

static void delay_leaves_out_what_comes_before_it(void)
{
	const int delay_ms = machine_scale(500, 3000);
	const uint64_t spawned_ns = clock_ns(CLOCK_MONOTONIC);
	struct process *bpfstat;
	struct report *report;
	uint64_t lifetime_ns;

	require_root();
	bpfstat = process_start("bpfstat --format jsonl -e " ORACLE
				" -D %d -I 20 actor calls=1000 say=early wait calls=7",
				delay_ms);
	process_await(bpfstat, &bpfstat->out, "early");
	if (bpfstat->err.length)
		test_repeat("the COMMAND was slower than the delay");
	/* The first interval ends after the delay has. */
	process_await(bpfstat, &bpfstat->err, "\"total\"");
	process_send(bpfstat, "\n");
	assert_status(bpfstat, 0);
	lifetime_ns = clock_ns(CLOCK_MONOTONIC) - spawned_ns;

	report = report_parse(bpfstat->err.text);
	assert_exact(report_rows(report, .type = "total"), ORACLE, 7);
	assert_between(member_integer(report->run, "elapsed_ns"), 20 * NS_PER_MS,
		       lifetime_ns - (uint64_t)delay_ms * NS_PER_MS);
}

static void enable_ends_a_delay_early(void)
{
	const struct remote *remote = remote_new();
	struct process *actor = actor_start(STEPPER);
	struct counting *counting =
		counting_start("-e " ORACLE " -D 1h %s -p %d", remote->option, actor->pid);

	actor_step(actor);
	remote_command(remote, "enable\n");
	actor_step(actor);
	assert_exact(report_total(counting_stop(counting)), ORACLE, 1);
}

static void run_shorter_than_its_delay_says_so(void)
{
	struct counting *counting = counting_spawn("", "-e " ORACLE " -D 1h actor calls=9");

	assert_exact(report_total(counting_stop(counting)), ORACLE, 0);
	assert_contains(counting->process->err.text, "before its delay");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(sixteen_threads_show_only_the_work_done_while_on),
		TEST(pausing_works_without_the_read_value_helper),
		TEST(resuming_in_the_middle_of_an_exec_gives_the_program_one_row),
		TEST(resuming_after_an_exec_has_changed_the_tid_marks_the_loss),
		TEST(command_measures_its_own_regions),
		TEST(descriptors_serve_as_well_as_fifos),
		TEST(commands_are_taken_as_clients_send_them),
		TEST(unread_acknowledgements_do_not_stop_the_run),
		TEST(run_that_is_never_enabled_counts_nothing),
		TEST(delay_leaves_out_what_comes_before_it),
		TEST(enable_ends_a_delay_early),
		TEST(run_shorter_than_its_delay_says_so),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
