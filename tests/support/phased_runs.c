// SPDX-License-Identifier: MIT
#include "support/phased_runs.h"

#include <math.h>

#include "support/bpfstat.h"
#include "support/pmu.h"

const struct report *phased_report(struct phased_run *run, int seed)
{
	run->copies = require_pmu() * 3 / 2;
	return bpfstat_report("--by comm %s -e instructions/name=" TRUTH
			      "/uD,%s -- phases %d %d %s",
			      run->options ? run->options : "", pmu_copies(run->copies), seed,
			      run->milliseconds ? run->milliseconds : RUN_MS, run->load);
}

void phased_add_row(struct score *score, const json_t *row, int copies)
{
	assert_string_equal(row_status(row, TRUTH), "exact");
	for (int i = 0; i < copies; i++) {
		const json_t *margin = json_object_get(row_reading(row, pmu_copy(i)), "margin");

		assert_string_equal(row_status(row, pmu_copy(i)), "scaled");
		score_add(score, (double)rows_sum(row, pmu_copy(i), "value"),
			  json_is_null(margin) ? NAN : json_number_value(margin),
			  (double)rows_count(row, TRUTH));
	}
}

static void add_scaled_by_time(struct score *score, const json_t *row, int copies)
{
	for (int i = 0; i < copies; i++) {
		const char *copy = pmu_copy(i);

		score_add(score,
			  (double)rows_count(row, copy) *
				  (double)rows_sum(row, copy, "enabled_ns") /
				  (double)rows_sum(row, copy, "running_ns"),
			  NAN, (double)rows_count(row, TRUTH));
	}
}

struct score phased_score(struct phased_run *run, unsigned int least_estimates)
{
	struct score score = { 0 };

	for (int seed = 1; score.estimates < least_estimates; seed++) {
		const json_t *row = report_row(phased_report(run, seed), .comm = "phase-worker");

		phased_add_row(&score, row, run->copies);
		add_scaled_by_time(&run->by_time, row, run->copies);
	}
	score_print(&score, test_format("%s%s%s", run->load, run->options ? " " : "",
					run->options ? run->options : ""));
	return score;
}

const char *load_with_period(int milliseconds)
{
	const int user_us = milliseconds * 1000 / 3;

	return test_format("%d %d", user_us, milliseconds * 1000 - user_us);
}
