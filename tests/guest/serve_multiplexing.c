// SPDX-License-Identifier: MIT
/* The exporter's series while a PMU multiplexes. */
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

	print_message("%s: %.4f of the truth, at a coverage of %.2f\n", event, share, coverage);
	assert_between(share, 1 - TOLERANCE, 1 + TOLERANCE);
	assert_between(coverage, 0.5, 0.8);
}

static void multiplexed_counters_never_decrease_and_estimate_the_loops(void)
{
	const int copies = require_pmu() * 3 / 2;
	struct serving *serving = serving_start("-I 100 -e %s", pmu_copies(copies));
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(multiplexed_counters_never_decrease_and_estimate_the_loops),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
