// SPDX-License-Identifier: MIT
/* The hit rates of docs/margins.md: margins against a pinned copy of the event. */
#include "support/phased_runs.h"

#define ESTIMATES ((unsigned int)test_setting("MARGIN_ESTIMATES", 200))
#define LEAST_HITS 90
#define WIDEST_STEADY_MARGIN 1.5
#define MARGIN_TO_ERROR 3.5
#define ROUNDING 1e-4

static struct score score_of(const char *load, const char *options)
{
	return phased_score(&(struct phased_run){ .load = load, .options = options }, ESTIMATES);
}

static void check_steady(const char *load, int milliseconds)
{
	const struct score score = phased_score(
		&(struct phased_run){ .load = load, .milliseconds = milliseconds }, ESTIMATES);

	assert_between(score_hits(&score), LEAST_HITS, 100);
	assert_between(score.widest_margin, 0, WIDEST_STEADY_MARGIN);
}

static void check_uneven(const char *load)
{
	const struct score score = score_of(load, NULL);

	assert_between(score_hits(&score), LEAST_HITS, 100);
	assert_between(score_mean_margin(&score), 0, MARGIN_TO_ERROR * score_mean_error(&score));
}

static void steady(void)
{
	check_steady(LOAD_STEADY, RUN_MS);
}

static void phased(void)
{
	check_uneven(LOAD_PHASED);
}

static void bursty(void)
{
	check_uneven(LOAD_BURSTY);
}

static void steady_in_short_threads(void)
{
	check_steady(LOAD_STEADY IN_SHORT_THREADS, RUN_MS);
}

static void phased_in_short_threads(void)
{
	check_uneven(LOAD_PHASED IN_SHORT_THREADS);
}

static void bursty_in_short_threads(void)
{
	check_uneven(LOAD_BURSTY IN_SHORT_THREADS);
}

/* These run for a third of the time, so the longer run has as much to count as the other loads. */
static void steady_in_sleeping_threads(void)
{
	const struct score score = score_of(LOAD_STEADY IN_SLEEPING_THREADS, NULL);

	assert_between(score_hits(&score), LEAST_HITS, 100);
	assert_between(score_mean_margin(&score), 0, WIDEST_STEADY_MARGIN);
	check_steady(LOAD_STEADY IN_SLEEPING_THREADS, 3 * RUN_MS);
}

static void phased_in_sleeping_threads(void)
{
	check_uneven(LOAD_PHASED IN_SLEEPING_THREADS);
}

static void bursty_in_sleeping_threads(void)
{
	check_uneven(LOAD_BURSTY IN_SLEEPING_THREADS);
}

static void check_period(int milliseconds)
{
	const struct score score = score_of(load_with_period(milliseconds), NULL);

	assert_between(score_not_wrong(&score), LEAST_HITS, 100);
}

/* In the guest, a round of turns lasts 36 ms. */
static void in_step_with_a_round(void)
{
	check_period(36);
}

static void in_step_with_half_a_round(void)
{
	check_period(18);
}

static void in_step_with_two_rounds(void)
{
	check_period(72);
}

static void reference_that_tracks_the_work(void)
{
	const char *const loads[] = { LOAD_STEADY, LOAD_PHASED, LOAD_BURSTY, load_with_period(36) };

	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		const struct score score = score_of(loads[i], "--reference cycles:u");

		assert_between(score.worst_error, 0, 1);
		assert_between(score_not_wrong(&score), LEAST_HITS, 100);
	}
}

/* The kernel's cycles rise when the user's instructions fall. */
static void reference_that_does_not(void)
{
	const char *const loads[] = { LOAD_PHASED, LOAD_BURSTY };

	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		struct phased_run run = { .load = loads[i], .options = "--reference cycles:k" };
		const struct score with = phased_score(&run, ESTIMATES);

		score_print(&run.by_time, "the same runs, scaled by time");
		assert_between(score_mean_error(&with), 0,
			       score_mean_error(&run.by_time) + ROUNDING);
		assert_between(score_hits(&with), LEAST_HITS, 100);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(steady),
		TEST(phased),
		TEST(bursty),
		TEST(steady_in_short_threads),
		TEST(phased_in_short_threads),
		TEST(bursty_in_short_threads),
		TEST(steady_in_sleeping_threads),
		TEST(phased_in_sleeping_threads),
		TEST(bursty_in_sleeping_threads),
		TEST(in_step_with_a_round),
		TEST(in_step_with_half_a_round),
		TEST(in_step_with_two_rounds),
		TEST(reference_that_tracks_the_work),
		TEST(reference_that_does_not),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
