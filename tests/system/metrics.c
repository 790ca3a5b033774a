// SPDX-License-Identifier: MIT
/* A user's metrics over what real threads are known to have done. */
#include "support/bpfstat.h"
#include "support/reading.h"

#define SLEEPS "syscalls:sys_enter_clock_nanosleep"
#define METRICS "--metric 'per_sleep = " ORACLE " / " SLEEPS "' --metric surplus=" SLEEPS "-" ORACLE

static const json_t *unmarked_row(const struct report *report, const char *comm)
{
	const json_t *row = report_row(report, .comm = comm);

	if (rows_missed_switch(row))
		test_repeat("a switch of %s was missed", comm);
	return row;
}

static void metric_over_exact_events_is_exact_for_each_thread(void)
{
	const struct report *report = bpfstat_report(
		METRICS
		" -- actor thread [ name=eager calls=1001 repeat=8 [ nap=10 ] ]"
		" thread [ name=lazy calls=3 repeat=12 [ nap=10 ] ] thread [ name=awake calls=7 ]");

	assert_metric(unmarked_row(report, "eager"), "per_sleep", 125.125);
	assert_metric(unmarked_row(report, "eager"), "surplus", -993);
	assert_metric(unmarked_row(report, "lazy"), "per_sleep", 0.25);
	assert_metric(unmarked_row(report, "awake"), "surplus", -7);
	assert_null(row_metric(unmarked_row(report, "awake"), "per_sleep"));
}

static void metric_of_repeated_runs_is_that_of_their_means(void)
{
	const struct report *report = bpfstat_report(
		METRICS
		" -r 3 --by comm -- actor thread [ name=worker calls=10 repeat=4 [ nap=10 ] ]");

	assert_metric(unmarked_row(report, "worker"), "per_sleep", 2.5);
	assert_metric(unmarked_row(report, "worker"), "surplus", -6);
}

static void filtered_event_stands_in_only_if_the_plain_one_is_not_counted(void)
{
	const struct report *report =
		bpfstat_report("-e " ORACLE " --filter which==99 -e " ORACLE " --metric m=" ORACLE
			       " -- actor thread [ name=worker calls=10 ]");

	assert_metric(unmarked_row(report, "worker"), "m", 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(metric_over_exact_events_is_exact_for_each_thread),
		TEST(metric_of_repeated_runs_is_that_of_their_means),
		TEST(filtered_event_stands_in_only_if_the_plain_one_is_not_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
