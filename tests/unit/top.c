// SPDX-License-Identifier: MIT
/* top's screen on readings that this machine may not give, read back from ncurses. */
#include <curses.h>
#include <stdlib.h>

#include "base/clock.h"
#include "commands/top/screen.h"
#include "support/random.h"
#include "support/table.h"

#define THREADS 50
#define LINE_SIZE 512

static const struct event_info cycles = {
	.key = "cycles", .unit = "", .scale = 1, .role = ROLE_CYCLES, .has_counter = true
};

static struct top_screen top;

/* Thread N counts 100 * N, but the last two were counted for half of their time and for none. */
static void end_interval(uint32_t thread_count)
{
	struct thread_sample threads[THREADS];
	struct reading readings[THREADS], total = { 0 }, nothing = { 0 };
	struct cpu_sample cpu = { .total = { thread_count * NS_PER_MS, thread_count,
					     .readings = &total },
				  .idle.readings = &nothing,
				  .unattributed.readings = &nothing };

	for (uint32_t i = 0; i < thread_count; i++) {
		threads[i] = (struct thread_sample){
			.identity = { .serial = i + 1,
				      .process.global_pid = i / 4,
				      .pid = 1,
				      .tid = 1 },
			.account = i,
			.cgroup = "/",
			.usage = { NS_PER_MS, 1, .readings = &readings[i] },
		};
		snprintf(threads[i].identity.comm, THREAD_NAME_SIZE, "worker-%u", i % THREADS + 1);
		readings[i] = (struct reading){ .count = 100 * (i + 1), NS_PER_MS, NS_PER_MS };
		if (i == THREADS - 2)
			readings[i].running_ns /= 2;
		if (i == THREADS - 1)
			readings[i].running_ns = readings[i].count = 0;
		reading_add(&total, &readings[i]);
	}
	browser_add(&top.browser,
		    &(struct snapshot){ .period_ns = NS_PER_SECOND,
					.counted_ns = NS_PER_SECOND,
					.threads = threads,
					.thread_count = thread_count,
					.cpus = &cpu,
					.cpu_count = 1 },
		    true);
}

static void close_top(void *screen)
{
	top_screen_free(&top);
	endwin();
	delscreen(screen);
}

static void open_top(void)
{
	static FILE *nowhere;
	SCREEN *screen;

	if (!nowhere)
		nowhere = fopen("/dev/null", "r+e");
	screen = newterm("vt100", nowhere, nowhere);
	if (!screen)
		test_skip_outside_ci("there is no terminfo entry for vt100");
	resize_term(24, 80);
	top = (struct top_screen){ .run = { .target = "the test" } };
	browser_init(&top.browser, &(struct event_set){ &cycles, 1 }, VIEW_THREAD, 0);
	test_defer(close_top, screen);
	end_interval(THREADS);
}

static const char *screen_after(int key)
{
	const char *text = "";

	assert_true(top_screen_press(&top, key));
	top_screen_paint(&top);
	for (int y = 0; y < LINES; y++) {
		char line[LINE_SIZE];

		mvinnstr(y, 0, line, sizeof(line) - 1);
		text = test_format("%s%s\n", text, line);
	}
	return text;
}

static void estimates_and_nulls_are_marked_and_explained(void)
{
	const char *screen;

	open_top();
	screen = screen_after(KEY_HOME);
	assert_string_equal(table_cell(screen, "worker-49", "cycles"), "~9.80k");
	assert_string_equal(table_cell(screen, "worker-49", "cover"), "50%");
	assert_string_equal(table_cell(screen, "worker-48", "cycles"), "4,800");
	assert_contains(screen, "~ estimated  - no value");
	assert_string_equal(table_cell(screen_after(KEY_END), "worker-50", "cycles"), "-");
	assert_contains(table_words(screen_after('h')), "Count fewer events");
}

static void the_rows_that_a_filter_keeps_are_added_up(void)
{
	open_top();
	screen_after('/');
	screen_after('-');
	/* 2, and 20 to 29. */
	assert_string_equal(table_cell(screen_after('2'), "matching", "cycles"), "24,700");
}

static void the_cursor_stays_on_a_row_whatever_is_pressed(void)
{
	static const int keys[] = { 't',  'p', 'n', 'c',      '\t',    '\n',      '\n',
				    '\b', '/', '1', ' ',      'h',     '>',       0x1b,
				    0xe6, 'j', 'k', KEY_HOME, KEY_END, KEY_NPAGE, KEY_PPAGE };
	struct random random = random_seeded();

	open_top();
	for (int round = 0; round < 3000; round++) {
		if (!random_below(&random, 10))
			end_interval((uint32_t)random_below(&random, THREADS + 1));
		if (!random_below(&random, 10))
			resize_term(1 + (int)random_below(&random, 12),
				    1 + (int)random_below(&random, 120));
		screen_after(keys[random_below(&random, ARRAY_SIZE(keys))]);
		if (top.browser.row_count)
			assert_in_range(browser_listing(&top.browser)->cursor, 0,
					top.browser.row_count - 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(estimates_and_nulls_are_marked_and_explained),
		TEST(the_rows_that_a_filter_keeps_are_added_up),
		TEST(the_cursor_stays_on_a_row_whatever_is_pressed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
