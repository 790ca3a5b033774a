// SPDX-License-Identifier: MIT
/* -G and --by cgroup, on whichever hierarchy the machine has. */
#include <signal.h>

#include "support/bpfstat.h"
#include "support/scratch.h"

/* A move takes effect to within one slice, so the slice ends on both sides of it. */
#define MOVE_TO "sleep=20 cgroup=%s sleep=20 "

static void work_in(struct cgroup cgroup, int calls)
{
	process_output("actor " MOVE_TO "calls=%d", cgroup.folder, calls);
}

static void cgroup_may_be_spelled_in_any_usual_way(void)
{
	const struct cgroup cgroup = scratch_cgroup_below(scratch_cgroup(), "app");
	const char *const spellings[] = {
		cgroup.path,
		cgroup.path + 1,
		test_format("%s/", cgroup.path),
		test_format("%s/", cgroup.path + 1),
		cgroup.folder,
		test_format("%s/", cgroup.folder),
		test_format("%s -a", cgroup.path),
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		struct counting *counting =
			counting_start("-e " ORACLE " --by cgroup -G %s", spellings[i]);
		const struct report *report;

		work_in(cgroup, 7);
		process_output("actor calls=100");
		report = counting_stop(counting);
		assert_exact(report_row(report, .cgroup = cgroup.path), ORACLE, 7);
		assert_exact(report_total(report), ORACLE, 7);
	}
}

static void target_includes_descendants_but_rows_exclude_them(void)
{
	const struct cgroup parent = scratch_cgroup();
	const struct cgroup target = scratch_cgroup_below(parent, "app");
	const struct cgroup namesake = scratch_cgroup_below(parent, "app2");
	const struct cgroup older = scratch_cgroup_below(target, "older");
	struct counting *counting = counting_start("-e " ORACLE " --by cgroup -G %s", target.path);
	const struct cgroup younger = scratch_cgroup_below(older, "younger");
	const struct report *report;

	work_in(target, 1);
	work_in(older, 10);
	work_in(younger, 100);
	work_in(parent, 1000);
	work_in(namesake, 10000);
	report = counting_stop(counting);
	assert_exact(report_row(report, .cgroup = target.path), ORACLE, 1);
	assert_exact(report_row(report, .cgroup = older.path), ORACLE, 10);
	assert_exact(report_row(report, .cgroup = younger.path), ORACLE, 100);
	assert_exact(report_total(report), ORACLE, 111);
}

static void thread_is_a_target_only_while_it_is_inside(void)
{
	const struct cgroup parent = scratch_cgroup();
	const struct cgroup in = scratch_cgroup_below(parent, "in");
	const struct cgroup out = scratch_cgroup_below(parent, "out");
	struct process *actor =
		actor_start("cgroup=%s say=ready wait calls=1 " MOVE_TO
			    "calls=10 fork [ calls=100 ] join " MOVE_TO "calls=1000 say=done wait",
			    in.folder, out.folder, in.folder);
	struct counting *counting = counting_start("-e " ORACLE " -G %s", in.path);
	const struct report *report;

	actor_step(actor);
	report = counting_stop(counting);
	assert_exact(report_row(report, .tid = actor->pid), ORACLE, 1001);
	assert_exact(report_total(report), ORACLE, 1001);
}

static void moved_thread_leaves_its_counts_where_it_earned_them(void)
{
	const struct cgroup parent = scratch_cgroup();
	const struct cgroup first = scratch_cgroup_below(parent, "first");
	const struct cgroup second = scratch_cgroup_below(parent, "second");
	const struct report *report =
		bpfstat_report("-e " ORACLE " --by cgroup -- actor " MOVE_TO "calls=1 " MOVE_TO
			       "calls=10 " MOVE_TO "calls=100",
			       first.folder, second.folder, first.folder);

	assert_exact(report_row(report, .cgroup = first.path), ORACLE, 101);
	assert_exact(report_row(report, .cgroup = second.path), ORACLE, 10);
}

static void deleted_cgroups_keep_their_names(void)
{
	const struct cgroup parent = scratch_cgroup();
	const struct cgroup older = scratch_cgroup_below(parent, "older");
	struct counting *counting = counting_start("-e " ORACLE " --by cgroup -a");
	const struct report *report;
	struct cgroup fleeting;

	/* Stopped, bpfstat has no chance to look while they exist. */
	process_signal(counting->process, SIGSTOP);
	fleeting = scratch_cgroup_below(older, "fleeting");
	work_in(older, 3);
	work_in(fleeting, 40);
	scratch_cgroup_remove(older);
	process_signal(counting->process, SIGCONT);

	report = counting_stop(counting);
	assert_exact(report_row(report, .cgroup = older.path), ORACLE, 3);
	assert_exact(report_row(report, .cgroup = fleeting.path), ORACLE, 40);
}

/* More than bpfstat remembers at once, so that it forgets some and meets them again. */
static void each_of_many_cgroups_has_its_name_on_both_visits(void)
{
	const int count = machine_scale(1000, 20);
	const struct cgroup parent = scratch_cgroup();
	struct counting *counting;
	const struct report *report;

	for (int i = 0; i < count; i++)
		scratch_cgroup_below(parent, test_format("job-%d", i));
	counting = counting_start("-e " ORACLE " --by cgroup -I 20 -G %s", parent.path);
	for (int visit = 0; visit < 2; visit++)
		process_output("actor repeat=%d [ cgroup=%s/job-# nap=100 calls=3 ]", count,
			       parent.folder);
	report = counting_stop(counting);
	for (int i = 0; i < count; i++)
		assert_true(json_array_size(report_rows(
				    report, .cgroup = test_format("%s/job-%d", parent.path, i))) >
			    0);
	assert_int_equal(member_integer(json_object_get(report->run, "losses"), "unnamed_cgroups"),
			 0);
}

/* All watch one run of the workload. Each report balances, or it would not have parsed. */
static void every_view_adds_up_to_the_same_total(void)
{
	static const struct {
		const char *key;
		size_t rows;
	} views[] = {
		{ "thread", 8 }, { "process", 3 }, { "comm", 3 }, { "cgroup", 2 }, { "cpu", 0 }
	};
	const struct cgroup parent = scratch_cgroup();
	const struct cgroup child = scratch_cgroup_below(parent, "child");
	struct process *actor =
		actor_start("cgroup=%s name=main say=ready wait thread=5 [ name=worker calls=10 ] "
			    "fork [ calls=200 " MOVE_TO "calls=3000 exec once ] join say=done wait",
			    parent.folder, child.folder);
	struct counting *countings[ARRAY_SIZE(views)];

	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		countings[i] =
			counting_start("-e " ORACLE " --by %s -p %d", views[i].key, actor->pid);
	actor_step(actor);

	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		const struct report *report = counting_stop(countings[i]);
		const json_t *rows = report_rows(report, .type = views[i].key);

		assert_exact(rows, ORACLE, 5 * 10 + 200 + 3000 + 1);
		assert_exact(report_total(report), ORACLE, rows_count(rows, ORACLE));
		if (views[i].rows)
			assert_row_count(report, rows, views[i].rows);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(cgroup_may_be_spelled_in_any_usual_way),
		TEST(target_includes_descendants_but_rows_exclude_them),
		TEST(thread_is_a_target_only_while_it_is_inside),
		TEST(moved_thread_leaves_its_counts_where_it_earned_them),
		TEST(deleted_cgroups_keep_their_names),
		TEST(each_of_many_cgroups_has_its_name_on_both_visits),
		TEST(every_view_adds_up_to_the_same_total),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
