// SPDX-License-Identifier: MIT
/* Waiting for a CPU: how long, and because of whom or of what quota. */
#include "support/controllers.h"
#include "support/procfs.h"
#include "support/states.h"
#include "support/table.h"
#if HAVE_SERVE
#include "support/serve.h"
#endif

#define SPIN "say=ready repeat [ spin=100 ]"

/* Heavy, so that whatever else the machine runs takes little of the CPU. */
static struct process *start_hog(const char *name, const char *more)
{
	return actor_start("cpu=%d nice=-15 name=%s %s " SPIN, machine_cpu(0), name, more);
}

static void check_starvation(const char *events)
{
	const struct process *victim = start_hog("victim", "idle");
	const struct report *report;

	start_hog("hog", "");
	report = bpfstat_report("%s -I 200 --interval-count 5 -t %d", events, victim->pid);
	for (size_t i = 1; i <= report->intervals; i++) {
		const json_t *row = report_row(report, .tid = victim->pid, .interval = i);
		const double counted_ns = (double)report_counted_ns(report, i);

		assert_between(rows_count(row, "runqueue-wait") + rows_count(row, "task-clock"),
			       0.9 * counted_ns, 1.1 * counted_ns);
	}
	assert_true(rows_count(report_rows(report, .tid = victim->pid), "runqueue-wait") >
		    0.8 * (double)member_integer(report->run, "elapsed_ns"));
}

static void a_starved_thread_waits_in_every_interval(void)
{
	check_starvation("-e task-clock,runqueue-wait");
}

static void and_so_it_does_among_the_states(void)
{
	check_starvation("--states");
}

static void check_schedstat(const char *events)
{
	const struct controlled group = controlled_cpu();
	struct process *actor = actor_start(
		"cpu=%d cgroup=%s say=ready wait repeat=20 [ spin=15 sleep=2 ] say=done wait",
		machine_cpu(0), group.cgroup.folder);
	struct counting *counting = counting_start("%s -I 30 -p %d", events, actor->pid);
	uint64_t truth_ns = procfs_sleeping_thread(actor->pid).runqueue_wait_ns;
	const json_t *rows;

	start_hog("hog", test_format("cgroup=%s", group.cgroup.folder));
	actor_step(actor);
	truth_ns = procfs_sleeping_thread(actor->pid).runqueue_wait_ns - truth_ns;
	rows = report_rows(counting_stop(counting), .tid = actor->pid);
	print_message("runqueue-wait is %.4f of schedstat's\n",
		      (double)rows_count(rows, "runqueue-wait") / (double)truth_ns);
	assert_count_between(rows, "runqueue-wait", 0.99 * (double)truth_ns,
			     1.01 * (double)truth_ns);
	assert_exact(rows, "throttled-time", 0);
}

static void contention_agrees_with_schedstat_and_is_no_throttling(void)
{
	check_schedstat("-e runqueue-wait,throttled-time");
}

static void the_same_among_the_states(void)
{
	check_schedstat("--states");
}

static void throttling_agrees_with_cpu_stat(void)
{
	check_throttling(false);
}

static void also_by_the_quota_of_an_ancestor(void)
{
	check_throttling(true);
}

/* Its cgroup is throttled nearly all the time, but it sleeps through that. */
static void a_sleeper_is_not_throttled_while_it_sleeps(void)
{
	const struct controlled group = controlled_cpu();
	const struct process *sleeper =
		actor_start("cpu=%d cgroup=%s say=ready wait", machine_cpu(0), group.cgroup.folder);
	const struct process *hog = start_hog("hog", test_format("cgroup=%s", group.cgroup.folder));
	const struct report *report;

	procfs_sleeping_thread(sleeper->pid);
	controlled_set_quota(group, 5, 100);
	report = bpfstat_report("--states --duration 0.5 -p %d,%d", sleeper->pid, hog->pid);
	assert_exact(report_row(report, .tid = sleeper->pid), "throttled-time", 0);
	assert_true(rows_count(report_row(report, .tid = hog->pid), "throttled-time"));
}

static const json_t *blamed_row(const struct process *victim)
{
	return report_row(bpfstat_report("-a --blame --duration 1.5"), .tid = victim->pid);
}

static void the_hog_is_blamed_and_not_a_sleeper_or_a_busier_process_elsewhere(void)
{
	const struct process *victim;

	start_hog("hog", "");
	actor_start("cpu=%d name=sleeper say=ready repeat [ sleep=10 ]", machine_cpu(0));
	if (machine_online_cpus() > 1)
		actor_start("cpu=%d name=elsewhere " SPIN, machine_cpu(1));
	victim = start_hog("victim", "");
	assert_between(blame_share(blamed_row(victim), "hog"), 0.85, 1);
}

/* Five steps of niceness are a weight of 335 against 1,024. */
static void two_hogs_share_the_blame_by_their_weights(void)
{
	const json_t *row;

	start_hog("heavy", "");
	start_hog("light", "nice=5");
	row = blamed_row(start_hog("victim", ""));
	assert_between(blame_share(row, "heavy"), 0.65, 0.85);
	assert_between(blame_share(row, "light"), 0.15, 0.35);
}

static void a_wait_that_never_ends_is_blamed_too_by_the_names_of_the_view(void)
{
	const struct cgroup loud = scratch_cgroup(), quiet = scratch_cgroup();
	const struct report *report;

	start_hog("victim", test_format("cgroup=%s idle", quiet.folder));
	start_hog("hog", test_format("cgroup=%s", loud.folder));
	report = bpfstat_report("-C %d --blame --by cgroup -I 100 --interval-count 5 --summary",
				machine_cpu(0));
	assert_between(
		blame_share(report_row(report, .cgroup = quiet.path, .summary = true), loud.path),
		0.7, 1);
}

/* The two switch so often that the last thousand slices are only a few milliseconds. */
static void neighbours_that_switch_all_the_time_are_blamed_too(void)
{
	const struct process *victim = start_hog("victim", "idle");
	const struct report *report;

	for (int i = 0; i < 2; i++)
		actor_start("cpu=%d nice=-15 name=hog say=ready repeat [ yield ]", machine_cpu(0));
	report = bpfstat_report("-C %d --blame --duration 0.7", machine_cpu(0));
	assert_between(blame_share(report_row(report, .tid = victim->pid), "hog"), 0.7, 1);
}

static const char *table_of(const char *options)
{
	return table_words(process_output("bpfstat --states --duration 0.7 %s", options));
}

static void the_table_names_the_victim_and_its_neighbour(void)
{
	const struct process *victim = start_hog("victim", "nice=10"), *hog = start_hog("hog", "");
	const char *table = table_of("-a --comm victim");

	assert_contains(table, test_format("Waits most for a CPU: victim (%d), for ", victim->pid));
	assert_contains(
		table, test_format("a neighbour: hog (%d) had the CPU for an estimated", hog->pid));
	assert_contains(table_of(test_format("-p %d", victim->pid)), "-a --blame names them");
}

static void even_one_that_calls_itself_idle(void)
{
	start_hog("victim", "nice=10");
	start_hog("[idle]", "");
	assert_contains(table_of("-a --by comm --comm victim"), "a neighbour: [idle] had the CPU");
}

static void or_its_quota(void)
{
	const struct controlled group = controlled_cpu();
	const struct process *hog = start_hog("hog", test_format("cgroup=%s", group.cgroup.folder));

	controlled_set_quota(group, 10, 100);
	assert_contains(table_of(test_format("-p %d", hog->pid)),
			"The cause is its cgroup's CPU quota");
}

static void blame_is_refused_where_it_cannot_be_had(void)
{
	static const char *const cases[][2] = {
		{ "-p 1", "count with -a or -C" },
		{ "-a --by cpu", "use -C" },
		{ "-a --format csv", "--format jsonl" },
		{ "-a -x,", "--format jsonl" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct process *bpfstat = process_run("bpfstat --blame %s", cases[i][0]);

		assert_status(bpfstat, 2);
		assert_contains(bpfstat->err.text, cases[i][1]);
	}
}

#if HAVE_SERVE
static void the_exporter_has_waits_and_throttling_by_default(void)
{
	const struct controlled group = controlled_cpu();
	const struct process *hog = start_hog("hog", test_format("cgroup=%s", group.cgroup.folder));
	const struct serving *serving;
	const struct metrics *page;

	controlled_set_quota(group, 5, 50);
	serving = serving_start(SERVE_TICK "-p %d", hog->pid);
	page = serving_settle(serving);
	assert_between(metrics_sum(page, "bpfstat_process_throttled_seconds_total", "\"hog\""), 1,
		       metrics_sum(page, "bpfstat_process_runqueue_wait_seconds_total", "\"hog\""));
	assert_lacks(page->text, "bpfstat_host_wait_seconds_total");
}

static uint64_t state_of(const struct metrics *page, const char *level, const char *labels)
{
	return metrics_sum(page, test_format("bpfstat_%s_wait_seconds_total", level), labels);
}

static void its_sleepers_are_charged_all_counted_time_at_every_level(void)
{
	struct process *actor = actor_start("thread=30 [ name=worker-# hold name=woken pause ] "
					    "gather=30 say=ready wait release say=done wait");
	const struct serving *serving = serving_start(SERVE_TICK "--states -p %d", actor->pid);
	const struct metrics *before = serving_settle(serving), *after = serving_settle(serving);
	const uint64_t counted_ns = metrics_get(after, "bpfstat_counted_seconds_total")->units -
				    metrics_get(before, "bpfstat_counted_seconds_total")->units;

	assert_int_equal(state_of(after, "thread", "state=\"futex\"") -
				 state_of(before, "thread", "state=\"futex\""),
			 30 * counted_ns);
	actor_step(actor);
	serving_settle(serving);
	after = serving_settle(serving);
	metrics_check_levels(after, 0);
	assert_true(state_of(after, "thread", "thread=\"woken\",state=\"other\""));
	assert_int_equal(state_of(after, "app", "") +
				 metrics_sum(after, "bpfstat_app_cpu_seconds_total", "") +
				 metrics_sum(after, "bpfstat_app_runqueue_wait_seconds_total", ""),
			 31 * metrics_get(after, "bpfstat_counted_seconds_total")->units);
}

static void and_it_names_the_neighbour(void)
{
	const struct cgroup loud = scratch_cgroup(), quiet = scratch_cgroup();
	const char *own = test_format("cgroup=\"%s\"", quiet.path);
	const struct serving *serving;
	const struct metrics *page;
	uint64_t waited_ns;

	start_hog("victim", test_format("cgroup=%s", quiet.folder));
	start_hog("hog", test_format("cgroup=%s", loud.folder));
	serving = serving_start(SERVE_TICK "--blame --levels cgroup");
	for (int i = 0; i < 3; i++)
		page = serving_settle(serving);
	waited_ns = metrics_sum(page, "bpfstat_cgroup_runqueue_wait_seconds_total", own);
	assert_between(metrics_sum(page, "bpfstat_cgroup_waited_for_seconds_total",
				   test_format("%s,holder=\"%s\"", own, loud.path)),
		       0.6 * (double)waited_ns, waited_ns);
}
#endif

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_starved_thread_waits_in_every_interval),
		TEST(and_so_it_does_among_the_states),
		TEST(contention_agrees_with_schedstat_and_is_no_throttling),
		TEST(the_same_among_the_states),
		TEST(throttling_agrees_with_cpu_stat),
		TEST(also_by_the_quota_of_an_ancestor),
		TEST(a_sleeper_is_not_throttled_while_it_sleeps),
		TEST(the_hog_is_blamed_and_not_a_sleeper_or_a_busier_process_elsewhere),
		TEST(two_hogs_share_the_blame_by_their_weights),
		TEST(a_wait_that_never_ends_is_blamed_too_by_the_names_of_the_view),
		TEST(neighbours_that_switch_all_the_time_are_blamed_too),
		TEST(the_table_names_the_victim_and_its_neighbour),
		TEST(even_one_that_calls_itself_idle),
		TEST(or_its_quota),
		TEST(blame_is_refused_where_it_cannot_be_had),
#if HAVE_SERVE
		TEST(the_exporter_has_waits_and_throttling_by_default),
		TEST(its_sleepers_are_charged_all_counted_time_at_every_level),
		TEST(and_it_names_the_neighbour),
#endif
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
