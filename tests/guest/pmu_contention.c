// SPDX-License-Identifier: MIT
/* Groups, and counters that somebody else has pinned. */
#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/pmu.h"
#include "support/reading.h"

/* Real hardware is quicker, and its rate varies. */
#define LOOP (machine_scale(20, 1) * 100000000L)
#define ESTIMATE_PERCENT machine_scale(10, 1)

static const json_t *count_loop(const char *events)
{
	return report_row(bpfstat_report("-e %s -- loop %ld", events, LOOP), .comm = "loop-0");
}

static void pinned_events_of_others_lower_the_coverage(void)
{
	const int counters = require_pmu();
	const json_t *alone = count_loop(pmu_copies(2)), *crowded;
	const struct competitor *competitor = competitor_start(counters - 1);

	crowded = count_loop(pmu_copies(2));
	for (int i = 0; i < 2; i++) {
		assert_reading(alone, pmu_copy(i), "exact", NULL);
		assert_reading(crowded, pmu_copy(i), "scaled", "multiplexed");
		assert_between(row_coverage(crowded, pmu_copy(i)), 0.4, 0.6);
		assert_value_near(crowded, pmu_copy(i), LOOP, ESTIMATE_PERCENT);
	}
	assert_true(competitor_kept_its_counters(competitor));
}

static void running_bpfstat_gives_way_to_pinned_events(void)
{
	const int counters = require_pmu();
	struct counting *counting = counting_start("-a -e %s", pmu_copies(counters));
	const struct competitor *competitor = competitor_start(counters);
	const json_t *row;

	process_output("loop 1000000");
	row = report_row(counting_stop(counting), .comm = "loop-0");
	assert_true(competitor_kept_its_counters(competitor));
	assert_reading(row, pmu_copy(0), "not-counted", "multiplexed");
	assert_true(row_value_is_null(row, pmu_copy(0)));
}

static void counters_are_free_as_soon_as_bpfstat_has_exited(void)
{
	const int counters = require_pmu();

	bpfstat_report("-e {%s}:D -- loop 1000", pmu_copies(counters));
	assert_int_equal(require_pmu(), counters);
}

static void own_pinned_event_keeps_its_counter_while_the_rest_take_turns(void)
{
	const json_t *row =
		count_loop(test_format("instructions:uD,%s", pmu_copies(require_pmu())));

	assert_reading(row, "instructions:uD", "exact", NULL);
	assert_value_near(row, "instructions:uD", LOOP, 0.1);
	assert_reading(row, pmu_copy(0), "scaled", "multiplexed");
}

static void own_pinned_event_without_a_counter_has_no_value(void)
{
	const json_t *row;

	competitor_start(require_pmu());
	row = count_loop("instructions:uD");
	assert_reading(row, "instructions:uD", "not-counted", "read-failed");
	assert_true(row_value_is_null(row, "instructions:uD"));
}

static void group_larger_than_the_pmu_is_not_counted_and_spoils_no_other_event(void)
{
	const json_t *row;

	require_pmu();
	row = count_loop(test_format("{%s},instructions:u", pmu_copies(PMU_MAX_COUNTERS)));
	for (int i = 0; i < PMU_MAX_COUNTERS; i++) {
		assert_reading(row, pmu_copy(i), "not-counted", "group-too-large");
		assert_true(row_value_is_null(row, pmu_copy(i)));
	}
	assert_reading(row, "instructions:u", "exact", NULL);
}

static void group_larger_than_the_free_counters_is_not_counted(void)
{
	const json_t *row;

	competitor_start(require_pmu() - 1);
	row = count_loop(test_format("{%s}", pmu_copies(2)));
	for (int i = 0; i < 2; i++) {
		assert_reading(row, pmu_copy(i), "not-counted", "multiplexed");
		assert_true(row_value_is_null(row, pmu_copy(i)));
	}
}

static void members_of_a_group_run_for_the_same_time(void)
{
	const int members = require_pmu();
	const json_t *row = count_loop(test_format("{%s},instructions:u", pmu_copies(members)));
	const uint64_t running_ns = rows_sum(row, pmu_copy(0), "running_ns");

	assert_between(row_coverage(row, pmu_copy(0)), 0.4, 0.6);
	for (int i = 0; i < members; i++) {
		assert_reading(row, pmu_copy(i), "scaled", "multiplexed");
		assert_int_equal(rows_sum(row, pmu_copy(i), "running_ns"), running_ns);
		assert_int_equal(rows_count(row, pmu_copy(i)), rows_count(row, pmu_copy(0)));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(pinned_events_of_others_lower_the_coverage),
		TEST(running_bpfstat_gives_way_to_pinned_events),
		TEST(counters_are_free_as_soon_as_bpfstat_has_exited),
		TEST(own_pinned_event_keeps_its_counter_while_the_rest_take_turns),
		TEST(own_pinned_event_without_a_counter_has_no_value),
		TEST(group_larger_than_the_pmu_is_not_counted_and_spoils_no_other_event),
		TEST(group_larger_than_the_free_counters_is_not_counted),
		TEST(members_of_a_group_run_for_the_same_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
