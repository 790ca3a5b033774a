// SPDX-License-Identifier: MIT
/* top's screen on readings that this machine may not give, read back from ncurses. */
#include <curses.h>
#include <stdlib.h>

#include "base/clock.h"
#include "commands/top/screen.h"
#include "support/random.h"
#include "support/scene.h"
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

static void open_top_on(const struct event_set *events, const struct view *first)
{
	static FILE *nowhere;
	struct top_views views;
	SCREEN *screen;

	if (!nowhere)
		nowhere = fopen("/dev/null", "r+e");
	screen = newterm("vt100", nowhere, nowhere);
	if (!screen)
		test_skip_outside_ci("there is no terminfo entry for vt100");
	resize_term(24, 80);
	top = (struct top_screen){ .run = { .target = "the test" } };
	top_views_init(&views, first, true);
	browser_init(&top.browser, events, &views, 0);
	test_defer(close_top, screen);
}

static void open_top_by(const struct view *first)
{
	open_top_on(&(struct event_set){ &cycles, 1, NULL }, first);
}

static void open_top(void)
{
	open_top_by(&(struct view){ 0 });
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

static void add_worker(struct scene *scene, uint64_t serial, const char *app, const char *pod,
		       uint64_t count)
{
	scene_slice(scene, .serial = serial, .comm = test_format("task%d", (int)serial),
		    .cgroup = pod ? pod : "/",
		    .labels.texts = { [LABEL_COMMAND] = test_format("python3 %s --shard %d", app,
								    (int)serial),
				      [LABEL_APP] = app,
				      [LABEL_USER] = pod ? "ann" : "bob",
				      [LABEL_CONTAINER] = pod ? "box" : NULL,
				      [LABEL_POD] = pod },
		    .ns = 100 * NS_PER_MS, .readings = { WHOLE(count, 100 * NS_PER_MS) });
}

static void end_labelled_interval(void)
{
	struct scene *scene = scene_new();

	scene_event(scene, "cycles", ROLE_CYCLES);
	add_worker(scene, 1, "billing.py", "shop-1", 400);
	add_worker(scene, 2, "billing.py", "shop-2", 20);
	add_worker(scene, 3, "mail.py", NULL, 1);
	browser_add(&top.browser, &scene->snapshot, true);
}

static const char *screen_after_keys(const char *keys)
{
	for (; keys[1]; keys++)
		screen_after(*keys);
	return screen_after(*keys);
}

static void labels_get_columns_as_the_width_allows(void)
{
	const char *screen;

	open_top_by(&(struct view){ 0 });
	end_labelled_interval();
	assert_lacks(screen_after('t'), "COMMAND");
	assert_lacks(screen_after('t'), "USER");
	resize_term(24, 120);
	screen = table_words(screen_after('t'));
	assert_contains(screen, "task1 ann box ");
	assert_contains(screen, "task3 bob - ");
	assert_contains(screen, "python3 billing.py --shard 2");
}

static void the_filter_searches_labels(void)
{
	open_top_by(&(struct view){ 0 });
	end_labelled_interval();
	assert_string_equal(table_cell(screen_after_keys("/SHARD 2"), "matching", "cycles"), "20");
	assert_string_equal(table_cell(screen_after_keys("\033/box"), "matching", "cycles"), "420");
	assert_string_equal(table_cell(screen_after_keys("\033/shop-1"), "matching", "cycles"),
			    "400");
	assert_contains(screen_after_keys("\033a/mail"), "1 app matched");
}

static void what_is_in_no_pod_is_not_counted_as_one(void)
{
	const char *screen;

	open_top_by(&(struct view){ 0 });
	end_labelled_interval();
	screen = screen_after('o');
	assert_contains(screen, "2 pods ran");
	assert_contains(screen, "30.0% of 1 CPU, 3 threads, 3 processes, 2 apps, 2 pods");
	assert_string_equal(table_cell(screen, "-", "cycles"), "1");
	assert_contains(screen_after_keys("jj\n"), "no pod: 1 process ran");
	assert_contains(screen_after_keys("a\n"), "app billing.py: 2 processes ran");
}

static void thread_that_only_waited_is_not_said_to_have_run(void)
{
	struct scene *scene = scene_new();

	scene_event(scene, "runqueue-wait", ROLE_OTHER)->wait = WAIT_RUNQUEUE;
	scene_slice(scene, .serial = 1, .comm = "busy", .cgroup = "/", .ns = 100,
		    .readings = { WHOLE(0, 100) });
	scene_slice(scene, .serial = 2, .comm = "starved", .cgroup = "/",
		    .readings = { WHOLE(100, 0) });
	open_top_on(&scene->events, &(struct view){ 0 });
	browser_add(&top.browser, &scene->snapshot, true);
	assert_contains(screen_after(KEY_HOME), "2 threads ran or waited in");
}

static void chosen_keys_and_conditions_hold_in_every_view(void)
{
	static const struct condition of_ann = { DIMENSION_USER, "ann" };
	const char *screen;

	open_top_by(&(struct view){ .kind = VIEW_GROUP,
				    .dimensions = { 2, { DIMENSION_POD, DIMENSION_COMM } },
				    .fold = FOLD_ALL,
				    .conditions = &of_ann,
				    .condition_count = 1 });
	end_labelled_interval();
	assert_contains(table_words(screen_after(KEY_HOME)), "shop-2 task* ");
	assert_contains(screen_after('\n'), "pod shop-1, comm task*: 1 thread matched");
	screen = screen_after('p');
	assert_string_equal(table_cell(screen, "(other)", "cycles"), "1");
	assert_string_equal(table_cell(screen, "matching", "cycles"), "420");
	assert_contains(screen_after('b'), "2 groups matched");
}

static void sums_hold_in_a_pause_and_miss_nothing_of_it(void)
{
	open_top_by(&(struct view){ 0 });
	end_labelled_interval();
	end_labelled_interval();
	assert_string_equal(table_cell(screen_after('S'), "task1", "cycles"), "800");
	screen_after(' ');
	end_labelled_interval();
	assert_string_equal(table_cell(screen_after('a'), "billing.py", "cycles"), "840");
	assert_lacks(screen_after(' '), "THREADS");
	end_labelled_interval();
	assert_string_equal(table_cell(screen_after('a'), "total", "cycles"), "1,684");
	assert_string_equal(table_cell(screen_after('S'), "total", "cycles"), "421");
}

static void the_cursor_stays_on_a_row_whatever_is_pressed(void)
{
	static const int keys[] = { 'a', 'v',      'o',     'b',       'S',      't',  'p',
				    'n', 'c',      '\t',    '\n',      '\n',     '\b', '/',
				    '1', ' ',      'h',     '>',       0x1b,     0xe6, 'j',
				    'k', KEY_HOME, KEY_END, KEY_NPAGE, KEY_PPAGE };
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
		TEST(labels_get_columns_as_the_width_allows),
		TEST(the_filter_searches_labels),
		TEST(what_is_in_no_pod_is_not_counted_as_one),
		TEST(thread_that_only_waited_is_not_said_to_have_run),
		TEST(chosen_keys_and_conditions_hold_in_every_view),
		TEST(sums_hold_in_a_pause_and_miss_nothing_of_it),
		TEST(the_cursor_stays_on_a_row_whatever_is_pressed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
