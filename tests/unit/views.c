// SPDX-License-Identifier: MIT
/* Which rows each view has, over snapshots, periods and runs. */
#include "base/clock.h"
#include "support/scene_report.h"

/* The sanitizers' own count of the heap. gcc has the function, but no header for it. */
size_t allocated_bytes(void) __asm__("__sanitizer_get_current_allocated_bytes");

/* A slice in which the one event counted `count`. */
#define RAN(count) .ns = 100, .readings = { WHOLE(count, 100) }

static struct scene *plain_scene(void)
{
	struct scene *scene = scene_new();

	scene_event(scene, "event", ROLE_OTHER);
	return scene;
}

static const char *name_of(const struct row *row)
{
	switch (row->kind) {
	case ROW_THREAD:
	case ROW_PROCESS:
	case ROW_COMM:
		return test_format("%s%s", row->identity.comm, row->exited ? "+" : "");
	case ROW_CGROUP:
		return row->label ? row->label : row->cgroup;
	case ROW_CPU:
		return test_format("cpu%d", row->place.cpu);
	case ROW_CORE:
		return test_format("s%dc%d(%u)", row->place.socket, row->place.core, row->cpus);
	case ROW_SOCKET:
		return test_format("s%d(%u)", row->place.socket, row->cpus);
	default:
		return row_kind_name(row->kind);
	}
}

/* "NAME=COUNT/THREADS ...", in order; + marks a row that has exited. */
static const char *outline(const struct report *report)
{
	const char *text = "";
	const struct row *row;

	for (size_t cursor = 0; (row = report_next_row(report, &cursor));) {
		text = test_format("%s%s%s=%ju", text, *text ? " " : "", name_of(row),
				   (uintmax_t)row->measurements[0].raw.count);
		if (row_counts_threads(row))
			text = test_format("%s/%ju", text, (uintmax_t)row->threads);
	}
	return text;
}

#define assert_rows(report, expected) assert_string_equal(outline(report), expected)

static struct scene *busy_host(void)
{
	struct scene *scene = plain_scene();

	scene_slice(scene, .serial = 10, .comm = "server", .cgroup = "/a", RAN(1));
	scene_slice(scene, .serial = 11, .pid = 10, .comm = "pool-2-w11", .process_comm = "server",
		    .cgroup = "/a", RAN(2));
	scene_slice(scene, .serial = 12, .pid = 10, .comm = "pool-2-w7", .process_comm = "server",
		    .cgroup = "/a/b", .cpu = 1, RAN(4));
	scene_slice(scene, .serial = 20, .comm = "cron", .cgroup = "/ab", .cpu = 1,
		    .state = ACCOUNT_EXITED, .ends_process = true, RAN(8));
	scene_slice(scene, .serial = 30, .comm = "sleeper", .cgroup = "/z");
	scene_slice(scene, .owner = OWNER_IDLE, RAN(16));
	scene_slice(scene, .owner = OWNER_IDLE, .cpu = 2, RAN(32));
	scene_slice(scene, .owner = OWNER_UNATTRIBUTED, .cpu = 1, RAN(64));
	return scene;
}

#define REST "idle=48 unattributed=64 total=127/4"

static void each_view_groups_the_same_slices(void)
{
	struct scene *scene = busy_host();

	assert_rows(scene_report(scene), "cron+=8 pool-2-w7=4 pool-2-w11=2 server=1 " REST);
	assert_rows(scene_report(scene, .kind = VIEW_PROCESS), "cron+=8/1 server=7/3 " REST);
	assert_rows(scene_report(scene, .kind = VIEW_COMM, .fold = true),
		    "cron=8/1 pool-*-w*=6/2 server=1/1 " REST);
	assert_rows(scene_report(scene, .kind = VIEW_CGROUP), "/ab=8/1 /a/b=4/1 /a=3/2 " REST);
	assert_rows(scene_report(scene, .kind = VIEW_CPU), "cpu1=12 cpu0=3 cpu2=0 " REST);
	assert_rows(scene_report(scene, .kind = VIEW_TOTAL), REST);
}

static void perfs_splits_hold_all_that_their_cpus_did(void)
{
	static const struct cpu_place places[] = {
		{ .cpu = 0, .socket = 1, .core = 0 },
		{ .cpu = 1, .socket = 0, .core = 0 },
		{ .cpu = 2, .socket = 1, .core = 0 },
	};
	struct scene *scene = busy_host();

	assert_rows(scene_report(scene, .kind = VIEW_WHOLE_CPU),
		    "cpu0=19 cpu1=76 cpu2=32 total=127/4");
	assert_rows(scene_report(scene, .kind = VIEW_WHOLE_CPU, .is_sorted = true, .limit = 1),
		    "cpu1=76 other=51 total=127/4");
	assert_rows(scene_report(scene, .kind = VIEW_CORE, .places = places, .place_count = 3),
		    "s0c0(1)=76 s1c0(2)=51 total=127/4");
	assert_rows(scene_report(scene, .kind = VIEW_SOCKET, .places = places, .place_count = 3),
		    "s0(1)=76 s1(2)=51 total=127/4");
	assert_rows(scene_report(scene, .kind = VIEW_CORE, .places = places, .place_count = 2),
		    "s-1c2(1)=32 s0c0(1)=76 s1c0(1)=19 total=127/4");
}

static void named_cgroups_include_those_below_them(void)
{
	static const struct subtree named[] = {
		{ "/z", "z" }, { "/a", "a" }, { "/a/b", "a/b/" }, { "/", "/" }
	};
	struct view view = { .kind = VIEW_SUBTREES, .cgroups = named, .cgroup_count = 3 };

	assert_rows(scene_view(busy_host(), &view), "z=0/0 a=7/3 a/b/=4/1 other=8/1 " REST);
	view.cgroup_count = 4;
	assert_rows(scene_view(busy_host(), &view), "z=0/0 a=7/3 a/b/=4/1 /=15/4 " REST);
}

static void hidden_rows_add_up_in_other(void)
{
	struct scene *scene = busy_host();
	const struct report *both = scene_report(scene, .comm_glob = "server", .limit = 1);

	assert_rows(scene_report(scene, .limit = 2), "cron+=8 pool-2-w7=4 other=3/2 " REST);
	assert_rows(scene_report(scene, .limit = 4), outline(scene_report(scene)));
	assert_rows(scene_report(scene, .comm_glob = "pool*"),
		    "pool-2-w7=4 pool-2-w11=2 other=9/2 " REST);
	assert_rows(scene_report(scene, .kind = VIEW_PROCESS, .comm_glob = "serv*"),
		    "server=7/3 other=8/1 " REST);
	assert_rows(both, "pool-2-w7=4 other=11/3 " REST);
	assert_int_equal(both->rows_over_limit, 2);
	assert_int_equal(both->matched->measurements[0].value, 7);
}

static void glob_also_matches_a_name_as_typed(void)
{
	struct scene *scene = plain_scene();

	scene_slice(scene, .serial = 1, .comm = "systemd-journald", RAN(1));
	scene_slice(scene, .serial = 2, .comm = "[worker]", RAN(2));
	assert_rows(scene_report(scene, .comm_glob = "systemd-journald"),
		    "systemd-journal=1 other=2/1 total=3/2");
	assert_rows(scene_report(scene, .comm_glob = "[worker]"), "[worker]=2 other=1/1 total=3/2");
	assert_rows(scene_report(scene, .comm_glob = "systemd"), "other=3/2 total=3/2");
}

static void sorting_puts_nulls_last_and_breaks_ties_by_time(void)
{
	struct scene *scene = plain_scene();

	scene_event(scene, "second", ROLE_OTHER);
	scene_slice(scene, .serial = 1, .comm = "null", .ns = 9,
		    .readings = { WHOLE(4, 9), PART(0, 9, 0) });
	scene_slice(scene, .serial = 2, .comm = "brief", .ns = 1,
		    .readings = { WHOLE(3, 1), WHOLE(0, 1) });
	scene_slice(scene, .serial = 3, .comm = "long", .ns = 5,
		    .readings = { WHOLE(2, 5), WHOLE(0, 5) });
	scene_slice(scene, .serial = 4, .comm = "most", .ns = 1,
		    .readings = { WHOLE(1, 1), WHOLE(1, 1) });
	assert_rows(scene_report(scene, .sort_event = 1),
		    "most=1 long=2 brief=3 null=4 total=10/4");
}

static void thread_that_moves_has_one_row_under_its_last_name(void)
{
	const struct slice left = {
		.serial = 1, .comm = "old", .cgroup = "/from", .state = ACCOUNT_MOVED, RAN(1)
	};
	const struct slice entered = { .serial = 1, .comm = "new", .cgroup = "/to", RAN(2) };

	for (int order = 0; order < 2; order++) {
		struct scene *scene = plain_scene();

		scene_add(scene, order ? &left : &entered);
		scene_add(scene, order ? &entered : &left);
		assert_rows(scene_report(scene), "new=3 total=3/1");
		assert_string_equal(scene_report(scene)->rows[0]->cgroup, "/to");
		assert_rows(scene_report(scene, .kind = VIEW_COMM), "new=3/1 total=3/1");
		assert_rows(scene_report(scene, .kind = VIEW_CGROUP),
			    "/to=2/1 /from=1/1 total=3/1");
	}
}

static void account_that_trails_its_threads_exit_is_the_same_thread(void)
{
	struct scene *scene = plain_scene();
	struct accumulator *accumulator =
		scene_accumulator(scene, &(struct view){ .kind = VIEW_PROCESS });

	scene_slice(scene, .serial = 1, .comm = "new", .state = ACCOUNT_EXITED,
		    .ends_process = true, RAN(1));
	scene_flush(scene, accumulator);
	scene_slice(scene, .serial = 1, .comm = "old", .state = ACCOUNT_MOVED, RAN(2));
	scene_flush(scene, accumulator);
	assert_rows(scene_take_report(accumulator), "new+=3/1 total=3/1");
}

static void each_program_of_a_process_has_its_row(void)
{
	struct scene *scene = plain_scene();

	scene_slice(scene, .serial = 1, .tid = 9, .comm = "sh", .state = ACCOUNT_EXECED, RAN(1));
	scene_slice(scene, .serial = 2, .tid = 9, .comm = "ls", .program = 1, RAN(2));
	assert_rows(scene_report(scene), "ls=2 sh+=1 total=3/2");
	assert_rows(scene_report(scene, .kind = VIEW_PROCESS), "ls=2/1 sh+=1/1 total=3/2");
}

static void process_is_named_by_its_leader_and_ended_by_its_last_thread(void)
{
	struct scene *scene = plain_scene();

	scene_slice(scene, .serial = 2, .pid = 1, .comm = "worker", .process_comm = "app",
		    .state = ACCOUNT_EXITED, RAN(1));
	scene_slice(scene, .serial = 5, .comm = "asleep", .state = ACCOUNT_EXITED,
		    .ends_process = true);
	assert_rows(scene_report(scene, .kind = VIEW_PROCESS), "app=1/1 total=1/1");
	scene_slice(scene, .serial = 1, .comm = "renamed", .state = ACCOUNT_EXITED);
	assert_rows(scene_report(scene, .kind = VIEW_PROCESS), "renamed=1/1 total=1/1");
	scene_slice(scene, .serial = 3, .pid = 1, .comm = "survivor", RAN(2));
	assert_rows(scene_report(scene, .kind = VIEW_PROCESS), "renamed=3/2 total=3/2");
	scene_slice(scene, .serial = 4, .pid = 1, .state = ACCOUNT_EXITED, .ends_process = true);
	assert_rows(scene_report(scene, .kind = VIEW_PROCESS), "renamed+=3/2 total=3/2");
}

static void thread_keeps_the_process_name_that_it_ran_under(void)
{
	struct scene *scene = plain_scene();

	scene_slice(scene, .serial = 2, .pid = 1, .comm = "worker", .process_comm = "before",
		    .state = ACCOUNT_EXITED, RAN(1));
	scene_slice(scene, .serial = 1, .comm = "after", RAN(2));
	assert_rows(scene_report(scene, .comm_glob = "before"), "worker+=1 other=2/1 total=3/2");
	assert_string_equal(scene_report(scene)->rows[1]->identity.process_comm, "before");
	assert_rows(scene_report(scene, .kind = VIEW_PROCESS), "after=3/2 total=3/2");
}

static void each_period_has_only_its_own_increments(void)
{
	struct scene *scene = plain_scene();
	struct accumulator *accumulator;
	const struct report *report;

	scene_event(scene, "duration_time", ROLE_DURATION);
	accumulator = scene_accumulator(scene, &(struct view){ 0 });
	scene_slice(scene, .serial = 1, .comm = "first", RAN(1));
	scene_flush(scene, accumulator);
	assert_rows(scene_take_report(accumulator), "first=1 total=1/1");

	scene_slice(scene, .serial = 2, .comm = "second", RAN(2));
	scene_flush(scene, accumulator);
	scene_slice(scene, .serial = 2, .comm = "renamed", .state = ACCOUNT_EXITED);
	scene_flush(scene, accumulator);
	report = scene_take_report(accumulator);
	assert_rows(report, "renamed+=2 total=2/1");
	assert_int_equal(report->time_ns, 3 * NS_PER_SECOND);
	assert_int_equal(report->total->measurements[1].value, 2 * NS_PER_SECOND);
	assert_false(row_has_event(report->rows[0], &scene->infos[1]));
}

static void sleepers_keep_their_rows_on_request_until_they_exit(void)
{
	struct scene *scene = plain_scene();
	struct accumulator *accumulator =
		scene_accumulator(scene, &(struct view){ .with_sleepers = true });

	scene_slice(scene, .serial = 1, .comm = "asleep");
	scene_slice(scene, .serial = 2, .comm = "awake", RAN(5));
	scene_slice(scene, .serial = 3, .comm = "gone", .state = ACCOUNT_EXITED, RAN(1));
	scene_flush(scene, accumulator);
	assert_rows(scene_take_report(accumulator), "awake=5 gone+=1 asleep=0 total=6/2");
	scene_flush(scene, accumulator);
	assert_rows(scene_take_report(accumulator), "asleep=0 awake=0 total=0/0");
}

static void worst_hit_threads_are_found_in_any_view(void)
{
	struct scene *scene = plain_scene();
	const struct report *report;

	scene_event(scene, "second", ROLE_OTHER);
	scene_slice(scene, .serial = 1, .ns = 100,
		    .readings = { PART(1, 100, 90), PART(1, 100, 50) });
	scene_slice(scene, .serial = 2, .ns = 100, .readings = { PART(1, 100, 80), WHOLE(1, 100) });
	scene_slice(scene, .serial = 3, .ns = 10, .readings = { PART(0, 10, 0), PART(0, 10, 0) });
	scene_slice(scene, .serial = 4, .ns = 20, .readings = { PART(0, 20, 0), WHOLE(1, 20) });
	scene_slice(scene, .serial = 5, .ns = 20, .readings = { WHOLE(1, 20), WHOLE(1, 20) });
	report = scene_report(scene, .kind = VIEW_CPU);
	assert_int_equal(report->worst_hit_count, 3);
	assert_int_equal(report->worst_hit[0].identity.serial, 4);
	assert_int_equal(report->worst_hit[1].identity.serial, 3);
	assert_int_equal(report->worst_hit[2].identity.serial, 1);
	assert_int_equal(report->worst_hit[2].event, 1);
}

static void assert_spread(const struct report *report, const struct row *row, double mean,
			  double error_percent)
{
	struct spread_summary summary;

	assert_true(
		spread_summarize(&row->spreads[0], &row->measurements[0], report->runs, &summary));
	assert_between(summary.mean, mean - 0.001, mean + 0.001);
	assert_between(summary.error_percent, error_percent - 0.001, error_percent + 0.001);
}

static void runs_give_a_mean_and_its_standard_error(void)
{
	struct scene *scene = plain_scene();
	struct accumulator *accumulator =
		scene_accumulator(scene, &(struct view){ .kind = VIEW_COMM });
	const struct report *report;

	scene->snapshot.losses.missed_switches = 2;
	for (uint64_t run = 1; run <= 3; run++) {
		scene_slice(scene, .serial = run, .comm = "each", RAN(10 * run));
		if (run == 2)
			scene_slice(scene, .serial = 9, .comm = "once", RAN(6));
		scene_flush(scene, accumulator);
		accumulator_end_run(accumulator, true);
	}
	scene_slice(scene, .serial = 4, .comm = "interrupted", RAN(1000));
	scene_flush(scene, accumulator);

	report = scene_take_report(accumulator);
	assert_rows(report, "each=60/3 once=6/1 total=66/4");
	assert_int_equal(report->runs, 3);
	assert_int_equal(report->period_ns, 3 * NS_PER_SECOND);
	assert_int_equal(report->losses.missed_switches, 6);
	assert_spread(report, report->rows[0], 20, 28.868); /* 10 / sqrt(3) / 20 */
	assert_spread(report, report->rows[1], 2, 100);     /* of 0, 6, 0 */
	assert_spread(report, report->total, 22, 27.773);   /* of 10, 26, 30 */
}

static void run_without_a_value_is_not_a_zero(void)
{
	struct scene *scene = plain_scene();
	struct accumulator *accumulator = scene_accumulator(scene, &(struct view){ 0 });
	const struct report *report;

	for (uint64_t run = 0; run < 3; run++) {
		scene_slice(scene, .serial = 1, .ns = 9,
			    .readings = { PART(run ? 50 : 0, 9, run ? 9 : 0) });
		scene_flush(scene, accumulator);
		accumulator_end_run(accumulator, true);
	}
	report = scene_take_report(accumulator);
	assert_spread(report, report->total, 50, 0);
}

#define BATCH 500

/* The heap's growth while 100,000 threads come and go, after a first few batches. */
static double growth_under_churn(enum view_kind kind, bool has_intervals)
{
	struct scene *scene = plain_scene();
	struct accumulator *accumulator = scene_accumulator(scene, &(struct view){ .kind = kind });
	size_t before = 0;

	for (uint64_t batch = 0; batch < 204; batch++) {
		if (batch == 4)
			before = allocated_bytes();
		for (uint64_t i = 1; i <= BATCH; i++)
			scene_slice(scene, .serial = batch * BATCH + i, .cgroup = "/a",
				    .state = ACCOUNT_EXITED, RAN(1));
		scene_flush(scene, accumulator);
		if (has_intervals)
			report_free(accumulator_report(accumulator));
	}
	return (double)allocated_bytes() - (double)before;
}

static void memory_does_not_grow_with_threads_that_have_gone(void)
{
	assert_between(growth_under_churn(VIEW_THREAD, true), 0, 0);
	assert_between(growth_under_churn(VIEW_COMM, false), 0, 0);
	assert_between(growth_under_churn(VIEW_CGROUP, false), 0, 0);
	assert_between(growth_under_churn(VIEW_TOTAL, false), 0, 0);
	assert_true(growth_under_churn(VIEW_THREAD, false) > 100000);
}

static void row_that_was_unattributed_in_one_run_is_not_exact_in_their_sum(void)
{
	struct scene *scene = scene_new();
	struct accumulator *accumulator;
	const struct measurement *sum;

	scene_event(scene, "faults", ROLE_OTHER);
	accumulator = scene_accumulator(scene, &(struct view){ .kind = VIEW_COMM });
	scene_slice(scene, .owner = OWNER_UNATTRIBUTED, .ns = 9, .readings = { WHOLE(300, 9) });
	scene_flush(scene, accumulator);
	accumulator_end_run(accumulator, true);
	scene_slice(scene, .serial = 1, .ns = 9, .readings = { WHOLE(50, 9) });
	scene_flush(scene, accumulator);
	accumulator_end_run(accumulator, true);
	sum = scene_take_report(accumulator)->rows[0]->measurements;
	assert_int_equal(sum->reason, REASON_TABLE_FULL);
	assert_int_equal(sum->margin, 300);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(row_that_was_unattributed_in_one_run_is_not_exact_in_their_sum),
		TEST(each_view_groups_the_same_slices),
		TEST(perfs_splits_hold_all_that_their_cpus_did),
		TEST(named_cgroups_include_those_below_them),
		TEST(hidden_rows_add_up_in_other),
		TEST(glob_also_matches_a_name_as_typed),
		TEST(sorting_puts_nulls_last_and_breaks_ties_by_time),
		TEST(thread_that_moves_has_one_row_under_its_last_name),
		TEST(account_that_trails_its_threads_exit_is_the_same_thread),
		TEST(each_program_of_a_process_has_its_row),
		TEST(process_is_named_by_its_leader_and_ended_by_its_last_thread),
		TEST(thread_keeps_the_process_name_that_it_ran_under),
		TEST(each_period_has_only_its_own_increments),
		TEST(sleepers_keep_their_rows_on_request_until_they_exit),
		TEST(worst_hit_threads_are_found_in_any_view),
		TEST(runs_give_a_mean_and_its_standard_error),
		TEST(run_without_a_value_is_not_a_zero),
		TEST(memory_does_not_grow_with_threads_that_have_gone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
