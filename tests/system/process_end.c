// SPDX-License-Identifier: MIT
/* When a row of --by process says that the process has exited. */
#include "support/bpfstat.h"
#include "support/procfs.h"

static struct counting *count_by_process(const struct process *actor, const char *options)
{
	return counting_start("-e " ORACLE " --by process %s -p %d", options, actor->pid);
}

static const json_t *process_row(const struct report *report, const struct process *actor)
{
	return report_row(report, .type = "process", .pid = actor->pid);
}

static void check_end(struct process *actor, const char *options)
{
	struct counting *counting = count_by_process(actor, options);
	const struct report *report;

	process_send(actor, "\n");
	assert_status(actor, 0);
	report = counting_stop(counting);
	/* The thread that ends the process may be one that --comm hides. */
	if (!member_boolean(process_row(report, actor), "exited") &&
	    rows_missed_switch(report_rows(report, .type = "other")))
		test_repeat("not exited, and its hidden threads are marked missed-switch");
	assert_exited(process_row(report, actor));
}

static void process_ends_with_its_leader(void)
{
	check_end(actor_start("say=ready wait"), "");
	check_end(actor_start("thread [ hold ] gather=1 say=ready wait exit=0"), "");
}

static void process_ends_long_after_its_leader(void)
{
	struct process *actor = actor_start("thread [ say=ready wait leave ] leave");

	procfs_await_zombie(actor->pid);
	check_end(actor, "");
}

static void process_ends_with_a_thread_that_comm_hides(void)
{
	check_end(actor_start("say=ready wait thread [ name=shown ]"), "--comm shown");
}

static void process_outlives_its_leader(void)
{
	struct process *actor = actor_start("thread [ hold ] gather=1 say=ready wait leave");
	struct counting *counting = count_by_process(actor, "");

	process_send(actor, "\n");
	procfs_await_zombie(actor->pid);
	assert_false(member_boolean(process_row(counting_stop(counting), actor), "exited"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(process_ends_with_its_leader),
		TEST(process_ends_long_after_its_leader),
		TEST(process_ends_with_a_thread_that_comm_hides),
		TEST(process_outlives_its_leader),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
