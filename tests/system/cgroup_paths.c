// SPDX-License-Identifier: MIT
/* A cgroup target is a path: through restarts, bursts of new cgroups, and lost names. */
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "support/bpfstat.h"
#include "support/reading.h"
#include "support/sabotage.h"
#include "support/scratch.h"
#include "support/serve.h"

/* With these, a few thousand names are more than the ring holds. */
#define LONG_NAME_LENGTH 230

static void work_in(struct cgroup cgroup, int calls)
{
	process_output("actor cgroup=%s calls=%d fork [ calls=%d ] join", cgroup.folder, calls,
		       calls);
}

/* 2 + 20 + 200 calls in the service, and others beside it. */
static void live_three_lives(struct cgroup slice, struct cgroup service)
{
	work_in(service, 1);
	scratch_cgroup_remove(service);
	work_in(scratch_cgroup_below(slice, "db.service"), 10);
	work_in(scratch_cgroup_below(slice, "db.service2"), 1000);
	scratch_cgroup_remove(slice);
	assert_ok(mkdir(slice.folder, 0755));
	work_in(scratch_cgroup_below(scratch_cgroup_below(slice, "db.service"), "inner"), 100);
	work_in(slice, 1000);
}

static void three_lives_are_counted_exactly_even_while_bpfstat_is_stopped(void)
{
	static const char *const options[] = { "-G", "--for-each-cgroup" };

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		const struct cgroup slice = scratch_cgroup_below(scratch_cgroup(), "system.slice");
		const struct cgroup service = scratch_cgroup_below(slice, "db.service");
		struct counting *counting =
			counting_start("-e " ORACLE " %s %s", options[i], service.path);
		const struct report *report;

		process_signal(counting->process, SIGSTOP);
		live_three_lives(slice, service);
		process_signal(counting->process, SIGCONT);
		report = counting_stop(counting);
		assert_exact(report_total(report), ORACLE, 222);
		assert_exact(report_rows(report, .type = i ? "cgroup" : "thread"), ORACLE, 222);
	}
}

static void exporter_counts_three_lives(void)
{
	const struct cgroup slice = scratch_cgroup_below(scratch_cgroup(), "system.slice");
	const struct cgroup service = scratch_cgroup_below(slice, "db.service");
	const struct serving *serving =
		serving_start(SERVE_TICK "-e " ORACLE " -G %s", service.path);
	struct witness *witness = witness_start("-G %s", service.path);
	const struct metrics *page;

	live_three_lives(slice, service);
	page = serving_settle(serving);
	assert_witnessed(metrics_sum(page, "bpfstat_cgroup_events_total", "db.service"), 222,
			 witness, .comm = "actor");
}

static void missing_target_is_warned_of_once(void)
{
	const struct cgroup parent = scratch_cgroup();
	const struct cgroup service = scratch_cgroup_below(parent, "db.service");
	struct counting *counting = counting_start("-e " ORACLE " -I 5 -G %s", service.path);
	struct process *bpfstat = counting->process;

	scratch_cgroup_remove(service);
	assert_contains(process_await(bpfstat, &bpfstat->err, "has been removed"), service.path);
	process_output("actor sleep=100");
	work_in(scratch_cgroup_below(parent, "db.service"), 4);
	assert_exact(report_rows(counting_stop(counting), .type = "total"), ORACLE, 8);
	assert_int_equal(bpfstat_count_warnings(bpfstat), 1);
}

/* The hooks hash a name in words of eight bytes. */
static void names_of_any_length_are_told_from_their_neighbours(void)
{
	static const int lengths[] = { 1, 7, 8, 9, 16, 79, 80, 254 };
	const struct cgroup parent = scratch_cgroup();
	struct cgroup cgroups[ARRAY_SIZE(lengths)];
	const char *list = "";
	struct counting *counting;
	const struct report *report;

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		cgroups[i] = scratch_cgroup_below(parent, test_format("%0*d", lengths[i], 0));
		list = test_format("%s%s%s", list, i ? "," : "", cgroups[i].path);
	}
	counting = counting_start("-e " ORACLE " --for-each-cgroup %s", list);
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		work_in(cgroups[i], lengths[i]);
		work_in(scratch_cgroup_below(parent, test_format("%0*d", lengths[i] + 1, 1)), 1000);
	}
	report = counting_stop(counting);
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++)
		assert_exact(report_row(report, .cgroup = cgroups[i].path), ORACLE,
			     2 * (uint64_t)lengths[i]);
	assert_row_count(report, report_rows(report, .type = "other"), 0);
}

static void pattern_matches_cgroups_that_are_made_later(void)
{
	const struct cgroup parent = scratch_cgroup();
	struct counting *counting =
		counting_start("-e " ORACLE " --for-each-cgroup ^%s/job-[0-9]+$", parent.path + 1);
	const struct cgroup first = scratch_cgroup_below(parent, "job-1");
	const struct cgroup second = scratch_cgroup_below(parent, "job-22");
	const struct report *report;

	work_in(first, 1);
	work_in(scratch_cgroup_below(second, "inner"), 10);
	work_in(scratch_cgroup_below(parent, "job-x"), 100);
	work_in(parent, 1000);
	scratch_cgroup_remove(first);
	report = counting_stop(counting);

	assert_contains(counting->process->err.text, "no cgroup matches");
	assert_exact(report_row(report, .cgroup = first.path), ORACLE, 2);
	assert_exact(report_row(report, .cgroup = second.path), ORACLE, 20);
	assert_exact(report_total(report), ORACLE, 22);
	assert_int_equal(json_array_size(report->lines), 3);
}

static uint64_t unnamed_cgroups(const struct report *report)
{
	return member_integer(json_object_get(report->run, "losses"), "unnamed_cgroups");
}

/* Each cgroup has a process, which makes one call while both bpfstats are stopped. */
static void check_burst(bool removes_them)
{
	const int count = machine_scale(3000, 40);
	const struct cgroup top = scratch_cgroup(), target = scratch_cgroup_below(top, "a");
	const struct cgroup parent = scratch_cgroup_below(
		scratch_cgroup_below(scratch_cgroup_below(target, "b"), "c"), "d");
	const char *stem = test_format("%0*d-", LONG_NAME_LENGTH, 0);
	const struct report *subtrees, *leaves;
	struct counting *countings[2];
	struct process *actor;
	const json_t *rows;

	for (int i = 0; i < count; i++)
		scratch_cgroup_below(parent, test_format("%s%d", stem, i));
	actor = actor_start(
		"fork=%d [ cgroup=%s/%s# hold calls=1 ] gather=%d say=ready wait release "
		"join say=done wait",
		count, parent.folder, stem, count);
	countings[0] = counting_start("-e " ORACLE " --for-each-cgroup %s", target.path);
	countings[1] = counting_start("-e " ORACLE " --by cgroup -G %s", target.path);
	process_signal(countings[0]->process, SIGSTOP);
	process_signal(countings[1]->process, SIGSTOP);
	actor_step(actor);
	if (removes_them)
		scratch_cgroup_remove(parent);
	process_signal(countings[0]->process, SIGCONT);
	process_signal(countings[1]->process, SIGCONT);
	subtrees = counting_stop(countings[0]);
	leaves = counting_stop(countings[1]);
	rows = report_rows(leaves, .type = "cgroup");

	assert_margin_holds(report_row(subtrees, .cgroup = target.path), ORACLE, (uint64_t)count);
	assert_exact_but_for_misses(report_row(subtrees, .cgroup = target.path), ORACLE,
				    (uint64_t)count, report_missed_switches(subtrees));
	if (unnamed_cgroups(leaves)) {
		assert_true(removes_them);
		assert_string_equal(
			member_string(row_reading(json_array_get(rows, 1), ORACLE), "reason"),
			"unnamed-cgroup");
		return;
	}
	assert_row_count(leaves, rows, (size_t)count);
	assert_each_exact(leaves, rows, ORACLE, 1);
}

static void thousands_of_deep_cgroups_that_wake_at_once_keep_their_names(void)
{
	check_burst(false);
}

static void target_has_them_all_even_if_they_are_gone_before_they_are_named(void)
{
	check_burst(true);
}

static void lost_name_is_found_in_the_file_system(void)
{
	const struct cgroup service = scratch_cgroup_below(scratch_cgroup(), "new.service");
	struct counting *counting = counting_start("-e " ORACLE " --by cgroup -a");
	const struct report *report;

	sabotage_lose_name(counting->process, service.folder);
	work_in(service, 4);
	report = counting_stop(counting);
	assert_exact(report_row(report, .cgroup = service.path), ORACLE, 8);
	assert_int_equal(unnamed_cgroups(report), 0);
}

static void cgroup_far_below_a_target_is_inside_it(void)
{
	const struct cgroup target = scratch_cgroup();
	struct counting *counting = counting_start("-e " ORACLE " -G %s", target.path);
	struct cgroup deepest = target;

	for (int level = 0; level < machine_scale(300, 70); level++)
		deepest = scratch_cgroup_below(deepest, "d");
	work_in(deepest, 4);
	assert_exact(report_total(counting_stop(counting)), ORACLE, 8);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(three_lives_are_counted_exactly_even_while_bpfstat_is_stopped),
		TEST(exporter_counts_three_lives),
		TEST(missing_target_is_warned_of_once),
		TEST(names_of_any_length_are_told_from_their_neighbours),
		TEST(pattern_matches_cgroups_that_are_made_later),
		TEST(thousands_of_deep_cgroups_that_wake_at_once_keep_their_names),
		TEST(target_has_them_all_even_if_they_are_gone_before_they_are_named),
		TEST(lost_name_is_found_in_the_file_system),
		TEST(cgroup_far_below_a_target_is_inside_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
