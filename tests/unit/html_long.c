// SPDX-License-Identifier: MIT
/* Pages of long, crowded and broken runs. */
#include <stdlib.h>
#include <string.h>

#include "support/page_run.h"
#include "support/random.h"

static void run_steadily(const struct page_run *run, size_t intervals, uint64_t ms)
{
	for (size_t i = 0; i < intervals; i++) {
		busy(run->scene, ms, .serial = 1);
		page_run_interval(run);
	}
}

static void holes_and_clock_steps_outlast_merging(void)
{
	struct page_run *run = page_run_start(scene_with_clock(), (struct view){ 0 });
	const char *page, *chart;

	run_steadily(run, 501, 200);
	page_run_lapse(run, LAPSE_REBOOT, 499);
	run_steadily(run, 500, 900);
	page_run_lapse(run, LAPSE_CLOCK_STEP, -3600);
	run_steadily(run, 500, 900);
	page = page_run_finish(run);
	chart = page_chart(page, "rows");

	assert_row(chart, "thread (1)", 500.5 / 2000, 0, 0.2);
	assert_blank(chart, "t0", 0.4);
	assert_row(chart, "thread (1)", 1000.5 / 2000, 0, 0.9);
	assert_contains(chart, "<rect class=\"hole\" x=\"25.050%\" width=\"24.950%\"");
	assert_contains(chart, "<line class=\"step\" x1=\"75.000%\"");
	assert_contains(page, "Note: a hole of 499s, from 2001-09-09 01:55:01");
	assert_contains(page, "Note: the clock stepped back by");
	/* 200 s after the start, and 200 s after the step to 01:11:40. */
	assert_contains(chart, "<text x=\"10.00%\" y=\"100%\" dy=\"18\">01:50<");
	assert_contains(chart, "<text x=\"85.00%\" y=\"100%\" dy=\"18\">01:15<");
	assert_contains(page_tooltip(chart, 1499.5 / 2000), "to 02:11:40\n");
	assert_contains(page_tooltip(chart, 1500.5 / 2000), "01:11:40 to");
}

static void a_hole_within_an_interval_is_drawn_over_it(void)
{
	struct page_run *run = page_run_start(scene_with_clock(), (struct view){ 0 });
	const struct lapse hole = { LAPSE_DAMAGED, START_NS + 500 * MS, START_NS + 3500 * MS,
				    3500 * MS };
	struct error error;
	const char *chart;

	assert_int_equal(writer_lapse(run->writer, &hole, &error), 0);
	run->scene->snapshot.time_ns = 4 * SECOND;
	run->scene->snapshot.realtime_ns = START_NS + 4 * SECOND;
	run_steadily(run, 1, 600);
	chart = page_chart(page_run_finish(run), "rows");
	assert_row(chart, "thread (1)", 0.1, 0, 0.6);
	assert_row(chart, "thread (1)", 0.9, 0, 0.6);
	assert_contains(strstr(chart, "<path"),
			"<rect class=\"hole\" x=\"12.500%\" width=\"75.000%\"");
	assert_contains(chart, "<text x=\"87.50%\" y=\"100%\" dy=\"18\">01:46:43.5<");
}

static void any_number_of_holes_is_told(void)
{
	struct page_run *run = page_run_start(scene_with_clock(), (struct view){ 0 });
	const char *page;

	for (int i = 0; i < 2000; i++) {
		run_steadily(run, 1, 500);
		page_run_lapse(run, LAPSE_STOPPED, 1);
	}
	page = page_run_finish(run);
	assert_contains(page, "which are not listed: 1800.");
	assert_contains(page_tooltip(page_chart(page, "rows"), 0.9), "Holes or clock steps here");
	assert_row(page_chart(page, "rows"), "thread (1)", 0.9, 0, 0.5);
}

/* The page is as large as for a day of 5 s each: more intervals make no more columns. */
static void a_crowded_day_adds_up_and_keeps_its_spike(void)
{
	const uint64_t intervals = (uint64_t)test_setting("PAGE_INTERVALS", 1200), threads = 1000;
	const uint64_t spike = intervals / 3 + 1, late = intervals / 2;
	const double spike_place = ((double)spike + 0.5) / (double)intervals;
	struct scene *scene = scene_with_clock();
	const char *chart;
	struct page_run *run;

	scene->snapshot.period_ns = scene->snapshot.counted_ns = 5 * SECOND;
	run = page_run_start(scene, (struct view){ .packs_rows = true });
	for (uint64_t i = 0; i < intervals; i++) {
		/* They take turns at being the largest, and come to 1.1 CPUs. */
		for (uint64_t thread = 1; thread <= threads; thread++)
			busy(scene, 1 + (thread + i) % 10, .serial = thread);
		/* Each of these has a higher peak than the one that comes late and stays. */
		if (i != spike)
			busy(scene, 1000, .serial = 3 * threads + i, .comm = "job",
			     .state = ACCOUNT_EXITED);
		else
			busy(scene, 5000, .serial = 2000, .comm = "spike", .state = ACCOUNT_EXITED);
		if (i >= late)
			busy(scene, 500, .serial = 2001, .comm = "late");
		page_run_interval(run);
	}
	chart = page_chart(page_run_finish(run), "rows");

	assert_between(page_extent(chart, "other", 0.1).high, 1.3 - PRECISION, 1.3 + PRECISION);
	assert_between(page_extent(chart, "other", 0.9).high, 1.4 - PRECISION, 1.4 + PRECISION);
	assert_row(chart, "late (2001)", 0.9, 0, 0.1);
	assert_true(page_extent(chart, page_style_of(chart, "spike (2000)"), spike_place).high > 0);
	assert_between(page_extent(chart, "peak", spike_place).high, 2.1 - PRECISION,
		       2.1 + PRECISION);
	assert_contains(page_tooltip(chart, spike_place), "\n2.10  in the busiest interval");
	assert_contains(page_tooltip(chart, spike_place), "led by spike (2000)");
}

static void a_row_that_was_not_followed_all_along_is_marked(void)
{
	struct page_run *run = page_run_start(scene_with_clock(), (struct view){ 0 });

	for (uint64_t thread = 1; thread <= 500; thread++)
		busy(run->scene, thread == 1 ? 50 : 100, .serial = thread);
	page_run_interval(run);
	/* Too short for a column of its own. */
	run->scene->snapshot.period_ns = run->scene->snapshot.counted_ns = 200 * MS;
	run->scene->snapshot.time_ns = 1200 * MS;
	busy(run->scene, 180, .serial = 1);
	page_run_interval(run);
	/* The truth is 230 ms in 1.2 s, or 0.19. */
	assert_contains(page_tooltip(page_chart(page_run_finish(run), "rows"), 0.5),
			"\n?0.15±0.084  thread (1)");
}

static void the_longest_names_keep_the_page_small(void)
{
	struct page_run *run =
		page_run_start(scene_with_clock(), (struct view){ .kind = VIEW_CGROUP });
	char quotes[256] = "";

	memset(quotes, '"', sizeof(quotes) - 1);
	for (int i = 0; i < 1200; i++) {
		for (uint64_t thread = 1; thread <= 20; thread++)
			busy(run->scene, 10, .serial = thread,
			     .cgroup = test_format("/%d%s", (int)thread, quotes));
		page_run_interval(run);
	}
	page_run_finish(run);
}

static void add_wild_slice(struct scene *scene, struct random *random)
{
	struct slice slice = {
		.serial = 1 + random_below(random, 20),
		.owner = random_below(random, 4) ? OWNER_THREAD : OWNER_IDLE,
		.ns = random_awkward(random),
	};

	for (size_t i = 0; i < scene->events.count; i++) {
		struct reading *reading = &slice.readings[i];

		reading->count = random_awkward(random);
		reading->enabled_ns = random_awkward(random);
		reading->running_ns = random_awkward(random);
		if (!random_below(random, 8)) {
			reading->reasons = REASON_MISSED_SWITCH;
			reading->margin = random_awkward(random);
		}
	}
	scene_add(scene, &slice);
}

static void no_reading_yields_nan_or_infinity(void)
{
	struct random random = random_seeded();

	for (int round = 0; round < 100; round++) {
		struct scene *scene = scene_new();
		const char *body;
		struct page_run *run;

		scene_event(scene, "instructions", ROLE_INSTRUCTIONS);
		scene_event(scene, "cycles", ROLE_CYCLES);
		scene_event(scene, "runqueue-wait", ROLE_TASK_CLOCK)->wait = WAIT_RUNQUEUE;
		run = page_run_start(
			scene, (struct view){ .kind = round % 2 ? VIEW_WHOLE_CPU : VIEW_THREAD,
					      .sort_event = (size_t)round % 3 });
		for (int i = 0; i < 5; i++) {
			for (uint64_t slices = random_below(&random, 4); slices; slices--)
				add_wild_slice(scene, &random);
			page_run_interval(run);
		}
		body = page_between(page_run_finish(run), "<body>", "<script>");
		assert_lacks(body, "nan");
		assert_lacks(body, "inf");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(holes_and_clock_steps_outlast_merging),
		TEST(a_hole_within_an_interval_is_drawn_over_it),
		TEST(any_number_of_holes_is_told),
		TEST(a_crowded_day_adds_up_and_keeps_its_spike),
		TEST(a_row_that_was_not_followed_all_along_is_marked),
		TEST(the_longest_names_keep_the_page_small),
		TEST(no_reading_yields_nan_or_infinity),
	};

	setenv("TZ", "UTC", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
