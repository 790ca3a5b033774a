// SPDX-License-Identifier: MIT
/* A user's metrics over events that take turns, against a pinned copy of the same event. */
#include <math.h>

#include "support/bpfstat.h"
#include "support/phased_runs.h"
#include "support/pmu.h"
#include "support/reading.h"

#define SEEDS 3

/* Each ends in one copy. That counts what TRUTH does, so the formula's true value is known. */
static const struct formula {
	const char *start;
	double times_truth;
	double constant;
} formulas[] = {
	{ "100*" TRUTH "/", 0, 100 },
	{ "3*" TRUTH "-", 2, 0 },
	{ "1/" TRUTH "*", 0, 1 },
};

static void score_metric(struct score *score, const json_t *metric, double truth)
{
	const json_t *margin = json_object_get(metric, "margin");

	assert_string_equal(member_string(metric, "status"), "scaled");
	score_add(score, json_number_value(json_object_get(metric, "value")),
		  json_is_null(margin) ? NAN : json_number_value(margin), truth);
}

static struct score score_of(const char *load)
{
	const int copies = require_pmu() * 3 / 2;
	struct phased_run run = { .load = load, .options = "" };
	struct score score = { 0 };

	for (int copy = 0; copy < copies; copy++)
		run.options =
			test_format("%s --metric m%d=%s%s", run.options, copy,
				    formulas[copy % ARRAY_SIZE(formulas)].start, pmu_copy(copy));
	for (int seed = 1; seed <= SEEDS; seed++) {
		const json_t *row = report_row(phased_report(&run, seed), .comm = "phase-worker");

		for (int copy = 0; copy < copies; copy++) {
			const struct formula *formula = &formulas[copy % ARRAY_SIZE(formulas)];
			const json_t *metric = row_metric(row, test_format("m%d", copy));

			assert_true(member_boolean(metric, "estimate"));
			score_metric(&score, metric,
				     formula->times_truth * (double)rows_count(row, TRUTH) +
					     formula->constant);
		}
	}
	score_print(&score, load);
	return score;
}

/* The margins are for 95%. So few runs can only show that they are not far from it. */
static void metric_over_multiplexed_events_has_a_margin_that_holds(void)
{
	const struct score steady = score_of(LOAD_STEADY), phased = score_of(LOAD_PHASED);

	assert_between(score_hits(&steady), 75, 100);
	assert_between(steady.widest_margin, 0.01, machine_is_guest() ? 3 : 20);
	assert_between(score_not_wrong(&phased), 70, 100);
	assert_between(phased.with_margin, phased.estimates / 2.0, phased.estimates);
	assert_between(score_mean_error(&phased), 1, 100);
}

/* Apart, the two would each be several percent off on this load. */
static void events_of_one_metric_count_at_the_same_instants(void)
{
	struct phased_run run = { .load = LOAD_PHASED, .options = "--metric same=copy0/copy2" };
	const json_t *row = report_row(phased_report(&run, 1), .comm = "phase-worker");
	const json_t *same = row_metric(row, "same");

	assert_int_equal(rows_sum(row, "copy0", "running_ns"),
			 rows_sum(row, "copy2", "running_ns"));
	assert_string_equal(member_string(same, "status"), "scaled");
	assert_false(member_boolean(same, "estimate"));
	assert_between(json_number_value(json_object_get(same, "value")), 0.999, 1.001);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(metric_over_multiplexed_events_has_a_margin_that_holds),
		TEST(events_of_one_metric_count_at_the_same_instants),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
