// SPDX-License-Identifier: MIT
/* Each aggregation in perf's text, -x and -j, beside the installed perf. */
#include "support/perf_comparison.h"
#include "support/procfs.h"
#include "support/scratch.h"

#define EVENTS "-e task-clock," ORACLE ",page-faults,cycles,duration_time"
#define HOST_EVENTS "-e task-clock," HOST_ORACLE ",page-faults,cycles,duration_time"
#define WORK "thread=2 [ calls=100 faults=50 spin=5 ] calls=34 join"

static void totals_of_a_command(void)
{
	perf_compare_runs(EVENTS " -- actor " WORK, 1);
}

static void totals_without_a_clock_have_no_rates(void)
{
	perf_compare_runs("-e " ORACLE ",cs -- actor " WORK, 1);
}

static void repeated_runs_have_a_variance(void)
{
	perf_compare_runs(EVENTS " -r 3 -- actor " WORK, 1);
	perf_compare_runs(EVENTS " -r 1 -- actor " WORK, 1);
}

static void last_interval_and_summary(void)
{
	perf_compare_runs(EVENTS " -I 60000 --summary -- actor " WORK, 2);
}

static void intervals_of_a_sleeping_process_are_not_counted(void)
{
	const struct process *actor = actor_start("say=ready wait");

	procfs_sleeping_thread(actor->pid);
	perf_compare_runs(
		test_format("-e task-clock," ORACLE " -I 100 --interval-count 3 -p %d", actor->pid),
		0);
}

static void per_thread_sorts_each_event_and_lists_sleepers(void)
{
	struct process *actor = actor_start(
		"name=main say=started thread [ name=asleep tid sleep=600000 ] "
		"thread [ name=slow repeat [ hold calls=20 spin=120 ] ] "
		"thread [ name=chatty repeat [ hold calls=300 spin=30 ] ] "
		"gather=2 wait say=ready repeat [ wait calls=1 release gather=2 say=done ]");

	procfs_sleeping_thread(actor_read_id(actor));
	actor_step(actor);
	perf_compare_watching(
		actor, test_format("-e task-clock," ORACLE " --per-thread -p %d", actor->pid), 3);
}

static void compare_splits_of_the_host(const char *options, int least_counts)
{
	perf_compare_host(test_format(HOST_EVENTS " -a %s", options), least_counts);
}

static void per_cpu(void)
{
	compare_splits_of_the_host("-A", 2);
}

static void per_cpu_in_intervals(void)
{
	compare_splits_of_the_host("-A -I 60000 --summary", 4);
}

static void per_core(void)
{
	compare_splits_of_the_host("--per-core", 1);
}

static void per_socket(void)
{
	compare_splits_of_the_host("--per-socket", 1);
}

static void per_die(void)
{
	compare_splits_of_the_host("--per-die", 1);
	compare_splits_of_the_host("--per-die -I 60000 --summary", 2);
}

static void per_node(void)
{
	compare_splits_of_the_host("--per-node", 1);
	compare_splits_of_the_host("--per-node -I 60000 --summary", 2);
}

static void merging_changes_nothing_with_one_core_type(void)
{
	compare_splits_of_the_host("--no-merge", 1);
	compare_splits_of_the_host("--hybrid-merge", 1);
}

static void each_split_has_its_heading_in_intervals(void)
{
	compare_splits_of_the_host("--per-core -I 60000 --summary", 2);
	compare_splits_of_the_host("--per-socket -I 60000", 1);
}

static void threads_have_their_heading_in_intervals(void)
{
	struct process *actor = actor_start("say=ready repeat [ wait calls=9 say=done ]");

	perf_compare_watching(
		actor, test_format("-e " ORACLE " --per-thread -I 60000 -t %d", actor->pid), 1);
}

static void some_cpus_are_named_as_typed(void)
{
	perf_compare_host(
		test_format("-e " HOST_ORACLE " -C %d,%d", machine_cpu(0), machine_cpu(1)), 1);
}

static void one_cgroup_with_those_below_it(void)
{
	const struct cgroup parent = scratch_cgroup();
	const struct cgroup child = scratch_cgroup_below(parent, "child");
	struct process *actor =
		actor_start("cgroup=%s say=ready repeat [ wait " WORK " say=done ]", child.folder);

	perf_compare_watching(actor, test_format(EVENTS " -a -G %s", parent.path + 1), 1);
}

static void each_of_several_cgroups(void)
{
	const struct cgroup first = scratch_cgroup(), second = scratch_cgroup(),
			    empty = scratch_cgroup();
	struct process *actor = actor_start(
		"fork [ cgroup=%s repeat [ hold calls=500 ] ] "
		"cgroup=%s gather=1 say=ready repeat [ wait calls=7 release gather=1 say=done ]",
		first.folder, second.folder);

	perf_compare_watching(actor,
			      test_format("-e task-clock," ORACLE " -a --for-each-cgroup %s,%s,%s",
					  second.path + 1, empty.path + 1, first.path + 1),
			      2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(totals_of_a_command),
		TEST(totals_without_a_clock_have_no_rates),
		TEST(repeated_runs_have_a_variance),
		TEST(last_interval_and_summary),
		TEST(intervals_of_a_sleeping_process_are_not_counted),
		TEST(per_thread_sorts_each_event_and_lists_sleepers),
		TEST(per_cpu),
		TEST(per_cpu_in_intervals),
		TEST(per_core),
		TEST(per_socket),
		TEST(per_die),
		TEST(per_node),
		TEST(merging_changes_nothing_with_one_core_type),
		TEST(each_split_has_its_heading_in_intervals),
		TEST(threads_have_their_heading_in_intervals),
		TEST(some_cpus_are_named_as_typed),
		TEST(one_cgroup_with_those_below_it),
		TEST(each_of_several_cgroups),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
