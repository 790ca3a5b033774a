// SPDX-License-Identifier: MIT
/* Sums of reports: they balance, stay small under churn, and have no row that lacks its past. */
#include "model/rows/cumulation.h"

#include "support/scene_report.h"

#define RAN(count) .ns = 100, .readings = { WHOLE(count, 100) }

static void free_report(void *report)
{
	report_free(report);
}

/* Frees the cumulation. */
static const struct report *balanced_sum(struct cumulation *cumulation)
{
	struct report *sum = cumulation_report(cumulation);
	const struct row *row;
	uint64_t count = 0;

	cumulation_free(cumulation);
	test_defer(free_report, sum);
	for (size_t cursor = 0; (row = report_next_row(sum, &cursor)) != sum->total;)
		count += row->measurements[0].value;
	assert_int_equal(count, sum->total->measurements[0].value);
	return sum;
}

static void end_period(struct scene *scene, struct accumulator *accumulator,
		       struct cumulation *cumulation)
{
	scene_flush(scene, accumulator);
	cumulation_add(cumulation, scene_take_report(accumulator));
}

static void churn_leaves_the_living_and_the_largest_exits(void)
{
	for (enum view_kind kind = VIEW_THREAD; kind <= VIEW_PROCESS; kind++) {
		struct scene *scene = scene_new();
		struct cumulation cumulation = { 0 };
		struct accumulator *accumulator;
		const struct report *sum;
		uint64_t serial = 1;

		scene_event(scene, "event", ROLE_OTHER);
		accumulator = scene_accumulator(scene, &(struct view){ .kind = kind });
		for (int period = 0; period < 50; period++) {
			scene_slice(scene, .serial = 1, RAN(1));
			for (int i = 0; i < 100; i++)
				scene_slice(scene, .serial = ++serial, .state = ACCOUNT_EXITED,
					    .ends_process = true, RAN(period || i ? 100 : 7000));
			end_period(scene, accumulator, &cumulation);
		}
		sum = balanced_sum(&cumulation);
		assert_int_equal(sum->total->measurements[0].value, 50 + 4999 * 100 + 7000);
		assert_in_range(sum->row_count, CUMULATION_KEPT_EXITS,
				2 * CUMULATION_KEPT_EXITS + 1);
		assert_int_equal(sum->rows[0]->measurements[0].value, 7000);
		assert_int_equal(sum->rows[sum->row_count - 1]->measurements[0].value, 50);
	}
}

static void names_past_the_limit_stay_in_other(void)
{
	const int count = CUMULATION_OPEN_ROWS + 10;
	struct scene *scene = scene_new();
	struct cumulation cumulation = { 0 };
	struct accumulator *accumulator;
	const struct report *sum;

	scene_event(scene, "event", ROLE_OTHER);
	accumulator = scene_accumulator(scene, &(struct view){ .kind = VIEW_COMM });
	for (int i = 0; i < 2 * count; i++) {
		scene_slice(scene, .serial = (uint64_t)i + 1, .comm = test_format("n%d", i % count),
			    .state = ACCOUNT_EXITED, RAN(1));
		if (i % 100 == 0 || i == 2 * count - 1)
			end_period(scene, accumulator, &cumulation);
	}
	sum = balanced_sum(&cumulation);
	assert_int_equal(sum->row_count, CUMULATION_OPEN_ROWS);
	assert_int_equal(sum->rows[sum->row_count - 1]->measurements[0].value, 2);
	assert_int_equal(sum->other->measurements[0].value, 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(churn_leaves_the_living_and_the_largest_exits),
		TEST(names_past_the_limit_stay_in_other),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
