// SPDX-License-Identifier: MIT
/* Hardware counts against a loop of known length, with enough counters and with too few. */
#include <string.h>

#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/pmu.h"
#include "support/reading.h"

#define SHORT_LOOP 10000
#define SHORT_THREADS 4

/* Real hardware is quicker, and its rate varies. */
#define LONG_LOOP (machine_scale(10, 1) * 300000000L)
#define ESTIMATE_PERCENT machine_scale(10, 1)

/* Nine on the guest's six counters. */
static int too_many(int counters)
{
	return counters * 3 / 2;
}

static void each_thread_has_its_own_exact_instruction_count(void)
{
	const long loops[] = { 20000000, 50000000, 100000000, 200000000 };
	const struct report *report;

	require_pmu();
	report = bpfstat_report("-e instructions:u -- loop %ld %ld %ld %ld", loops[0], loops[1],
				loops[2], loops[3]);
	for (size_t i = 0; i < ARRAY_SIZE(loops); i++) {
		const json_t *row = report_row(report, .comm = test_format("loop-%zu", i));

		assert_reading(row, "instructions:u", "exact", NULL);
		assert_value_near(row, "instructions:u", loops[i], 0.1);
	}
}

static void default_events_give_a_measured_ipc(void)
{
	const json_t *row, *ipc;

	require_pmu();
	row = report_row(bpfstat_report("-- loop 50000000"), .comm = "loop-0");
	ipc = json_object_get(json_object_get(row, "metrics"), "ipc");
	assert_true(rows_count(row, "cycles") > 0);
	assert_true(json_is_false(json_object_get(ipc, "estimate")));
	assert_between(json_number_value(json_object_get(ipc, "value")) *
			       (double)rows_count(row, "cycles") /
			       (double)rows_count(row, "instructions"),
		       0.99, 1.01);
}

static void multiplexed_copies_each_estimate_the_loop(void)
{
	const int counters = require_pmu(), copies = too_many(counters);
	const struct report *report =
		bpfstat_report("-e %s -- loop %ld", pmu_copies(copies), LONG_LOOP);
	const json_t *row = report_row(report, .comm = "loop-0");
	double busy_counters = 0;

	for (int i = 0; i < copies; i++) {
		assert_reading(row, pmu_copy(i), "scaled", "multiplexed");
		assert_reading(report_total(report), pmu_copy(i), "scaled", "multiplexed");
		assert_true(rows_sum(row, pmu_copy(i), "slices_with_gap") > 0);
		assert_value_near(row, pmu_copy(i), LONG_LOOP, ESTIMATE_PERCENT);
		busy_counters += row_coverage(row, pmu_copy(i));
	}
	assert_between(busy_counters, counters * 0.95, counters * 1.01);
}

static void gaps_show_in_the_intervals_too(void)
{
	const int copies = too_many(require_pmu());
	const struct report *report =
		bpfstat_report("-I 100 --summary -e %s -- loop %ld", pmu_copies(copies), LONG_LOOP);
	const json_t *second = report_row(report, .comm = "loop-0", .interval = 2);
	const json_t *whole = report_row(report, .comm = "loop-0", .summary = true);

	for (int i = 0; i < copies; i++) {
		assert_reading(second, pmu_copy(i), "scaled", "multiplexed");
		assert_int_equal(rows_count(report_rows(report, .comm = "loop-0"), pmu_copy(i)),
				 rows_count(whole, pmu_copy(i)));
		assert_value_near(whole, pmu_copy(i), LONG_LOOP, ESTIMATE_PERCENT);
	}
}

/* The kernel rotates events every few milliseconds, and these threads live for far less. */
static const json_t *count_short_threads(const char *wrapper, int copies)
{
	const char *loops = "";
	const struct report *report;
	const json_t *rows;

	for (int i = 0; i < SHORT_THREADS; i++)
		loops = test_format("%s %d", loops, SHORT_LOOP);
	report = counting_stop(
		counting_spawn(wrapper, "-e %s -- loop -s %s", pmu_copies(copies), loops));
	rows = report_rows(report, .comm = "loop-*");
	assert_row_count(report, rows, SHORT_THREADS);
	return rows;
}

static void thread_that_ran_inside_a_gap_is_not_counted(void)
{
	const int copies = too_many(require_pmu());
	const json_t *rows = count_short_threads("", copies);
	int not_counted = 0;

	for (int i = 0; i < SHORT_THREADS * copies; i++) {
		const json_t *row = json_array_get(rows, i / copies);
		const char *event = pmu_copy(i % copies);

		if (rows_sum(row, event, "running_ns"))
			continue;
		assert_reading(row, event, "not-counted", "multiplexed");
		assert_true(row_value_is_null(row, event));
		assert_true(rows_sum(row, event, "enabled_ns") > 0);
		not_counted++;
	}
	assert_true(not_counted > 0);
}

static void without_the_helper_multiplexing_is_admitted_and_zeros_are_null(void)
{
	const int copies = too_many(require_pmu());
	const json_t *rows = count_short_threads("env BPFSTAT_NO_READ_VALUE=1", copies);
	int nulls = 0;

	for (int i = 0; i < SHORT_THREADS * copies; i++) {
		const json_t *row = json_array_get(rows, i / copies);
		const char *event = pmu_copy(i % copies);

		/* Only an event that kept its counter throughout may be called exact. */
		if (!strcmp(row_status(row, event), "exact")) {
			assert_true(rows_count(row, event) >= SHORT_LOOP);
			continue;
		}
		assert_reading(row, event, "approximate", "coverage-unknown");
		assert_int_equal(row_value_is_null(row, event), !rows_count(row, event));
		nulls += row_value_is_null(row, event);
	}
	assert_true(nulls > 0);
}

static void without_the_helper_events_that_fit_are_exact(void)
{
	const int copies = require_pmu();
	const struct report *report = counting_stop(counting_spawn(
		"env BPFSTAT_NO_READ_VALUE=1", "-e %s -- loop 50000000", pmu_copies(copies)));
	const json_t *row = report_row(report, .comm = "loop-0");

	for (int i = 0; i < copies; i++) {
		assert_reading(row, pmu_copy(i), "exact", NULL);
		assert_value_near(row, pmu_copy(i), 50000000, 0.1);
	}
}

static struct process *count_with(const char *wrapper, const char *options, int copies)
{
	return process_run("%s bpfstat %s -e %s -- loop %ld", wrapper, options, pmu_copies(copies),
			   LONG_LOOP / 3);
}

static void min_coverage_fails_only_a_run_that_falls_short(void)
{
	const int counters = require_pmu(), copies = too_many(counters);
	struct process *short_of_it = count_with("", "--min-coverage 90", copies);

	assert_status(short_of_it, 3);
	assert_contains(short_of_it->err.text, "--min-coverage");
	assert_status(count_with("", "--min-coverage 40", copies), 0);
	assert_status(count_with("", "--min-coverage 100", counters), 0);
}

static void min_coverage_is_not_met_by_a_coverage_that_is_unknown(void)
{
	const int copies = too_many(require_pmu());

	assert_status(count_with("env BPFSTAT_NO_READ_VALUE=1", "--min-coverage 90", copies), 3);
}

static void table_marks_estimates_and_names_the_cure(void)
{
	const char *table = count_with("", "", too_many(require_pmu()))->err.text;

	assert_contains(table, "Estimated from part of the time");
	assert_contains(table, "coverage");
	assert_contains(table, "Worst hit: ");
	assert_contains(table, "nmi_watchdog");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_thread_has_its_own_exact_instruction_count),
		TEST(default_events_give_a_measured_ipc),
		TEST(multiplexed_copies_each_estimate_the_loop),
		TEST(gaps_show_in_the_intervals_too),
		TEST(thread_that_ran_inside_a_gap_is_not_counted),
		TEST(without_the_helper_multiplexing_is_admitted_and_zeros_are_null),
		TEST(without_the_helper_events_that_fit_are_exact),
		TEST(min_coverage_fails_only_a_run_that_falls_short),
		TEST(min_coverage_is_not_met_by_a_coverage_that_is_unknown),
		TEST(table_marks_estimates_and_names_the_cure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
