// SPDX-License-Identifier: MIT
/* Who gets the room on the exporter's page, and where the counts of the others go. */
#include <string.h>

#include "base/owner.h"
#include "report/prometheus/budget.h"
#include "support/exposition.h"
#include "support/random.h"

#define OTHER_CPU "bpfstat_thread_cpu_seconds_total{process=\"[other]\",thread=\"[other]\"}"

/* ASan has it, but gcc has no header for it. */
size_t __sanitizer_get_current_allocated_bytes(void);

static void flood(struct fixture *fixture, size_t first, size_t end)
{
	char name[THREAD_NAME_SIZE];

	for (size_t number = first; number < end; number++) {
		ACT(fixture, number % MOST_THREADS, letters(name, number), name, .ns = 1000,
		    .faults = 1, .state = ACCOUNT_EXITED);
		if (fixture->count == MOST_THREADS)
			fixture_tick(fixture, 1);
	}
}

static void check_flood(struct fixture *fixture, size_t least_series)
{
	const struct metrics *page;
	size_t allocated;

	flood(fixture, 0, 5000);
	allocated = __sanitizer_get_current_allocated_bytes();
	flood(fixture, 5000, 100000);
	assert_int_equal(__sanitizer_get_current_allocated_bytes(), allocated);

	ACT(fixture, 0, "late", .cgroup = "/late", .ns = MS);
	page = fixture_settle(fixture);
	assert_between(page->count, least_series, 10000);
	assert_int_equal(metrics_get(page, HOST_FAULTS)->units, 100000);
	metrics_check_levels(page, 0);
	metrics_get(page, "bpfstat_cgroup_threads{cgroup=\"/late\"}");
	metrics_get(page, "bpfstat_process_threads{process=\"[other]\",cgroup=\"[other]\"}");

	/* What expires makes room. */
	fixture_tick(fixture, EXPIRY_SECONDS);
	ACT(fixture, 1, "newcomer", .ns = MS, .faults = 9);
	assert_int_equal(metrics_get(fixture_settle(fixture), FAULTS, "newcomer")->units, 9);
}

/* The levels that the flood does not reach leave their reserves empty: a sixth, or two eighths. */
static void flood_of_names_is_bounded_loses_nothing_and_leaves_room_for_cgroups(void)
{
	check_flood(START(.levels = { true, true, true, true }), 8000);
	check_flood(START(), 7500);
}

static void flood_within_a_long_interval_is_bounded_and_leaves_room_for_the_living(void)
{
	struct fixture *fixture = fixture_start((struct series_options){ 0 }, 1000);
	char name[THREAD_NAME_SIZE];
	const struct metrics *page;
	size_t allocated = 0;

	for (size_t second = 0; second < 100; second++) {
		if (second == 10)
			allocated = __sanitizer_get_current_allocated_bytes();
		ACT(fixture, 0, "daemon", .ns = MS, .faults = 1);
		for (uint32_t i = 1; i < MOST_THREADS; i++)
			ACT(fixture, i, letters(name, second * MOST_THREADS + i), .ns = 1000,
			    .faults = 1, .state = ACCOUNT_EXITED);
		fixture_snapshot(fixture, NS_PER_SECOND, false);
	}
	assert_true(__sanitizer_get_current_allocated_bytes() < 2 * allocated);
	page = fixture_settle(fixture);
	assert_int_equal(metrics_get(page, FAULTS, "daemon")->units, 100);
	assert_int_equal(metrics_get(page, HOST_FAULTS)->units, 100 * MOST_THREADS);
	metrics_check_levels(page, 0);
}

static void sleepers_leave_room_for_threads_that_run(void)
{
	struct fixture *fixture = fixture_start((struct series_options){ 0 }, 1000);
	char name[THREAD_NAME_SIZE];

	for (uint32_t account = 1; account < MOST_THREADS; account++)
		ACT(fixture, account, letters(name, account));
	ACT(fixture, 0, "runner", .ns = MS, .faults = 4);
	assert_int_equal(metrics_get(fixture_settle(fixture), FAULTS, "runner")->units, 4);
	metrics_check_levels(fixture_scrape(fixture), 0);
}

static void least_max_series_holds_the_fixed_part_of_the_page(void)
{
	struct series_options options = { .levels = { true, true, true, true } };
	const size_t least = prometheus_plan(&options, &fixture_events, 0);
	struct fixture *fixture = fixture_start(options, least);

	ACT(fixture, 0, "any", .ns = MS);
	/* Idle and unattributed have no threads to count. */
	assert_int_equal(fixture_settle(fixture)->count, least - 2);
}

static void odd_names_stay_distinct_series(void)
{
	const char *const names[] = { "a\"b", "a\\b",  "a\nb",    "a\\x0ab", "\xc3",
				      "\xc4", "\\xc3", "\033[2J", "",        "[other]" };
	struct fixture *fixture = fixture_start((struct series_options){ .no_fold = true }, 300);
	const struct metrics *page;

	for (uint32_t i = 0; i < ARRAY_SIZE(names); i++)
		ACT(fixture, i, names[i], names[i], .ns = MS, .faults = 1);
	fixture_tick(fixture, 1);
	flood(fixture, 0, 100);
	page = fixture_settle(fixture);
	metrics_check_levels(page, 0);
	assert_lacks(page->text, "\033");
	metrics_get(page, "bpfstat_thread_threads{process=\"a\\\"b\",thread=\"a\\\"b\"}");
}

/* The thread level alone, with room for exactly so many rows. */
static struct fixture *start_with_rows(size_t rows)
{
	struct series_options options = { .levels = {
						  [LEVEL_HOST] = true, [LEVEL_THREAD] = true } };
	const size_t fixed = prometheus_plan(&options, &fixture_events, 0);

	return fixture_start(options, fixed + rows * options.row_size[LEVEL_THREAD]);
}

static uint64_t evictions(const struct metrics *page)
{
	return metrics_get(page, "bpfstat_page_evictions_total")->units;
}

static void assert_service_at_every_level(const struct metrics *page)
{
	metrics_get(page, "bpfstat_cgroup_threads{cgroup=\"/db\"}");
	metrics_get(page, "bpfstat_process_threads{process=\"db\",cgroup=\"/db\"}");
	metrics_get(page, "bpfstat_thread_threads{process=\"db\",thread=\"db\"}");
}

/* Before the churn, after each of its seconds, and after it. Any may be NULL. */
struct visitors {
	const char *before, *during, *after;
};

static void visit(struct fixture *fixture, const char *scraper)
{
	if (scraper)
		fixture_scrape_as(fixture, scraper);
}

static void check_service_after_churn(struct visitors visitors, struct deed job, bool has_names)
{
	struct fixture *fixture = fixture_start((struct series_options){ 0 }, 1000);
	char name[THREAD_NAME_SIZE];
	const struct metrics *page;

	fixture_tick(fixture, 1);
	visit(fixture, visitors.before);
	for (uint32_t i = 1; i <= 300; i++) {
		job.number = i;
		job.comm = job.process = has_names ? letters(name, i) : "job";
		job.cgroup = has_names ? "/jobs" : test_format("/job-%u", i);
		fixture_act(fixture, job);
		if (i % 100)
			continue;
		fixture_tick(fixture, 1);
		visit(fixture, visitors.during);
	}
	visit(fixture, visitors.after);
	for (int scrapes = 1; scrapes <= 2; scrapes++) {
		ACT(fixture, 0, "db", "db", "/db", .ns = 1000 * MS);
		fixture_tick(fixture, 1);
		page = fixture_scrape(fixture);
	}
	assert_service_at_every_level(page);
	assert_true(evictions(page) > 0);
	if (job.ns <= SERIES_TRIVIAL_NS || !(visitors.during || visitors.after))
		metrics_check_levels(fixture_scrape(fixture), 0);
}

static void busy_service_gets_every_level_whatever_filled_the_page_and_whoever_came(void)
{
	const struct visitors visitors[] = {
		{ 0 },
		{ .before = "curl" },
		{ .after = "curl" },
		{ "usual", "usual", NULL },
		{ "curl", "usual", "wget" },
	};
	const struct deed jobs[] = {
		{ .ns = MS, .faults = 3, .state = ACCOUNT_EXITED },
		{ .ns = 100 * MS, .faults = 3, .state = ACCOUNT_EXITED },
		{ .ns = MS, .faults = 3 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(visitors); i++)
		for (size_t job = 0; job < ARRAY_SIZE(jobs); job++)
			for (int has_names = 0; has_names <= 1; has_names++)
				check_service_after_churn(visitors[i], jobs[job], has_names);
}

static void heaviest_newcomers_of_an_interval_come_first(void)
{
	struct fixture *fixture = start_with_rows(2);
	char name[THREAD_NAME_SIZE];
	const struct metrics *page;

	for (uint32_t i = 0; i < 10; i++)
		ACT(fixture, i, letters(name, i), .ns = i == 3 || i == 6 ? 2 * MS : MS);
	page = fixture_settle(fixture);
	metrics_get(page, THREADS, letters(name, 3));
	metrics_get(page, THREADS, letters(name, 6));
	assert_int_equal(metrics_get(page, OTHER_CPU)->units, 8 * MS);
}

static void neither_equals_nor_trivial_newcomers_evict(void)
{
	struct fixture *fixture = start_with_rows(2);

	for (uint64_t second = 0; second < 200; second++) {
		ACT(fixture, 0, "a", .ns = 200 * MS);
		ACT(fixture, 1, "b", .ns = 200 * MS);
		ACT(fixture, 2, "c", .ns = (second ? 100 + second % 2 * 400 : 1) * MS);
		fixture_settle(fixture);
	}
	assert_int_equal(evictions(fixture_scrape(fixture)), 0);

	fixture = start_with_rows(1);
	ACT(fixture, 0, "dead", .ns = 1, .state = ACCOUNT_EXITED);
	fixture_settle(fixture);
	ACT(fixture, 0, "light", .ns = BUDGET_HEAVY_NS - 1);
	assert_int_equal(evictions(fixture_settle(fixture)), 0);
	ACT(fixture, 0, "light", .ns = 1);
	assert_int_equal(evictions(fixture_settle(fixture)), 1);
}

static void dead_rows_go_before_live_ones_and_small_totals_before_large(void)
{
	struct fixture *fixture = start_with_rows(3);
	const struct metrics *page;

	ACT(fixture, 0, "asleep", .ns = MS);
	ACT(fixture, 1, "large", .ns = 3 * MS, .state = ACCOUNT_EXITED);
	ACT(fixture, 2, "small", .ns = 2 * MS, .state = ACCOUNT_EXITED);
	fixture_settle(fixture);
	ACT(fixture, 3, "busy", .ns = 1000 * MS);
	page = fixture_settle(fixture);
	assert_lacks(page->text, "small");
	assert_int_equal(metrics_get(page, OTHER_CPU)->units, 2 * MS);
}

static void long_wait_that_has_been_served_never_goes_to_other(void)
{
	struct fixture *fixture = start_with_rows(1);
	struct thread_sample *starved =
		ACT(fixture, 0, "starved", .ns = MS, .state = ACCOUNT_EXITED);
	const struct metrics *page;

	starved->usage.readings[2].count = 9000 * MS; /* runqueue-wait */
	assert_int_equal(metrics_sum(fixture_settle(fixture),
				     "bpfstat_thread_runqueue_wait_seconds_total", "starved"),
			 9000 * MS);
	ACT(fixture, 1, "busy", .ns = 1000 * MS);
	page = fixture_settle(fixture);
	assert_lacks(page->text, "starved");
	assert_int_equal(metrics_sum(page, "bpfstat_thread_runqueue_wait_seconds_total", "[other]"),
			 0);
}

static void large_total_leaves_once_both_scrapers_have_it_and_never_goes_to_other(void)
{
	struct fixture *fixture = start_with_rows(1);
	const struct metrics *page;

	/* Hours ago it was busy. Now it ticks, so no page is ever its last by itself. */
	ACT(fixture, 0, "daemon", .ns = 1000 * MS, .faults = 1000);
	fixture_tick(fixture, 1);
	for (int minute = 0; minute < 8; minute++) {
		fixture_tick(fixture, 60);
		fixture_scrape_as(fixture, "slow");
		fixture_scrape(fixture);
	}
	ACT(fixture, 0, "daemon", .ns = 1000, .faults = 1);
	fixture_tick(fixture, 1);
	for (int second = 0; second < 30; second++) {
		ACT(fixture, 0, "daemon", .ns = 1000, .faults = 1);
		ACT(fixture, 1, "busy", .ns = 1000 * MS);
		assert_lacks(fixture_settle(fixture)->text, "thread=\"busy\"");
	}
	assert_int_equal(metrics_get(fixture_scrape_as(fixture, "slow"), FAULTS, "daemon")->units,
			 1001);

	ACT(fixture, 1, "busy", .ns = 1000 * MS);
	page = fixture_settle(fixture);
	metrics_get(page, THREADS, "busy");
	assert_int_equal(metrics_sum(page, "bpfstat_thread_events_total", "page-faults"), 30);
	assert_int_equal(metrics_get(page, HOST_FAULTS)->units, 1031);
}

static void same_row_stays_frozen_until_scrapers_out_of_step_have_both_been(void)
{
	struct fixture *fixture = start_with_rows(2);
	const struct metrics *page = NULL;

	for (uint64_t second = 0; second < 45; second++) {
		/* Each is the lighter in turn, and the newcomer runs only now and then. */
		ACT(fixture, second % 2, second % 2 ? "a" : "b", .ns = (second ? 20 : 10) * MS);
		ACT(fixture, 1 - second % 2, second % 2 ? "b" : "a", .ns = 1000);
		if (second >= 30 && second % 4 == 2)
			ACT(fixture, 2, "busy", .ns = 1000 * MS);
		fixture_tick(fixture, 1);
		if (second % 5 == 0)
			page = fixture_scrape_as(fixture, second % 10 ? "odd" : "even");
	}
	metrics_get(page, THREADS, "busy");
}

/* Both levels are full: threads have taken all that they could, and cgroups their reserve. */
static struct fixture *start_with_two_full_levels(uint64_t thread_ns, uint64_t cgroup_ns)
{
	struct fixture *fixture = fixture_start(
		(struct series_options){
			.levels = { [LEVEL_CGROUP] = true, [LEVEL_THREAD] = true } },
		400);
	char name[THREAD_NAME_SIZE];

	for (uint32_t i = 1; i < 100; i++)
		ACT(fixture, i, letters(name, i), .ns = thread_ns);
	fixture_tick(fixture, 1);
	for (uint32_t i = 100; i < 120; i++)
		ACT(fixture, i, letters(name, 1), .cgroup = test_format("/%u", i), .ns = cgroup_ns);
	fixture_tick(fixture, 1);
	return fixture;
}

static void level_takes_room_from_another_but_not_its_reserve(void)
{
	struct fixture *fixture = start_with_two_full_levels(MS, 40 * MS);

	ACT(fixture, 1, "b", .cgroup = "/db", .ns = 100 * MS);
	metrics_get(fixture_settle(fixture), "bpfstat_cgroup_threads{cgroup=\"/db\"}");

	fixture = start_with_two_full_levels(40 * MS, MS);
	ACT(fixture, 0, "busy", .ns = 1000 * MS);
	assert_int_equal(evictions(fixture_settle(fixture)), 1);
	metrics_get(fixture_scrape(fixture), THREADS, "busy");
}

static void burst_among_a_flood_within_one_interval_gets_its_series(void)
{
	struct fixture *fixture = start_with_rows(10);
	char name[THREAD_NAME_SIZE];

	flood(fixture, 0, MOST_THREADS);
	for (size_t second = 1; second <= 6; second++) {
		if (second == 1)
			ACT(fixture, 0, "burst", .ns = 900 * MS, .faults = 7,
			    .state = ACCOUNT_EXITED);
		for (uint32_t i = 1; i < MOST_THREADS; i++)
			ACT(fixture, i, letters(name, second * MOST_THREADS + i), .ns = 1000,
			    .state = ACCOUNT_EXITED);
		fixture_snapshot(fixture, NS_PER_SECOND, false);
	}
	assert_int_equal(metrics_get(fixture_settle(fixture), FAULTS, "burst")->units, 7);
}

/* What increase() finds over all series of the thread level. A series starts at its first sample.
 */
static uint64_t increase(const struct metrics *earlier, const struct metrics *later)
{
	const char *name = "bpfstat_thread_cpu_seconds_total{";
	uint64_t sum = 0;

	for (const struct metric_sample *is = later->samples; is < later->samples + later->count;
	     is++) {
		const struct metric_sample *was = strncmp(is->series, name, strlen(name)) ?
							  NULL :
							  metrics_find(earlier, "%s", is->series);

		if (was)
			sum += is->units >= was->units ? is->units - was->units : is->units;
	}
	return sum;
}

/* Ten busy threads at a time, each of which then only ticks, or exits. Returns their time. */
static uint64_t take_turns(struct fixture *fixture, struct random *random, size_t step)
{
	char name[THREAD_NAME_SIZE];
	uint64_t sum = 0;

	for (size_t number = step > 100 ? step - 100 : 0; number <= step; number++) {
		const uint64_t ns =
			step - number < 10 ? random_below(random, 1 + (MS << number % 11)) : 1000;
		const bool exits = number % 2 && step - number == 9;

		if (number % 2 && step - number > 9)
			continue;
		ACT(fixture, (uint32_t)number, letters(name, number), .ns = ns,
		    .state = exits ? ACCOUNT_EXITED : ACCOUNT_ALIVE);
		sum += ns;
	}
	return sum;
}

static void each_scraper_finds_all_the_time_and_hardly_more_through_evictions(void)
{
	static const char *const names[] = { "often", "rarely" };
	static const size_t periods[] = { 3, 7 }, busy_steps = 400;
	struct fixture *fixture = start_with_rows(20);
	struct random random = random_seeded();
	const struct metrics *pages[2] = { 0 };
	uint64_t truth = 0, found[2] = { 0 };

	for (size_t step = 0; step < busy_steps + 40; step++) {
		if (step > 7 && step < busy_steps)
			truth += take_turns(fixture, &random, step);
		fixture_tick(fixture, 5);
		for (size_t i = 0; i < 2; i++) {
			const struct metrics *earlier = pages[i];

			if (step % periods[i])
				continue;
			pages[i] = fixture_scrape_as(fixture, names[i]);
			found[i] += earlier ? increase(earlier, pages[i]) : 0;
		}
	}
	assert_true(evictions(pages[0]) > 20);
	for (size_t i = 0; i < 2; i++)
		assert_between(found[i], truth, truth + evictions(pages[i]) * SERIES_TRIVIAL_NS);
}

static size_t warnings;

static void count_warning(enum log_level level, const char *text)
{
	warnings += level == LOG_LEVEL_WARNING && strstr(text, "--max-series");
}

static void restore_owner(void *saved)
{
	owner = *(const struct owner *)saved;
}

static void full_page_is_logged_once_and_not_for_sleepers(void)
{
	static struct owner saved;
	struct fixture *fixture = start_with_rows(4);
	char name[THREAD_NAME_SIZE];

	saved = owner;
	test_defer(restore_owner, &saved);
	owner.log = count_warning;
	for (uint32_t i = 0; i < 10; i++)
		ACT(fixture, i, letters(name, i));
	fixture_tick(fixture, 1);
	assert_int_equal(warnings, 0);
	flood(fixture, 0, (size_t)3 * MOST_THREADS);
	assert_int_equal(warnings, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(flood_of_names_is_bounded_loses_nothing_and_leaves_room_for_cgroups),
		TEST(flood_within_a_long_interval_is_bounded_and_leaves_room_for_the_living),
		TEST(sleepers_leave_room_for_threads_that_run),
		TEST(least_max_series_holds_the_fixed_part_of_the_page),
		TEST(odd_names_stay_distinct_series),
		TEST(busy_service_gets_every_level_whatever_filled_the_page_and_whoever_came),
		TEST(heaviest_newcomers_of_an_interval_come_first),
		TEST(neither_equals_nor_trivial_newcomers_evict),
		TEST(dead_rows_go_before_live_ones_and_small_totals_before_large),
		TEST(long_wait_that_has_been_served_never_goes_to_other),
		TEST(large_total_leaves_once_both_scrapers_have_it_and_never_goes_to_other),
		TEST(same_row_stays_frozen_until_scrapers_out_of_step_have_both_been),
		TEST(level_takes_room_from_another_but_not_its_reserve),
		TEST(burst_among_a_flood_within_one_interval_gets_its_series),
		TEST(each_scraper_finds_all_the_time_and_hardly_more_through_evictions),
		TEST(full_page_is_logged_once_and_not_for_sleepers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
