// SPDX-License-Identifier: MIT
/* How `doctor --verify` judges estimates: it fails bad ones, and good ones never by chance. */
#include "commands/doctor/verify/estimates.h"
#include "support/random.h"
#include "support/test.h"

#define COPIES 10
#define TRUTH 1000000
#define MOST_RUNS 8

/* Fills in the copies of one run. They start as right estimates with a margin of 5%. */
typedef void machine(struct measurement *copies, int run);

static struct random dice;
static int runs;

static struct finding examine(estimates_judge *judge, machine *fill)
{
	struct measurement copies[COPIES];
	const struct estimates estimates = { copies, COPIES, TRUTH };
	struct attempts attempts = { 0 };
	struct finding finding = { 0 };

	runs = 0;
	do {
		assert_true(runs < MOST_RUNS);
		for (int i = 0; i < COPIES; i++)
			copies[i] = (struct measurement){
				.raw = { .count = TRUTH / 2, .enabled_ns = 200, .running_ns = 100 },
				.value = TRUTH,
				.margin = TRUTH / 20,
				.has_value = true,
				.status = STATUS_SCALED,
			};
		fill(copies, runs++);
	} while (judge(&finding, &attempts, &estimates));
	assert_int_equal(!finding.text.hint[0], finding.status == FINDING_OK);
	return finding;
}

static void too_high(struct measurement *copies, UNUSED int run)
{
	for (int i = 0; i < COPIES; i++)
		copies[i].value = TRUTH * 1.02;
}

static void scattered(struct measurement *copies, UNUSED int run)
{
	for (int i = 0; i < COPIES; i++)
		copies[i].value = i % 2 ? TRUTH * 0.9 : TRUTH * 1.1;
}

static void bias_fails_the_values_and_scatter_the_margins(void)
{
	const struct finding biased = examine(estimates_judge_values, too_high);

	assert_int_equal(biased.status, FINDING_FAILED);
	assert_int_equal(biased.comparison.counted, 1020000);
	assert_int_equal(examine(estimates_judge_margins, too_high).status, FINDING_OK);
	assert_int_equal(examine(estimates_judge_values, scattered).status, FINDING_OK);
	assert_int_equal(examine(estimates_judge_margins, scattered).status, FINDING_FAILED);
}

/* The worst that true 95% intervals can do: in one run of twelve, just over half of them miss. */
static void unlucky(struct measurement *copies, UNUSED int run)
{
	if (random_below(&dice, 12))
		return;
	for (int i = 0; i <= COPIES / 2; i++)
		copies[i].value = TRUTH * 1.1;
}

static void sound_margins_do_not_fail_by_chance(void)
{
	int repeated = 0, failed = 0;

	dice = random_seeded();
	for (int i = 0; i < 10000; i++) {
		failed += examine(estimates_judge_margins, unlucky).status != FINDING_OK;
		repeated += runs > 1;
	}
	assert_between(repeated, 600, 1100);
	/* 0.04 are expected. */
	assert_between(failed, 0, 3);
}

static void mark(struct measurement *copies, enum reason reason)
{
	for (int i = 0; i < COPIES; i++) {
		copies[i].status = STATUS_APPROXIMATE;
		copies[i].reason = reason;
		copies[i].margin = MARGIN_UNKNOWN;
	}
}

static void wrong_once_and_then_marked(struct measurement *copies, int run)
{
	for (int i = 0; i < COPIES; i++)
		copies[i].value = TRUTH / 2;
	if (run)
		mark(copies, REASON_MISSED_SWITCH);
}

static void marked_once(struct measurement *copies, int run)
{
	if (!run)
		mark(copies, REASON_MISSED_SWITCH);
}

static void without_times(struct measurement *copies, UNUSED int run)
{
	mark(copies, REASON_COVERAGE_UNKNOWN);
}

static void marked_runs_prove_nothing(void)
{
	estimates_judge *const judges[] = { estimates_judge_values, estimates_judge_margins };

	for (size_t i = 0; i < ARRAY_SIZE(judges); i++) {
		struct finding finding = examine(judges[i], wrong_once_and_then_marked);

		assert_int_equal(finding.status, FINDING_UNKNOWN);
		assert_contains(finding.text.cause, "missed-switch");
		assert_false(finding.comparison.is_made);
		assert_int_equal(examine(judges[i], marked_once).status, FINDING_OK);

		finding = examine(judges[i], without_times);
		assert_int_equal(finding.status, FINDING_UNKNOWN);
		assert_contains(finding.text.hint, "kernel");
		assert_int_equal(runs, 1);
	}
}

static void never_waiting(struct measurement *copies, UNUSED int run)
{
	for (int i = 0; i < COPIES; i++) {
		copies[i].raw.running_ns = copies[i].raw.enabled_ns;
		copies[i].status = STATUS_EXACT;
		copies[i].margin = 0;
	}
}

static void copies_that_took_no_turns_prove_nothing(void)
{
	assert_int_equal(examine(estimates_judge_values, never_waiting).status, FINDING_UNKNOWN);
	assert_int_equal(examine(estimates_judge_margins, never_waiting).status, FINDING_UNKNOWN);
}

static void hiding_a_gap_once(struct measurement *copies, int run)
{
	if (run)
		return;
	copies[3].status = STATUS_EXACT;
	copies[3].value = TRUTH * 0.99;
}

static void wrong_count_that_is_called_exact_fails_at_once(void)
{
	assert_int_equal(examine(estimates_judge_values, hiding_a_gap_once).status, FINDING_FAILED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(bias_fails_the_values_and_scatter_the_margins),
		TEST(sound_margins_do_not_fail_by_chance),
		TEST(marked_runs_prove_nothing),
		TEST(copies_that_took_no_turns_prove_nothing),
		TEST(wrong_count_that_is_called_exact_fails_at_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
