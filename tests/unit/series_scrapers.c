// SPDX-License-Identifier: MIT
/* What each scraper gets: the 0 of a new series, and the last value of one that expires. */
#include <stdio.h>

#include "base/memory.h"
#include "support/exposition.h"
#include "support/random.h"

static uint64_t faults_for(struct fixture *fixture, const char *scraper, const char *thread)
{
	return metrics_get(fixture_scrape_as(fixture, scraper), FAULTS, thread)->units;
}

static void new_series_is_first_zero_for_each_scraper_but_the_host_has_its_counts(void)
{
	struct fixture *fixture = START();
	const struct metrics *page;

	ACT(fixture, 0, "old", .ns = MS, .faults = 1);
	fixture_settle(fixture);
	fixture_scrape_as(fixture, "second");
	ACT(fixture, 0, "old", .ns = MS, .faults = 10);
	ACT(fixture, 1, "burst", .ns = MS, .faults = 500, .state = ACCOUNT_EXITED);
	fixture_tick(fixture, 1);
	fixture_tick(fixture, 1);
	assert_int_equal(faults_for(fixture, "stranger", "burst"), 500);

	page = fixture_scrape(fixture);
	assert_int_equal(metrics_get(page, FAULTS, "burst")->units, 0);
	assert_int_equal(metrics_get(page, FAULTS, "old")->units, 11);
	assert_int_equal(metrics_get(page, HOST_FAULTS)->units, 511);
	assert_int_equal(metrics_sum(page, "bpfstat_process_events_total", "page-faults"), 511);
	metrics_check_levels(fixture_scrape(fixture), 0);

	assert_int_equal(faults_for(fixture, "second", "burst"), 0);
	assert_int_equal(faults_for(fixture, "second", "burst"), 500);
}

static void other_is_a_new_series_too(void)
{
	struct fixture *fixture = START();

	fixture_settle(fixture);
	ACT(fixture, 0, SERIES_OTHER, SERIES_OTHER, .ns = MS);
	fixture_tick(fixture, 1);
	for (uint64_t expected = 0; expected <= MS; expected += MS)
		assert_int_equal(
			metrics_get(
				fixture_scrape(fixture),
				"bpfstat_thread_cpu_seconds_total{process=\"[other]\",thread=\"[other]\"}")
				->units,
			expected);
}

static void idle_series_expires_and_returns_from_zero_with_its_threads(void)
{
	struct fixture *fixture = START();
	const struct metrics *page;

	ACT(fixture, 0, "rare", .ns = MS, .faults = 5);
	ACT(fixture, 1, "rare");
	fixture_settle(fixture);
	fixture_tick(fixture, EXPIRY_SECONDS - 1);
	assert_non_null(metrics_find(fixture_scrape(fixture), FAULTS, "rare"));

	fixture_tick(fixture, 1);
	page = fixture_scrape(fixture);
	assert_lacks(page->text, "rare");
	assert_int_equal(metrics_get(page, HOST_FAULTS)->units, 5);
	assert_int_equal(metrics_sum(page, "bpfstat_thread_threads", "[other]"), 2);

	ACT(fixture, 0, "rare", .ns = MS, .faults = 2);
	page = fixture_settle(fixture);
	assert_int_equal(metrics_get(page, FAULTS, "rare")->units, 2);
	assert_int_equal(metrics_get(page, THREADS, "rare")->units, 2);
	assert_int_equal(metrics_sum(page, "bpfstat_thread_threads", "[other]"), 0);
}

static void series_does_not_expire_before_somebody_has_had_its_counts(void)
{
	struct fixture *fixture = START();

	ACT(fixture, 0, "gone", .ns = MS, .faults = 5, .state = ACCOUNT_EXITED);
	fixture_tick(fixture, 1);
	fixture_tick(fixture, 10 * EXPIRY_SECONDS);
	assert_int_equal(faults_for(fixture, "usual", "gone"), 5);
	fixture_tick(fixture, 1);
	assert_lacks(fixture_scrape(fixture)->text, "gone");
}

/* Series expire at once, `slow` comes each minute, and a thread has just come and gone. */
static struct fixture *start_with_slow_scraper(void)
{
	struct fixture *fixture = START(.expiry_ns = NS_PER_SECOND);

	fixture_scrape_as(fixture, "slow");
	fixture_tick(fixture, 60);
	fixture_scrape_as(fixture, "slow");
	fixture_scrape_as(fixture, "curl");
	ACT(fixture, 0, "gone", .ns = MS, .faults = 5, .state = ACCOUNT_EXITED);
	return fixture;
}

static bool is_there_after(struct fixture *fixture, int seconds)
{
	while (--seconds)
		fixture_settle(fixture);
	return metrics_find(fixture_settle(fixture), FAULTS, "gone");
}

static void expiry_waits_for_each_regular_scraper(void)
{
	struct fixture *fixture = start_with_slow_scraper();

	for (uint64_t expected = 0; expected <= 5; expected += 5) {
		assert_true(is_there_after(fixture, 60));
		assert_int_equal(faults_for(fixture, "slow", "gone"), expected);
	}
	assert_false(is_there_after(fixture, 1));
}

static void expiry_does_not_wait_for_one_that_has_missed_two_scrapes(void)
{
	struct fixture *fixture = start_with_slow_scraper();

	assert_true(is_there_after(fixture, 125));
	assert_false(is_there_after(fixture, 35));
}

static void act_at_random(struct fixture *fixture, struct random *random, bool with_gaps)
{
	char name[THREAD_NAME_SIZE], process[THREAD_NAME_SIZE];

	for (uint32_t account = 0; account < 40; account++) {
		const uint64_t ns = random_below(random, 3) * random_below(random, 20 * MS);
		const uint64_t gap_ns = with_gaps ? ns * random_below(random, 4) / 3 : 0;

		ACT(fixture, account, letters(name, random_below(random, 60)),
		    letters(process, random_below(random, 5)), account % 2 ? "/a" : "/b", ns,
		    gap_ns, ns > gap_ns ? random_below(random, 1000) : 0,
		    random_below(random, 3) ? ACCOUNT_ALIVE : ACCOUNT_EXITED);
	}
}

static void counters_never_decrease_for_any_scraper_whenever_it_comes(void)
{
	static const char *const names[] = { "a", "b", "c" };
	struct random random = random_seeded();

	for (int with_gaps = 0; with_gaps <= 1; with_gaps++) {
		struct fixture *fixture = START();
		const struct metrics *pages[ARRAY_SIZE(names)] = { 0 };

		for (int step = 0; step < 300; step++) {
			const size_t who = random_below(&random, 4 * ARRAY_SIZE(names));
			const struct metrics *page;

			act_at_random(fixture, &random, with_gaps);
			fixture_snapshot(fixture, 100 * MS, random_below(&random, 2));
			if (who >= ARRAY_SIZE(names))
				continue;
			page = fixture_scrape_as(fixture, names[who]);
			if (pages[who])
				metrics_check_growth(pages[who], page);
			if (!with_gaps && !(pages[who] && metrics_has_new_series(pages[who], page)))
				metrics_check_levels(page, 0);
			pages[who] = page;
		}
	}
}

/* There is one edition a second. Returns the last whose series are not 0 for this visitor. */
static uint64_t visit(struct scrapers *scrapers, const char *key, uint64_t connection,
		      uint64_t second)
{
	struct scraper_id id = { .connection = connection };

	snprintf(id.key, sizeof(id.key), "%s", key);
	return scrapers_visit(scrapers, &id, second, second * NS_PER_SECOND).born_by;
}

static struct scrapers *no_scrapers(void)
{
	return test_own(xcalloc(1, sizeof(struct scrapers)));
}

static void twins_are_told_apart_by_connection_and_then_by_schedule(void)
{
	struct scrapers *scrapers = no_scrapers();

	assert_int_equal(visit(scrapers, "twin", 1, 10), 10);
	assert_int_equal(visit(scrapers, "twin", 2, 40), 40);
	assert_int_equal(visit(scrapers, "twin", 1, 70), 10);
	assert_int_equal(visit(scrapers, "twin", 2, 100), 40);
	scrapers_note_closed(scrapers, 1);
	scrapers_note_closed(scrapers, 2);
	assert_int_equal(visit(scrapers, "stranger", 3, 129), 129);
	assert_int_equal(visit(scrapers, "twin", 4, 130), 70);
	scrapers_note_closed(scrapers, 4);
	assert_int_equal(visit(scrapers, "twin", 5, 160), 100);
}

static void scraper_that_is_taken_for_its_twin_gets_no_zero_for_what_it_has_seen(void)
{
	for (int close_was_seen = 0; close_was_seen <= 1; close_was_seen++) {
		struct scrapers *scrapers = no_scrapers();

		visit(scrapers, "twin", 1, 10);
		visit(scrapers, "twin", 1, 70);
		visit(scrapers, "twin", 2, 80);
		visit(scrapers, "twin", 2, 95);
		scrapers_note_closed(scrapers, 1);
		if (close_was_seen)
			scrapers_note_closed(scrapers, 2);
		/* The second, late, just when the first is due. */
		assert_int_equal(visit(scrapers, "twin", 3, 130), 80);
	}
}

static void flood_of_strangers_pushes_out_no_scraper_that_comes_again(void)
{
	struct scrapers *scrapers = no_scrapers();

	visit(scrapers, "regular", 0, 1);
	visit(scrapers, "regular", 0, 61);
	visit(scrapers, "connected", 1, 62);
	for (int i = 0; i < 10 * SCRAPER_LIMIT; i++)
		visit(scrapers, test_format("stranger %d", i), 0, 63);
	assert_int_equal(visit(scrapers, "regular", 0, 121), 61);
	assert_int_equal(visit(scrapers, "connected", 1, 122), 62);
}

static void scrapers_beyond_the_limit_and_those_long_gone_get_true_values(void)
{
	struct scrapers *scrapers = no_scrapers();

	for (uint64_t second = 1; second <= 61; second += 60)
		for (int i = 0; i < SCRAPER_LIMIT; i++)
			visit(scrapers, test_format("%d", i), 0, second);
	visit(scrapers, "one more", 0, 62);
	assert_int_equal(visit(scrapers, "one more", 0, 63), 63);
	assert_int_equal(visit(scrapers, "0", 0, 121), 61);
	assert_int_equal(visit(scrapers, "0", 0, 2000), 2000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(new_series_is_first_zero_for_each_scraper_but_the_host_has_its_counts),
		TEST(other_is_a_new_series_too),
		TEST(idle_series_expires_and_returns_from_zero_with_its_threads),
		TEST(series_does_not_expire_before_somebody_has_had_its_counts),
		TEST(expiry_waits_for_each_regular_scraper),
		TEST(expiry_does_not_wait_for_one_that_has_missed_two_scrapes),
		TEST(counters_never_decrease_for_any_scraper_whenever_it_comes),
		TEST(twins_are_told_apart_by_connection_and_then_by_schedule),
		TEST(scraper_that_is_taken_for_its_twin_gets_no_zero_for_what_it_has_seen),
		TEST(flood_of_strangers_pushes_out_no_scraper_that_comes_again),
		TEST(scrapers_beyond_the_limit_and_those_long_gone_get_true_values),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
