// SPDX-License-Identifier: MIT
#include "session/schedule.h"

#include <inttypes.h>

#include "base/clock.h"
#include "support/test.h"

#define START_NS (12345 * NS_PER_MS)

static struct schedule plan(uint64_t interval_ms, uint64_t count, uint64_t duration_ms,
			    uint64_t delay_ms)
{
	const struct schedule_plan plan = { interval_ms * NS_PER_MS, count,
					    duration_ms * NS_PER_MS };
	struct schedule schedule;

	schedule_start(&schedule, plan, delay_ms * NS_PER_MS, START_NS);
	return schedule;
}

/* What falls due and at which millisecond, for a loop that always wakes `late_ms` late. */
static const char *play(struct schedule schedule, uint64_t late_ms)
{
	static const char *const names[] = { "delay", "end", "interval", "snapshot" };
	const char *story = "";
	enum schedule_due due;

	do {
		const uint64_t time = schedule_next_time(&schedule);
		const uint64_t now = time + late_ms * NS_PER_MS;

		assert_int_equal(schedule_due(&schedule, time - 1), DUE_NOTHING);
		due = schedule_due(&schedule, now);
		assert_true(due < ARRAY_SIZE(names));
		story = test_format("%s %s@%" PRIu64, story, names[due],
				    (now - START_NS) / NS_PER_MS);
		schedule_note_snapshot(&schedule, due, now);
	} while (due > DUE_END_OF_RUN);
	return story + 1;
}

static void lateness_does_not_add_up(void)
{
	assert_string_equal(play(plan(100, 3, 0, 0), 7), "interval@107 interval@207 end@307");
}

static void missed_ticks_make_one_long_interval(void)
{
	assert_string_equal(play(plan(100, 3, 0, 0), 250), "interval@350 interval@650 end@950");
}

static void duration_on_a_tick_leaves_no_empty_interval(void)
{
	assert_string_equal(play(plan(1000, 0, 2000, 0), 0), "interval@1000 end@2000");
	assert_string_equal(play(plan(100, 5, 150, 0), 0), "interval@100 end@150");
}

static void snapshots_are_a_second_apart_at_most(void)
{
	assert_string_equal(play(plan(0, 0, 2500, 0), 0), "snapshot@1000 snapshot@2000 end@2500");
	assert_string_equal(play(plan(1500, 2, 0, 0), 0),
			    "snapshot@1000 interval@1500 snapshot@2500 end@3000");
}

static void no_interval_or_duration_runs_during_a_delay(void)
{
	assert_string_equal(play(plan(100, 1, 200, 1500), 0), "snapshot@1000 delay@1500");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(lateness_does_not_add_up),
		TEST(missed_ticks_make_one_long_interval),
		TEST(duration_on_a_tick_leaves_no_empty_interval),
		TEST(snapshots_are_a_second_apart_at_most),
		TEST(no_interval_or_duration_runs_during_a_delay),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
