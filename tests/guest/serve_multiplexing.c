// SPDX-License-Identifier: MIT
/* The exporter's series while a PMU multiplexes. */
#include <math.h>

#include "support/pmu.h"
#include "support/serve.h"

#define LOOP 1000000000L
/* The loops' first and last interval may each lie wholly in a gap, of 12 ms in their 2 s. */
#define TOLERANCE 0.02

static bool has_gone(const struct metrics *page)
{
	return metrics_find(page, "bpfstat_thread_threads{process=\"loop\",thread=\"loop-*\"}") &&
	       !metrics_sum(page, "bpfstat_thread_threads", "process=\"loop\"");
}

static double loops_value(const struct metrics *page, const char *metric, const char *event)
{
	return metrics_get(page,
			   "bpfstat_thread_%s{process=\"loop\",thread=\"loop-*\",event=\"%s\"}",
			   metric, event)
		->value;
}

static void check_estimate(const struct metrics *page, const char *event)
{
	const double share = loops_value(page, "events_total", event) / (2.0 * LOOP);
	const double coverage = loops_value(page, "event_running_seconds_total", event) /
				loops_value(page, "event_enabled_seconds_total", event);
	const double margin = loops_value(page, "events_margin_total", event) / (2.0 * LOOP);
	const double without_margin =
		loops_value(page, "event_without_margin_seconds_total", event) /
		loops_value(page, "event_enabled_seconds_total", event);

	print_message(
		"%s: %.4f +- %.4f of the truth, at a coverage of %.2f; %.2f without a margin\n",
		event, share, margin, coverage, without_margin);
	assert_between(share, 1 - TOLERANCE, 1 + TOLERANCE);
	assert_between(coverage, 0.5, 0.8);
	assert_between(margin, 1e-4, TOLERANCE);
	/* Now and then, one of the five intervals has none. */
	assert_between(without_margin, 0, 0.5);
	assert_between(fabs(share - 1), 0, margin + without_margin);
}

static void multiplexed_counters_never_decrease_and_estimate_the_loops(void)
{
	const int copies = require_pmu() * 3 / 2;
	struct serving *serving = serving_start("-I 400 -e %s", pmu_copies(copies));
	const struct metrics *page = serving_scrape(serving);
	int scrapes = 0;

	process_start("loop %ld %ld", LOOP, LOOP);
	for (; !has_gone(page); scrapes++) {
		const struct metrics *later = serving_scrape_after(serving, page);

		assert_true(scrapes < 10000);
		metrics_check_growth(page, later);
		page = later;
	}
	assert_true(scrapes >= 3);

	page = serving_settle(serving);
	metrics_check_levels(page, TOLERANCE);
	for (int copy = 0; copy < copies; copy++)
		check_estimate(page, pmu_copy(copy));
	serving_stop(serving);
}

static void margins_begin_when_somebody_else_takes_the_counters(void)
{
	const int counters = require_pmu();
	struct serving *serving = serving_start("-I 200 -e %s", pmu_copies(2));
	const struct metrics *page;

	serving_scrape(serving);
	competitor_start(counters - 1);
	process_output("loop %ld", LOOP);
	page = serving_settle(serving);
	assert_true(loops_value(page, "event_without_margin_seconds_total", pmu_copy(0)) > 0);
	assert_true(loops_value(page, "events_margin_total", pmu_copy(0)) > 0);
	serving_stop(serving);
}

static void time_in_which_nothing_was_counted_has_no_margin(void)
{
	const int counters = require_pmu();
	struct serving *serving = serving_start("-I 100 -e %s", pmu_copies(1));
	const struct metrics *page;
	double enabled;

	serving_scrape(serving);
	competitor_start(counters);
	process_output("loop %ld", LOOP / 4);
	page = serving_settle(serving);
	enabled = loops_value(page, "event_enabled_seconds_total", pmu_copy(0));
	assert_true(enabled > 0);
	assert_between(loops_value(page, "event_without_margin_seconds_total", pmu_copy(0)),
		       enabled, enabled);
	serving_stop(serving);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(multiplexed_counters_never_decrease_and_estimate_the_loops),
		TEST(margins_begin_when_somebody_else_takes_the_counters),
		TEST(time_in_which_nothing_was_counted_has_no_margin),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
