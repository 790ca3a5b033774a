// SPDX-License-Identifier: MIT
/*
 * Margins on a real kernel. These runs are too few for a hit rate, so their bounds are far beyond
 * chance; `make test-margins` measures the rates.
 */
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/phased_runs.h"
#include "support/pmu.h"
#include "support/reading.h"
#include "support/serve.h"

#define STEADY_PERCENT (machine_is_guest() ? 1.5 : 10)

static bool has_margin(const json_t *row, const char *event)
{
	return json_is_integer(json_object_get(row_reading(row, event), "margin"));
}

static void check_steady(const json_t *row, int copies, double widest_percent)
{
	struct score score = { 0 };

	phased_add_row(&score, row, copies);
	assert_int_equal(score.with_margin, copies);
	assert_between(score.widest_margin, 0.01, widest_percent);
	assert_between(score.worst_error, 0, 2 * score.widest_margin);
}

static void steady_load_has_small_margins_in_each_interval_and_the_summary(void)
{
	struct phased_run run = { .load = LOAD_STEADY, .options = "-I 200 --summary" };
	const struct report *report = phased_report(&run, 1);

	check_steady(report_row(report, .comm = "phase-worker", .interval = 2), run.copies,
		     2 * STEADY_PERCENT);
	check_steady(report_row(report, .comm = "phase-worker", .summary = true), run.copies,
		     STEADY_PERCENT);
	check_steady(report_row(report, .type = "total", .summary = true), run.copies,
		     2 * STEADY_PERCENT);
}

static void short_threads_have_wide_margins_together_when_their_load_is_bursty(void)
{
	const struct score score =
		phased_score(&(struct phased_run){ .load = LOAD_BURSTY IN_SHORT_THREADS }, 27);

	assert_between(score_not_wrong(&score), 50, 100);
	assert_between(score_mean_margin(&score), 10, 100);
}

/* Left alone, the rotation would keep each copy at its place in the period: 60% off on average. */
static void lock_step_is_broken(void)
{
	struct phased_run run = { .load = load_with_period(36), .milliseconds = 3000 };
	const struct score score = phased_score(&run, 1);

	assert_between(score_mean_error(&score), 0, 35);
}

static void reference_fills_the_gaps_of_a_bursty_load(void)
{
	const struct score score = phased_score(
		&(struct phased_run){ .load = LOAD_BURSTY, .options = "--reference cycles:u" }, 1);

	assert_between(score.worst_error, 0, machine_scale(10, 1));
}

/* In the guest, the run ends one round into a block: too soon for some events to have a turn. */
static void ratio_within_a_group_has_a_margin_of_its_own(void)
{
	struct phased_run run = { .load = LOAD_STEADY, .options = "-e {cycles:u,instructions:u}" };
	const json_t *row = report_row(phased_report(&run, 1), .comm = "phase-worker");
	const json_t *ipc = json_object_get(json_object_get(row, "metrics"), "ipc");
	const double percent = 100 * json_number_value(json_object_get(ipc, "margin")) /
			       json_number_value(json_object_get(ipc, "value"));

	check_steady(row, run.copies, 2 * STEADY_PERCENT);
	assert_true(json_is_false(json_object_get(ipc, "estimate")));
	assert_between(percent, 1e-4, 2 * STEADY_PERCENT);
	assert_between(percent, 0,
		       row_margin_percent(row, "cycles:u") +
			       row_margin_percent(row, "instructions:u"));
}

static void thread_with_few_turns_has_no_margin(void)
{
	const int copies = require_pmu() * 3 / 2;
	const json_t *row =
		report_row(bpfstat_report("-e %s -- phases 1 24 " LOAD_STEADY, pmu_copies(copies)),
			   .comm = "phase-worker");

	for (int i = 0; i < copies; i++)
		assert_false(has_margin(row, pmu_copy(i)));
	assert_true(rows_sum(row, pmu_copy(0), "slices_with_gap") +
			    rows_sum(row, pmu_copy(copies / 2), "slices_with_gap") >
		    0);
}

static void margins_begin_when_somebody_else_takes_the_counters(void)
{
	const int counters = require_pmu();
	struct counting *counting = counting_start("-a -I 200 --by comm -e %s", pmu_copies(2));
	const json_t *rows;

	competitor_start(counters - 1);
	process_output("phases 1 900 " LOAD_STEADY);
	rows = report_rows(counting_stop(counting), .comm = "phase-worker");
	assert_false(has_margin(json_array_get(rows, 0), pmu_copy(0)));
	assert_true(has_margin(json_array_get(rows, json_array_size(rows) - 2), pmu_copy(0)));
}

/* Each runs too little in a block to tell that from bad luck. */
static void threads_that_share_a_cpu_have_no_margin_once_their_event_starves(void)
{
	const int counters = require_pmu();
	struct counting *counting = counting_start("-a --by comm -e %s", pmu_copies(counters + 1));
	struct process *load = process_start("phases 1 1200 600000 600000 threads=16");
	const json_t *row;

	usleep(650000);
	competitor_start(counters);
	process_finish(load);
	row = report_row(counting_stop(counting), .comm = "phase-worker");
	for (int copy = 0; copy <= counters; copy++) {
		assert_string_equal(row_status(row, pmu_copy(copy)), "scaled");
		assert_false(has_margin(row, pmu_copy(copy)));
	}
}

static void mean_of_short_runs_is_the_value_that_has_the_margin(void)
{
	struct phased_run run = { .load = LOAD_PHASED, .options = "-r 12", .milliseconds = 30 };
	const json_t *row = report_row(phased_report(&run, 1), .comm = "phase-worker");
	int compared = 0;

	for (int copy = 0; copy < run.copies; copy++) {
		const json_t *mean = json_object_get(row_reading(row, pmu_copy(copy)), "mean");

		if (!has_margin(row, pmu_copy(copy)))
			continue;
		assert_between(12 * json_number_value(mean) -
				       (double)rows_sum(row, pmu_copy(copy), "value"),
			       -1, 1);
		compared++;
	}
	assert_true(compared > 0);
}

static void stalls_take_no_descriptor_that_the_run_needs(void)
{
	const int copies = 2 * require_pmu() + 4;
	struct process *bpfstat =
		process_run("sh -c 'ulimit -n %d && exec bpfstat -e %s -- true'",
			    46 + (copies + 2) * machine_online_cpus(), pmu_copies(copies));

	assert_status(bpfstat, 0);
	assert_contains(bpfstat->err.text, "cannot open the events that vary those");
}

static void reader_rests_while_its_target_sleeps(void)
{
	const char *events = pmu_copies(require_pmu() + 1);
	const struct process *sleeper = actor_start("say=ready wait");
	struct counting *counting = counting_start("-p %d -e %s", sleeper->pid, events);
	uint64_t wakings;

	usleep(2000000);
	wakings = status_field(counting->process->pid, "voluntary_ctxt_switches", 10);
	usleep(1000000);
	wakings = status_field(counting->process->pid, "voluntary_ctxt_switches", 10) - wakings;
	assert_between(wakings, 0, 4);
	counting_stop(counting);
}

static void max_margin_fails_only_a_run_that_is_less_sure(void)
{
	const char *count =
		test_format("bpfstat -e %s --max-margin", pmu_copies(require_pmu() + 1));
	struct process *sure = process_run("%s 20 -- phases 1 300 " LOAD_STEADY, count);

	assert_status(sure, 0);
	assert_contains(sure->err.text, "The margin holds");
	assert_status(process_run("%s 1 -- phases 1 300 " LOAD_BURSTY, count), 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(steady_load_has_small_margins_in_each_interval_and_the_summary),
		TEST(short_threads_have_wide_margins_together_when_their_load_is_bursty),
		TEST(lock_step_is_broken),
		TEST(reference_fills_the_gaps_of_a_bursty_load),
		TEST(ratio_within_a_group_has_a_margin_of_its_own),
		TEST(thread_with_few_turns_has_no_margin),
		TEST(margins_begin_when_somebody_else_takes_the_counters),
		TEST(threads_that_share_a_cpu_have_no_margin_once_their_event_starves),
		TEST(mean_of_short_runs_is_the_value_that_has_the_margin),
		TEST(stalls_take_no_descriptor_that_the_run_needs),
		TEST(reader_rests_while_its_target_sleeps),
		TEST(max_margin_fails_only_a_run_that_is_less_sure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
