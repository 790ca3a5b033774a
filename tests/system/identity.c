// SPDX-License-Identifier: MIT
/* Ids are reused and swapped; threads and their counts are not. */
#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/remote.h"

/* Each exec closes two accounts, so a burst fits into the table however slow bpfstat is. */
#define EXECS_PER_BURST 10

static const char *twenty_lives_of(pid_t pid)
{
	return test_format(
		"actor repeat=20 [ fork [ exec reuse_pid %d actor name=reborn calls=7 ] join ]",
		pid);
}

static void processes_that_reuse_a_pid_have_a_row_each(void)
{
	static const char *const views[] = { "thread", "process" };

	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		const pid_t pid = process_run("actor")->pid;
		const struct report *report = bpfstat_report("-e " ORACLE " --by %s -- %s",
							     views[i], twenty_lives_of(pid));
		const json_t *rows = report_rows(report, .pid = pid, .comm = "reborn");

		assert_row_count(report, rows, 20);
		assert_each_exact(report, rows, ORACLE, 7);
	}
}

static void check_newcomer_is_no_target(const char *option)
{
	struct process *target = actor_start("say=ready wait calls=3");
	struct counting *counting = counting_start("-e " ORACLE " %s %d", option, target->pid);
	const struct report *report;

	process_send(target, "\n");
	process_wait(target);
	process_release(target);
	process_output("reuse_pid %d actor calls=100 thread [ calls=1000 ]", target->pid);
	report = counting_stop(counting);
	assert_exact(report_row(report, .type = "thread"), ORACLE, 3);
	assert_exact(report_total(report), ORACLE, 3);
}

static void newcomer_with_the_id_of_a_target_is_no_target(void)
{
	check_newcomer_is_no_target("-p");
	check_newcomer_is_no_target("-t");
}

static void newcomer_with_the_id_of_a_descendant_is_no_target(void)
{
	struct process *target =
		actor_start("say=ready wait fork [ calls=3 tid ] join say=reaped wait");
	struct counting *counting = counting_start("-e " ORACLE " -p %d", target->pid);
	pid_t child;

	process_send(target, "\n");
	child = actor_read_id(target);
	process_await(target, &target->out, "reaped");
	process_output("reuse_pid %d actor calls=100", child);
	assert_exact(report_total(counting_stop(counting)), ORACLE, 3);
}

static void thread_stays_a_target_when_its_exec_makes_it_the_leader(void)
{
	struct process *actor = actor_start("say=starting thread [ name=before tid wait calls=3 "
					    "exec actor name=after calls=40 say=done wait ]");
	const pid_t thread = actor_read_id(actor);
	struct counting *counting = counting_start("-e " ORACLE " -t %d", thread);
	const struct report *report;

	actor_step(actor);
	report = counting_stop(counting);
	assert_exact(report_row(report, .tid = thread, .comm = "before"), ORACLE, 3);
	assert_exact(report_row(report, .tid = actor->pid, .comm = "after"), ORACLE, 40);
	assert_row_count(report, report_rows(report, .type = "thread"), 2);
}

/* With the leader's tid, but still in its exec, it frees many pages: snapshots fall there. */
static void thread_is_counted_all_through_the_exec_that_makes_it_the_leader(void)
{
	struct process *actor = actor_start("keep=%d say=starting thread [ tid wait "
					    "exec actor say=done wait ]",
					    machine_scale(50000, 5000));
	struct counting *counting =
		counting_start("-e sched:sched_process_exec -I 1 --summary --no-inherit -t %d",
			       actor_read_id(actor));

	actor_step(actor);
	assert_exact(report_row(counting_stop(counting), .type = "total", .summary = true),
		     "sched:sched_process_exec", 1);
}

static void thread_without_a_slot_is_counted_all_through_that_exec_too(void)
{
	struct process *occupant = actor_start("say=ready wait say=done wait");
	struct process *execer = process_start("snagged_exec");
	struct counting *counting =
		counting_start("-e sched:sched_process_exec --max-threads 1 --no-inherit -t %d,%d",
			       occupant->pid, actor_read_id(execer));

	actor_step(occupant);
	assert_string_equal(actor_step(execer), "snagged");
	assert_string_equal(actor_step(execer), "done");
	assert_exact(report_row(counting_stop(counting), .type = "unattributed"),
		     "sched:sched_process_exec", 1);
}

static void thread_that_takes_over_the_tid_of_a_target_is_no_target(void)
{
	struct process *actor = actor_start("thread [ hold exec actor calls=40 say=done wait ] "
					    "gather=1 say=ready wait calls=3 release");
	struct counting *counting = counting_start("-e " ORACLE " -t %d", actor->pid);

	actor_step(actor);
	assert_exact(report_total(counting_stop(counting)), ORACLE, 3);
}

/* Each program starts a thread, which execs the next. */
static const char *chain_of_execs(int count)
{
	const char *script = "";

	for (int i = 0; i < count; i++)
		script = test_format("thread [ name=hopper calls=3 exec actor %s %s ]",
				     i % EXECS_PER_BURST ? "" : "say=done wait", script);
	return script;
}

static void execs_from_other_threads_leak_no_slot(void)
{
	const int execs = machine_scale(500, 70);
	const struct remote *remote = remote_new();
	struct process *actor = actor_start("say=ready wait %s", chain_of_execs(execs));
	struct counting *counting = counting_start("-e " ORACLE " --max-threads 64 %s -p %d",
						   remote->option, actor->pid);
	const struct report *report;
	const json_t *hoppers, *leaders;

	for (int done = 0; done < execs; done += EXECS_PER_BURST) {
		actor_step(actor);
		remote_let_catch_up(remote);
	}
	report = counting_stop(counting);

	hoppers = report_rows(report, .comm = "hopper");
	leaders = report_rows(report, .comm = "actor", .tid = actor->pid);
	assert_row_count(report, report_rows(report, .type = "unattributed"), 0);
	assert_row_count(report, hoppers, (size_t)execs);
	assert_each_exact(report, hoppers, ORACLE, 3);
	assert_row_count(report, leaders, (size_t)execs + 1);
	assert_each_exact(report, leaders, ORACLE, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(processes_that_reuse_a_pid_have_a_row_each),
		TEST(newcomer_with_the_id_of_a_target_is_no_target),
		TEST(newcomer_with_the_id_of_a_descendant_is_no_target),
		TEST(thread_stays_a_target_when_its_exec_makes_it_the_leader),
		TEST(thread_is_counted_all_through_the_exec_that_makes_it_the_leader),
		TEST(thread_without_a_slot_is_counted_all_through_that_exec_too),
		TEST(thread_that_takes_over_the_tid_of_a_target_is_no_target),
		TEST(execs_from_other_threads_leak_no_slot),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
