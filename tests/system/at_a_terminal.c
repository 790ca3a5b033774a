// SPDX-License-Identifier: MIT
/* bpfstat as the foreground job of a terminal: its notice, and Ctrl-C. */
#include <signal.h>

#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/pty.h"
#include "support/scratch.h"

#define JSONL "bpfstat --format jsonl -e " ORACLE
#define CTRL_C "\003"

static void waiting_run_says_what_it_counts_and_how_to_stop(void)
{
	require_root();
	struct pty *pty = pty_new();
	struct process *actor = actor_start("name=server say=ready wait calls=5 say=done wait");
	struct process *bpfstat = pty_start(pty, false, JSONL " -p %d", actor->pid);

	assert_contains(pty_read_until(pty, "\n"),
			test_format("counting process %d (server); Ctrl-C stops", actor->pid));
	actor_step(actor);
	pty_type(pty, CTRL_C);
	assert_status(bpfstat, 0);
	assert_exact(report_total(report_parse(bpfstat->out.text)), ORACLE, 5);
}

static void there_is_no_notice_without_a_terminal(void)
{
	require_root();
	assert_lacks(process_run(JSONL " -a --duration 1ms")->err.text, "Ctrl-C");
}

static void assert_ctrl_c_ends(const char *wrapper)
{
	require_root();
	struct pty *pty = pty_new();
	const char *path = scratch_path("report");
	struct process *bpfstat = pty_start(
		pty, false, JSONL " -o %s %s actor calls=5 say=ready wait", path, wrapper);

	process_await(bpfstat, &bpfstat->out, "ready");
	pty_type(pty, CTRL_C);
	assert_status(bpfstat, 128 + SIGINT);
	assert_exact(report_total(report_parse(scratch_read(path))), ORACLE, 5);
}

static void ctrl_c_ends_the_command_and_the_report_follows(void)
{
	assert_ctrl_c_ends("");
}

static void ctrl_c_reaches_a_command_that_has_left_the_job(void)
{
	assert_ctrl_c_ends("setsid");
}

static void command_that_survives_ctrl_c_is_still_counted(void)
{
	require_root();
	struct pty *pty = pty_new();
	const char *path = scratch_path("report");
	struct process *bpfstat =
		pty_start(pty, false,
			  JSONL " -o %s sh -c 'trap \"echo caught\" INT; "
				"actor say=ready wait; actor say=again wait calls=9'",
			  path);

	process_await(bpfstat, &bpfstat->out, "ready");
	pty_type(pty, CTRL_C);
	process_await(bpfstat, &bpfstat->out, "again");
	process_send(bpfstat, "\n");
	assert_status(bpfstat, 0);
	assert_string_equal(bpfstat->out.text, "ready\ncaught\nagain\n");
	assert_exact(report_total(report_parse(scratch_read(path))), ORACLE, 9);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(waiting_run_says_what_it_counts_and_how_to_stop),
		TEST(there_is_no_notice_without_a_terminal),
		TEST(ctrl_c_ends_the_command_and_the_report_follows),
		TEST(ctrl_c_reaches_a_command_that_has_left_the_job),
		TEST(command_that_survives_ctrl_c_is_still_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
