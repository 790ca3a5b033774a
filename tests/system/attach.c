// SPDX-License-Identifier: MIT
/* -p and -t: whose work is counted, and in which row. */
#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/procfs.h"

/* Each member of this family makes its own number of calls, so a total tells who was counted. */
enum {
	MAIN = 1,
	OLD_THREAD = 10,
	OLD_CHILD = 100,
	NEW_THREAD = 1000,
	NEW_CHILD = 10000
};

struct family {
	struct process *actor;
	pid_t old_thread;
};

static struct family family_start(void)
{
	struct process *actor = actor_start(
		"say=starting name=main calls=5 "
		"fork [ fork [ name=old-child calls=5 hold calls=%d hold ] ] "
		"thread [ name=old-thread calls=5 tid hold calls=%d "
		"  thread [ name=new-thread calls=%d ] fork [ name=new-child calls=%d ] join hold ] "
		"gather=2 say=ready wait release calls=%d gather=2 say=done wait release",
		OLD_CHILD, OLD_THREAD, NEW_THREAD, NEW_CHILD, MAIN);
	const struct family family = { actor, actor_read_id(actor) };

	process_await(actor, &actor->out, "ready");
	return family;
}

static struct report *count_family(struct family family, const char *target)
{
	struct counting *counting = counting_start("-e " ORACLE " %s", target);

	actor_step(family.actor);
	return counting_stop(counting);
}

static void old_new_exited_and_forked_threads_have_exact_rows(void)
{
	struct process *stranger = actor_start("say=ready wait calls=99 say=done wait");
	struct process *target = actor_start(
		"thread [ name=older calls=5 hold calls=11 hold ] gather=1 say=ready wait release "
		"thread [ name=younger calls=22 hold ] "
		"thread [ thread [ name=exited calls=33 tid ] fork [ name=child calls=44 ] join hold ] "
		"gather=3 say=done wait");
	struct counting *counting = counting_start("-e " ORACLE " -p %d", target->pid);
	const struct report *report;

	process_send(target, "\n");
	/* A join returns while the thread still has some of its exit to run. */
	procfs_await_gone(actor_read_id(target));
	process_await(target, &target->out, "done");
	actor_step(stranger);
	report = counting_stop(counting);

	assert_exact(report_row(report, .pid = target->pid, .comm = "older"), ORACLE, 11);
	assert_exact(report_row(report, .pid = target->pid, .comm = "younger"), ORACLE, 22);
	assert_exact(report_row(report, .pid = target->pid, .comm = "exited"), ORACLE, 33);
	assert_exact(report_row(report, .ppid = target->pid, .comm = "child"), ORACLE, 44);
	assert_exact(report_row(report, .tid = target->pid), ORACLE, 0);
	assert_exact(report_total(report), ORACLE, 11 + 22 + 33 + 44);
	assert_row_count(report, report_rows(report, .type = "thread"), 6);
	assert_row_count(report, report_rows(report, .type = "idle"), 0);
	assert_false(member_boolean(report_row(report, .comm = "younger"), "exited"));
	assert_exited(report_row(report, .comm = "exited"));
}

static void process_target_leaves_out_existing_children(void)
{
	const struct family family = family_start();
	const struct report *report = count_family(family, test_format("-p %d", family.actor->pid));

	assert_exact(report_total(report), ORACLE, MAIN + OLD_THREAD + NEW_THREAD + NEW_CHILD);
}

static void tree_adds_existing_descendants(void)
{
	const struct family family = family_start();
	const struct report *report =
		count_family(family, test_format("--tree -p %d", family.actor->pid));

	assert_exact(report_row(report, .comm = "old-child"), ORACLE, OLD_CHILD);
	assert_exact(report_total(report), ORACLE,
		     MAIN + OLD_THREAD + OLD_CHILD + NEW_THREAD + NEW_CHILD);
}

static void table_mentions_descendants_that_it_leaves_out(void)
{
	const struct family family = family_start();
	const struct process *childless = actor_start("say=ready wait");

	require_root();
	assert_contains(process_output("bpfstat -o - -p %d -- actor", family.actor->pid), "--tree");
	assert_lacks(process_output("bpfstat -o - -p %d -- actor", childless->pid), "--tree");
}

static void thread_target_counts_that_thread_and_what_it_starts(void)
{
	const struct family family = family_start();
	const struct report *report = count_family(family, test_format("-t %d", family.old_thread));

	assert_exact(report_row(report, .tid = family.old_thread), ORACLE, OLD_THREAD);
	assert_exact(report_total(report), ORACLE, OLD_THREAD + NEW_THREAD + NEW_CHILD);
}

static void leader_as_thread_target_leaves_out_its_siblings(void)
{
	const struct family family = family_start();
	const struct report *report = count_family(family, test_format("-t %d", family.actor->pid));

	assert_exact(report_total(report), ORACLE, MAIN);
}

static void thread_id_stands_for_its_process(void)
{
	const struct family family = family_start();
	const struct report *report = count_family(family, test_format("-p %d", family.old_thread));

	assert_exact(report_total(report), ORACLE, MAIN + OLD_THREAD + NEW_THREAD + NEW_CHILD);
}

static void no_inherit_counts_only_threads_that_were_there(void)
{
	struct family family = family_start();
	const struct report *report =
		count_family(family, test_format("-i -p %d", family.actor->pid));

	assert_exact(report_total(report), ORACLE, MAIN + OLD_THREAD);

	family = family_start();
	report = count_family(family, test_format("-i -t %d", family.old_thread));
	assert_exact(report_total(report), ORACLE, OLD_THREAD);
}

static void each_listed_process_is_counted_once(void)
{
	struct process *first = actor_start("say=ready wait calls=3 say=done wait");
	struct process *second = actor_start("say=ready wait calls=40 say=done wait");
	struct counting *counting =
		counting_start("-e " ORACLE " -p %d,%d,%d", first->pid, second->pid, first->pid);
	const struct report *report;

	actor_step(first);
	actor_step(second);
	report = counting_stop(counting);
	assert_exact(report_row(report, .pid = first->pid), ORACLE, 3);
	assert_exact(report_row(report, .pid = second->pid), ORACLE, 40);
	assert_exact(report_total(report), ORACLE, 43);
}

static void process_whose_leader_has_exited_is_counted(void)
{
	struct process *target =
		actor_start("thread [ say=ready wait name=survivor calls=6 say=done wait ] leave");
	struct counting *counting = counting_start("-e " ORACLE " -p %d", target->pid);

	actor_step(target);
	assert_exact(report_row(counting_stop(counting), .comm = "survivor"), ORACLE, 6);
}

static void counting_ends_with_the_last_target(void)
{
	struct process *first = actor_start("say=ready wait calls=3");
	struct process *last = actor_start("say=ready wait calls=40");
	struct process *bpfstat;

	require_root();
	bpfstat = process_start("bpfstat --format jsonl -I 20 -e " ORACLE " -p %d,%d", first->pid,
				last->pid);
	process_await(bpfstat, &bpfstat->out, "\"total\"");
	process_send(first, "\n");
	process_wait(first);
	for (int i = 0; i < 3; i++)
		process_await(bpfstat, &bpfstat->out, "\"total\"");
	process_send(last, "\n");
	assert_status(bpfstat, 0);
	assert_exact(report_rows(report_parse(bpfstat->out.text), .type = "total"), ORACLE, 43);
}

static void counting_ends_with_a_thread_whose_siblings_live_on(void)
{
	static const char *const scripts[] = {
		"thread [ hold ] say=starting tid wait calls=3 leave",
		"say=starting thread [ tid wait calls=3 ] hold",
	};

	require_root();
	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++) {
		struct process *target = actor_start("%s", scripts[i]);
		struct process *bpfstat = process_start(
			"bpfstat --format jsonl -I 20 -e " ORACLE " -t %d", actor_read_id(target));

		process_await(bpfstat, &bpfstat->out, "\"total\"");
		process_send(target, "\n");
		assert_status(bpfstat, 0);
		assert_exact(report_rows(report_parse(bpfstat->out.text), .type = "total"), ORACLE,
			     3);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(old_new_exited_and_forked_threads_have_exact_rows),
		TEST(process_target_leaves_out_existing_children),
		TEST(tree_adds_existing_descendants),
		TEST(table_mentions_descendants_that_it_leaves_out),
		TEST(thread_target_counts_that_thread_and_what_it_starts),
		TEST(leader_as_thread_target_leaves_out_its_siblings),
		TEST(thread_id_stands_for_its_process),
		TEST(no_inherit_counts_only_threads_that_were_there),
		TEST(each_listed_process_is_counted_once),
		TEST(process_whose_leader_has_exited_is_counted),
		TEST(counting_ends_with_the_last_target),
		TEST(counting_ends_with_a_thread_whose_siblings_live_on),
	};

	return run_slow_tests_with_and_without_helper(tests);
}
