// SPDX-License-Identifier: MIT
/* Statuses, scaling and ratios, case by case. */
#include "base/clock.h"
#include "support/scene_report.h"

#define MS NS_PER_MS
#define USER_ONLY 1
#define ONE_CORE_TYPE (FILTER_MODIFIER_BITS + 1)

static struct scene *scene_of(enum event_role role)
{
	struct scene *scene = scene_new();

	scene_event(scene, "event", role);
	return scene;
}

static struct scene *scene_of_ipc(bool is_grouped)
{
	struct scene *scene = scene_of(ROLE_CYCLES);

	scene_event(scene, "instructions", ROLE_INSTRUCTIONS)->group = !is_grouped;
	return scene;
}

/* "VALUE STATUS REASON" */
static const char *verdict(const struct row *row, size_t event)
{
	const struct measurement *measurement = &row->measurements[event];

	return test_format(
		"%s %s%s%s",
		measurement->has_value ? test_format("%ju", (uintmax_t)measurement->value) : "null",
		status_name(measurement->status), measurement->reason ? " " : "",
		reason_name(measurement->reason));
}

static const char *verdict_on(struct scene *scene, struct reading reading)
{
	scene_slice(scene, .serial = 1, .ns = 1, .readings = { reading });
	return verdict(scene_report(scene)->rows[0], 0);
}

/* "KEY=VALUE" for each ratio but the first; ~ marks an estimate. */
static const char *ratios_of(const struct report *report, const struct row *row)
{
	const char *text = "";

	for (size_t i = 1; i < report->ratio_count; i++) {
		const struct ratio_result result = report_ratio(report, row, &report->ratios[i]);

		text = test_format("%s%s%s=", text, i > 1 ? " " : "", report->ratios[i].key);
		if (ratio_has_value(&result))
			text = test_format("%s%s%g", text,
					   result.state == RATIO_ESTIMATE ? "~" : "", result.value);
		else
			text = test_format("%s%s", text,
					   result.state == RATIO_LEFT_OUT ? "left-out" :
									    "undefined");
	}
	return text;
}

static const char *ratios_of_total(struct scene *scene)
{
	const struct report *report = scene_report(scene);

	return ratios_of(report, report->total);
}

static void each_reading_gets_its_status(void)
{
	static const struct {
		struct reading reading;
		const char *expected;
	} cases[] = {
		{ { 7, 100, 100, 0, 0, 0 }, "7 exact" },
		{ { 0, 100, 100, 0, 0, 0 }, "0 exact" },
		{ { 0, 0, 0, 0, 0, 0 }, "0 exact" },
		{ { 1000, 800, 400, 1, 0, 0 }, "2000 scaled multiplexed" },
		{ { 0, 800, 400, 1, 0, 0 }, "0 scaled multiplexed" },
		{ { 10, 800, 400, 1, REASON_CPU_OFFLINE, 0 }, "20 scaled cpu-offline" },
		{ { 10, 800, 400, 1, REASON_READ_FAILED, 0 }, "20 scaled read-failed" },
		{ { 0, 800, 0, 1, 0, 0 }, "null not-counted multiplexed" },
		{ { 0, 800, 0, 1, REASON_READ_FAILED, 0 }, "null not-counted read-failed" },
		{ { 7, 100, 100, 0, REASON_MISSED_SWITCH, 0 }, "7 approximate missed-switch" },
		{ { 7, 100, 50, 1, REASON_MISSED_SWITCH, 0 }, "14 approximate missed-switch" },
		{ { 0, 0, 0, 0, REASON_MISSED_SWITCH, 0 }, "null not-counted missed-switch" },
		{ { 7, 100, 100, 0, REASON_TABLE_FULL, 0 }, "7 approximate table-full" },
		{ { 7, 100, 100, 0, REASON_COVERAGE_UNKNOWN, 0 },
		  "7 approximate coverage-unknown" },
		{ { 0, 100, 100, 0, REASON_COVERAGE_UNKNOWN, 0 },
		  "null approximate coverage-unknown" },
		{ { 7, 100, 101, 0, 0, 0 }, "7 exact" },
		{ { UINT64_MAX, 9, 9, 0, 0, 0 }, "18446744073709551615 exact" },
		{ { UINT64_MAX / 2, 9, 3, 1, 0, 0 }, "18446744073709551615 scaled multiplexed" },
		{ { (UINT64_C(1) << 62) + 1, UINT64_C(3) << 60, UINT64_C(1) << 60, 1, 0, 0 },
		  "13835058055282163715 scaled multiplexed" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(verdict_on(scene_of(ROLE_OTHER), cases[i].reading),
				    cases[i].expected);
}

static void event_that_cannot_count_is_null_even_if_nothing_ran(void)
{
	static const char *const expected[] = {
		[SUPPORT_NONE] = "null not-supported cannot-open",
		[SUPPORT_GROUP_TOO_LARGE] = "null not-counted group-too-large",
		[SUPPORT_PMU_STUCK] = "null suspect pmu-stuck",
	};

	for (enum event_support support = SUPPORT_NONE; support <= SUPPORT_PMU_STUCK; support++) {
		struct scene *scene = scene_of(ROLE_OTHER);

		scene->infos[0].support = support;
		assert_string_equal(verdict(scene_report(scene)->total, 0), expected[support]);
		assert_string_equal(verdict_on(scene, (struct reading)WHOLE(3, 100)),
				    expected[support]);
	}
}

static void zero_cycles_in_47_percent_of_the_time_are_suspect(void)
{
	struct scene *scene = scene_of_ipc(true);

	scene_event(scene, "branches", ROLE_BRANCHES);
	scene_event(scene, "task-clock", ROLE_TASK_CLOCK)->group = 0;
	scene_slice(scene, .serial = 1, .ns = 100 * MS,
		    .readings = { PART(0, 100 * MS, 47 * MS), PART(5000, 100 * MS, 47 * MS),
				  WHOLE(9, 100 * MS), WHOLE(100 * MS, 100 * MS) });

	const struct report *report = scene_report(scene);

	assert_string_equal(verdict(report->rows[0], 0), "null suspect zero-count");
	assert_string_equal(verdict(report->rows[0], 1), "null suspect group-suspect");
	assert_string_equal(verdict(report->rows[0], 2), "9 exact");
	assert_string_equal(verdict(report->rows[0], 3), "100000000 exact");
	assert_string_equal(verdict(report->total, 0), "null suspect zero-count");
	assert_string_equal(ratios_of(report, report->total), "ghz=left-out ipc=left-out");
}

static void zero_that_can_be_true_is_a_zero(void)
{
	struct scene *filtered = scene_of(ROLE_CYCLES), *one_type = scene_of(ROLE_CYCLES);
	const struct reading long_zero = WHOLE(0, MS), short_zero = WHOLE(0, MS - 1);

	filtered->infos[0].filter = USER_ONLY;
	one_type->infos[0].filter = ONE_CORE_TYPE;
	assert_string_equal(verdict_on(filtered, long_zero), "0 exact");
	assert_string_equal(verdict_on(scene_of(ROLE_CYCLES), short_zero), "0 exact");
	assert_string_equal(verdict_on(scene_of(ROLE_BRANCH_MISSES), long_zero), "0 exact");
	assert_string_equal(verdict_on(scene_of(ROLE_INSTRUCTIONS), long_zero),
			    "null suspect zero-count");
	assert_string_equal(verdict_on(one_type, long_zero), "null suspect zero-count");
}

static void halted_cpu_is_not_suspect_in_any_row(void)
{
	struct scene *scene = scene_of(ROLE_CYCLES);

	scene_slice(scene, .owner = OWNER_IDLE, .ns = 900 * MS, .readings = { WHOLE(0, 900 * MS) });
	scene_slice(scene, .owner = OWNER_IDLE, .cpu = 1, .ns = 9 * MS,
		    .readings = { WHOLE(0, 9 * MS) });
	assert_string_equal(verdict(scene_report(scene)->idle, 0), "0 exact");
	assert_string_equal(verdict(scene_report(scene)->total, 0), "0 exact");
	assert_string_equal(verdict(scene_report(scene, .kind = VIEW_WHOLE_CPU)->rows[0], 0),
			    "0 exact");
	assert_string_equal(
		verdict(scene_report(scene, .kind = VIEW_WHOLE_CPU, .limit = 1)->other, 0),
		"0 exact");
}

static void threads_add_their_own_estimates(void)
{
	struct scene *scene = scene_of(ROLE_OTHER);

	/* Scaling the sums instead would give 1010 * 200 / 110 = 1836. */
	scene_slice(scene, .serial = 1, .ns = 100, .readings = { PART(1000, 100, 10) });
	scene_slice(scene, .serial = 2, .ns = 100, .readings = { WHOLE(10, 100) });
	assert_string_equal(verdict(scene_report(scene)->total, 0), "10010 scaled multiplexed");

	scene_slice(scene, .serial = 3, .ns = 100, .readings = { PART(0, 100, 0) });
	assert_string_equal(verdict(scene_report(scene)->rows[2], 0),
			    "null not-counted multiplexed");
	assert_string_equal(verdict(scene_report(scene)->total, 0), "15015 scaled multiplexed");
	assert_string_equal(verdict(scene_report(scene, .kind = VIEW_COMM)->rows[0], 0),
			    "15015 scaled multiplexed");
	assert_string_equal(verdict(scene_report(scene, .no_scale = true)->total, 0),
			    "1010 scaled multiplexed");
}

static void thread_is_scaled_once_for_the_whole_period(void)
{
	struct scene *scene = scene_of(ROLE_OTHER);
	struct accumulator *accumulator = scene_accumulator(scene, &(struct view){ 0 });

	/* Scaling each snapshot would give 1000 + 10. */
	scene_slice(scene, .serial = 1, .ns = 100, .readings = { PART(10, 100, 1) });
	scene_flush(scene, accumulator);
	scene_slice(scene, .serial = 1, .ns = 99, .readings = { WHOLE(10, 99) });
	scene_flush(scene, accumulator);
	assert_string_equal(verdict(scene_take_report(accumulator)->rows[0], 0),
			    "39 scaled multiplexed");
}

static void total_has_its_own_figures_and_reasons(void)
{
	struct scene *scene = scene_of(ROLE_OTHER);

	scene_slice(scene, .serial = 1, .ns = 9,
		    .readings = { { 7, 9, 9, .reasons = REASON_MISSED_SWITCH } });
	scene_slice(scene, .owner = OWNER_UNATTRIBUTED, .ns = 9,
		    .readings = { { 3, 9, 9, .reasons = REASON_TABLE_FULL } });
	assert_string_equal(verdict(scene_report(scene)->unattributed, 0),
			    "3 approximate table-full");
	assert_string_equal(verdict(scene_report(scene)->total, 0), "10 exact");

	/* Books that do not balance must show it. */
	scene->cpus[0].total.readings[0].count = 4;
	assert_string_equal(verdict(scene_report(scene)->total, 0), "4 exact");
	scene->cpus[0].total.readings[0].reasons = REASON_MISSED_SWITCH;
	assert_string_equal(verdict(scene_report(scene)->total, 0), "4 approximate missed-switch");
}

static void ratio_across_groups_with_gaps_is_an_estimate(void)
{
	struct scene *grouped = scene_of_ipc(true), *apart = scene_of_ipc(false);
	struct scene *gapless = scene_of_ipc(false);
	const struct slice slice = { .serial = 1,
				     .ns = 100,
				     .readings = { PART(100, 100, 50), PART(300, 100, 50) } };

	scene_add(grouped, &slice);
	scene_add(apart, &slice);
	scene_slice(gapless, .serial = 1, .ns = 100,
		    .readings = { WHOLE(200, 100), WHOLE(100, 100) });
	assert_string_equal(ratios_of_total(grouped), "ghz=~2 ipc=3");
	assert_string_equal(ratios_of_total(apart), "ghz=~2 ipc=~3");
	assert_string_equal(ratios_of_total(gapless), "ghz=2 ipc=0.5");
}

static void ratios_use_estimates_also_without_scaling(void)
{
	struct scene *scene = scene_of_ipc(false);

	scene_slice(scene, .serial = 1, .ns = 100,
		    .readings = { PART(20, 100, 10), WHOLE(400, 100) });

	const struct report *report = scene_report(scene, .no_scale = true);

	assert_string_equal(ratios_of(report, report->total), "ghz=~2 ipc=~2");
}

static void ratio_pairs_events_that_cover_the_same_code(void)
{
	struct scene *scene = scene_of_ipc(false);

	scene_event(scene, "instructions:u", ROLE_INSTRUCTIONS)->filter = USER_ONLY;
	scene_event(scene, "cycles:u", ROLE_CYCLES)->filter = USER_ONLY;
	scene_event(scene, "branch-misses:u", ROLE_BRANCH_MISSES)->filter = USER_ONLY;
	scene_event(scene, "branches", ROLE_BRANCHES);
	scene_slice(scene, .serial = 1, .ns = 10,
		    .readings = { WHOLE(10, 10), WHOLE(20, 10), WHOLE(15, 10), WHOLE(5, 10),
				  WHOLE(1, 10), WHOLE(4, 10) });
	assert_string_equal(ratios_of_total(scene), "ghz=1 ipc=2 ipc#2=3");
}

static void ratio_over_a_true_zero_has_no_value(void)
{
	struct scene *scene = scene_of(ROLE_CACHE_MISSES);

	scene_event(scene, "cache-references", ROLE_CACHE_REFERENCES);
	scene_slice(scene, .serial = 1, .ns = 10, .readings = { WHOLE(0, 10), WHOLE(0, 10) });
	assert_string_equal(ratios_of_total(scene), "cache_miss_rate=undefined");
	scene_slice(scene, .serial = 1, .ns = 10, .readings = { WHOLE(1, 10), WHOLE(8, 10) });
	assert_string_equal(ratios_of_total(scene), "cache_miss_rate=0.125");
}

static void cpus_used_leaves_out_pauses_and_lost_slices(void)
{
	struct scene *scene = scene_of(ROLE_OTHER);

	scene->snapshot.counted_ns = 200 * MS;
	scene_slice(scene, .serial = 1, .ns = 100 * MS, .readings = { WHOLE(1, 100 * MS) });
	scene_slice(scene, .serial = 2, .margin_ns = MS,
		    .readings = { { .reasons = REASON_MISSED_SWITCH } });

	const struct report *report = scene_report(scene);

	assert_int_equal(report->row_count, 2);
	assert_int_equal(report_ratio(report, report->rows[0], report->ratios).state,
			 RATIO_MEASURED);
	assert_between(report_ratio(report, report->rows[0], report->ratios).value, 0.5, 0.5);
	assert_int_equal(report_ratio(report, report->rows[1], report->ratios).state,
			 RATIO_UNDEFINED);
}

static void lowest_coverage_names_its_event(void)
{
	struct scene *scene = scene_of_ipc(false);
	size_t event;

	assert_between(report_lowest_coverage(scene_report(scene), &event), 1, 1);
	scene_slice(scene, .serial = 1, .ns = 100,
		    .readings = { PART(1, 100, 75), PART(1, 100, 25) });
	assert_between(report_lowest_coverage(scene_report(scene), &event), 0.25, 0.25);
	assert_int_equal(event, 1);
	scene->infos[0].support = SUPPORT_NONE;
	assert_between(report_lowest_coverage(scene_report(scene), &event), 0, 0);
	assert_int_equal(event, 0);
}

static void smallest_gap_is_less_than_full_coverage(void)
{
	assert_true(reading_coverage(&(struct reading)PART(1, UINT64_MAX, UINT64_MAX - 1)) < 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_reading_gets_its_status),
		TEST(event_that_cannot_count_is_null_even_if_nothing_ran),
		TEST(zero_cycles_in_47_percent_of_the_time_are_suspect),
		TEST(zero_that_can_be_true_is_a_zero),
		TEST(halted_cpu_is_not_suspect_in_any_row),
		TEST(threads_add_their_own_estimates),
		TEST(thread_is_scaled_once_for_the_whole_period),
		TEST(total_has_its_own_figures_and_reasons),
		TEST(ratio_across_groups_with_gaps_is_an_estimate),
		TEST(ratios_use_estimates_also_without_scaling),
		TEST(ratio_pairs_events_that_cover_the_same_code),
		TEST(ratio_over_a_true_zero_has_no_value),
		TEST(cpus_used_leaves_out_pauses_and_lost_slices),
		TEST(lowest_coverage_names_its_event),
		TEST(smallest_gap_is_less_than_full_coverage),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
