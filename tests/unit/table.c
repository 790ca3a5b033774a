// SPDX-License-Identifier: MIT
/* The table format, from made-up snapshots through the real model. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "model/rows/accumulator.h"
#include "report/format.h"
#include "support/random.h"
#include "support/table.h"
#include "support/test.h"

#define MAX_EVENTS 32
#define MAX_THREADS 8
#define ROUNDS 300

enum {
	TASK_CLOCK,
	SWITCHES,
	MIGRATIONS,
	FAULTS,
	CYCLES,
	INSTRUCTIONS,
	BRANCHES,
	BRANCH_MISSES
};
#define SOFTWARE_EVENTS CYCLES
#define DEFAULT_EVENTS (BRANCH_MISSES + 1)

struct scene {
	struct event_info infos[MAX_EVENTS];
	struct thread_sample threads[MAX_THREADS];
	struct reading readings[MAX_THREADS][MAX_EVENTS];
	struct reading total[MAX_EVENTS];
	struct reading nothing[MAX_EVENTS];
	struct cpu_sample cpu;
	struct snapshot snapshot;
	struct format_context context;
	struct view view;
};

static struct scene *scene_new(size_t event_count)
{
	static const struct event_info defaults[DEFAULT_EVENTS] = {
		{ .key = "task-clock", .role = ROLE_TASK_CLOCK, .is_time = true },
		{ .key = "context-switches" },
		{ .key = "cpu-migrations" },
		{ .key = "page-faults" },
		{ .key = "cycles", .role = ROLE_CYCLES },
		{ .key = "instructions", .role = ROLE_INSTRUCTIONS },
		{ .key = "branches", .role = ROLE_BRANCHES },
		{ .key = "branch-misses", .role = ROLE_BRANCH_MISSES },
	};
	struct scene *scene = test_own(calloc(1, sizeof(*scene)));

	for (size_t i = 0; i < event_count; i++) {
		struct event_info *info = &scene->infos[i];

		if (i < DEFAULT_EVENTS)
			*info = defaults[i];
		else
			info->key = test_format("syscalls:sys_enter_call%02zu", i);
		info->label = info->canonical = info->key;
		info->unit = "";
		info->scale = 1;
		info->group = (int)(i < DEFAULT_EVENTS ? i / 2 : i);
		info->has_counter = i >= FAULTS;
	}
	scene->context.run.events = (struct event_set){ scene->infos, event_count, NULL };
	scene->context.run.target = "the test";
	scene->cpu.total.readings = scene->total;
	scene->cpu.idle.readings = scene->cpu.unattributed.readings = scene->nothing;
	scene->snapshot = (struct snapshot){ .time_ns = NS_PER_SECOND,
					     .period_ns = NS_PER_SECOND,
					     .counted_ns = NS_PER_SECOND,
					     .threads = scene->threads,
					     .cpus = &scene->cpu,
					     .cpu_count = 1 };
	return scene;
}

/* It ran for `ms`, and every event but the clock counted `count` meanwhile. */
static struct thread_sample *add_thread(struct scene *scene, const char *name, uint64_t ms,
					uint64_t count)
{
	size_t index = scene->snapshot.thread_count++;
	struct thread_sample *thread = &scene->threads[index];
	uint64_t ns = ms * NS_PER_MS;

	*thread = (struct thread_sample){
		.identity = { .serial = index + 1, .pid = 100, .tid = 100 + (int)index },
		.account = (uint32_t)index,
		.cgroup = "/",
		.usage = { ns, 1, .readings = scene->readings[index] },
	};
	snprintf(thread->identity.comm, THREAD_NAME_SIZE, "%s", name);
	memcpy(thread->identity.process_comm, scene->threads[0].identity.comm, THREAD_NAME_SIZE);
	for (size_t event = 0; event < MAX_EVENTS; event++)
		thread->usage.readings[event] =
			(struct reading){ .count = event == TASK_CLOCK ? ns : count,
					  .enabled_ns = ns,
					  .running_ns = ns };
	return thread;
}

static const struct snapshot *take_snapshot(struct scene *scene)
{
	struct usage *total = &scene->cpu.total;

	*total = (struct usage){ .readings = memset(scene->total, 0, sizeof(scene->total)) };
	for (size_t i = 0; i < scene->snapshot.thread_count; i++) {
		total->on_cpu_ns += scene->threads[i].usage.on_cpu_ns;
		total->slices++;
		for (size_t event = 0; event < MAX_EVENTS; event++)
			reading_add(&total->readings[event], &scene->readings[i][event]);
	}
	return &scene->snapshot;
}

/* Prints the accumulator's report, then `intervals` more of the scene, and frees it. */
static char *render_from(struct scene *scene, struct accumulator *accumulator, int intervals)
{
	struct run_outcome outcome = { .losses = scene->snapshot.losses,
				       .overhead = scene->snapshot.overhead };
	char *text;
	size_t size;
	void *state;

	scene->context.out = open_memstream(&text, &size);
	state = format_table.begin(&scene->context);
	for (int i = 0; i <= intervals; i++) {
		struct report *report = accumulator_report(accumulator);

		format_table.report(state, &scene->context, report);
		report_free(report);
		scene->snapshot.time_ns += NS_PER_SECOND;
		accumulator_add(accumulator, take_snapshot(scene), false);
	}
	format_table.end(state, &scene->context, &outcome);
	format_table.free(state);
	accumulator_free(accumulator);
	assert_int_equal(fclose(scene->context.out), 0);
	return test_own(text);
}

static struct accumulator *accumulate(struct scene *scene)
{
	struct accumulator *accumulator = accumulator_new(&scene->context.run.events, &scene->view);

	accumulator_add(accumulator, take_snapshot(scene), false);
	return accumulator;
}

static char *render(struct scene *scene)
{
	return render_from(scene, accumulate(scene), 0);
}

static size_t occurrences(const char *text, const char *part)
{
	size_t count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

static void a_row_for_each_thread_and_a_total(void)
{
	struct scene *scene = scene_new(SOFTWARE_EVENTS);

	add_thread(scene, "main", 2, 0);
	add_thread(scene, "worker", 750, 1234567)->state = ACCOUNT_EXITED;
	scene->snapshot.overhead = (struct overhead){ 4200000, 9000000, 1500000,
						      1234,    56000,   .has_hook_estimate = true };
	assert_string_equal(
		render(scene),
		"Counted the test for 1.00s: 2 threads ran\n"
		"\n"
		"                                             task-   context-        cpu-      page-\n"
		"PID  PROCESS   TID  THREAD            CPU%   clock   switches  migrations     faults\n"
		"100  main      101  worker    exited  75.0   750ms  1,234,567   1,234,567  1,234,567\n"
		"100  main      100  main               0.2  2.00ms          0           0          0\n"
		"------------------------------------------------------------------------------------\n"
		"                    total             75.2   752ms  1,234,567   1,234,567  1,234,567\n"
		"\n"
		"Own cost: 4.20ms of CPU, 9.00MB resident, 1.50MB of maps; an estimated 56.0us in 1,234 switches,\n  45.4ns each.\n");
}

static void estimates_are_marked_with_their_coverage_and_cure(void)
{
	struct scene *scene = scene_new(DEFAULT_EVENTS);
	struct reading *starved = add_thread(scene, "starved", 400, 1000)->usage.readings;
	const char *text;

	starved[CYCLES].running_ns /= 4;
	scene->infos[INSTRUCTIONS].group = DEFAULT_EVENTS;
	add_thread(scene, "whole", 100, 1000);
	scene->context.width = 200;
	text = render(scene);
	assert_string_equal(table_cell(text, "starved", "cycles"), "~4.00k");
	assert_string_equal(table_cell(text, "starved", "IPC"), "~0.25");
	assert_string_equal(table_cell(text, "starved", "cover"), "25%");
	assert_string_equal(table_cell(text, "whole", "cycles"), "1,000");
	assert_string_equal(table_cell(text, "whole", "IPC"), "1.00");
	assert_string_equal(table_cell(text, "coverage", "cycles"), "40%");
	assert_string_equal(table_cell(text, "coverage", "instructions"), "100%");
	text = table_words(text);
	assert_contains(text, "Worst hit: starved (100), with cycles counted for 25% of 400ms.");
	assert_contains(text, "Count fewer events");
	assert_contains(text, "{group}");
	assert_contains(text, "kernel.nmi_watchdog=0");
}

static void no_thread_is_named_for_a_gap_once_reads_were_spared(void)
{
	struct scene *scene = scene_new(DEFAULT_EVENTS);
	const char *text;

	add_thread(scene, "starved", 400, 1000)->usage.readings[CYCLES].running_ns /= 4;
	scene->snapshot.overhead.has_spared_reads = true;
	text = table_words(render(scene));
	assert_contains(text, "Count fewer events");
	assert_lacks(text, "Worst hit");
}

static void each_null_is_a_dash_with_its_reason(void)
{
	struct scene *scene = scene_new(DEFAULT_EVENTS);
	struct reading *readings = add_thread(scene, "worker", 400, 1000)->usage.readings;
	const char *text;

	readings[CYCLES].count = 0;
	readings[FAULTS].count = readings[FAULTS].running_ns = 0;
	scene->infos[BRANCHES].support = SUPPORT_NONE;
	scene->infos[BRANCH_MISSES].support = SUPPORT_GROUP_TOO_LARGE;
	scene->context.width = 200;
	text = render(scene);
	for (size_t event = FAULTS; event < DEFAULT_EVENTS; event++)
		assert_string_equal(table_cell(text, "worker", scene->infos[event].key), "-");
	assert_string_equal(table_cell(text, "worker", "IPC"), "-");
	assert_contains(text, "- Not counted (page-faults): events took turns");
	assert_contains(text, "- Suspect, so not shown (cycles): the counter stood still");
	assert_contains(text, "- Not supported (branches): ");
	assert_contains(text, "- Not counted (branch-misses): the group needs more counters");
	assert_contains(text, "- Left out where an input has no value: GHz, IPC, branch miss%.");
}

static void losses_and_what_is_left_out_are_told_once(void)
{
	struct scene *scene = scene_new(SOFTWARE_EVENTS);
	const char *text;

	add_thread(scene, "worker", 10, 5);
	scene->readings[0][FAULTS].reasons = REASON_MISSED_SWITCH;
	scene->readings[0][FAULTS].margin = MARGIN_UNKNOWN;
	scene->snapshot.losses = (struct losses){ .missed_switches = 3, .failed_reads = 1 };
	scene->context.run.event_note = "there is no PMU";
	scene->context.run.uncounted_descendants = 2;
	scene->context.interval_ns = NS_PER_SECOND;
	text = render_from(scene, accumulate(scene), 2);
	assert_string_equal(table_cell(text, "worker", "page-faults"), "?5");
	assert_contains(text, "At 3.000s");
	assert_int_equal(occurrences(text, "?5"), 6);
	assert_int_equal(occurrences(text, "? Approximate"), 1);
	assert_int_equal(occurrences(text, "there is no PMU"), 1);
	assert_int_equal(occurrences(text, "2 descendants that existed before. Add --tree"), 1);
	assert_contains(text, "Losses: 3 switches that the kernel did not report; 1 failed read");
	assert_lacks(text, "an estimated");
}

static void repeated_runs_show_their_mean_and_its_error(void)
{
	struct scene *scene = scene_new(SOFTWARE_EVENTS);
	struct reading *readings = add_thread(scene, "worker", 100, 90)->usage.readings;
	struct accumulator *accumulator;
	const char *text;

	scene->view.kind = VIEW_COMM;
	accumulator = accumulate(scene);
	accumulator_end_run(accumulator, true);
	readings[FAULTS].count = 110;
	accumulator_add(accumulator, take_snapshot(scene), false);
	accumulator_end_run(accumulator, true);
	text = table_words(render_from(scene, accumulator, 0));
	assert_contains(text, "for 1.00s, the mean of 2 runs");
	assert_contains(text, "total 1 10.0 100ms 0.0% 90 0.0% 90 0.0% 100 10.0%");
}

static void hidden_rows_are_added_up(void)
{
	struct scene *scene = scene_new(SOFTWARE_EVENTS);

	add_thread(scene, "first", 30, 1);
	add_thread(scene, "second", 20, 10);
	add_thread(scene, "third", 10, 100);
	scene->context.width = 200;
	scene->view.limit = 1;
	assert_string_equal(table_cell(render(scene), "(2 more)", "page-faults"), "110");
	scene->view.comm_glob = "*d";
	assert_string_equal(table_cell(render(scene), "(other)", "page-faults"), "101");
	assert_string_equal(table_cell(render(scene), "matching", "page-faults"), "110");
	scene->view.comm_glob = "absent";
	assert_contains(render(scene), "Nothing named absent ran.");
}

static void randomize(struct reading *reading, struct random *random)
{
	/* Never a true zero, so that any zero in the table was invented. */
	reading->count = random_awkward(random) | 1;
	if (!random_below(random, 3))
		reading->running_ns = random_below(random, reading->enabled_ns);
	if (!random_below(random, 8))
		reading->count = reading->running_ns = 0;
	if (!random_below(random, 8))
		reading->reasons = (unsigned int)REASON_CPU_OFFLINE << random_below(random, 5);
}

static struct scene *random_scene(size_t event_count, struct random *random)
{
	static const char *const names[] = {
		"fifteen-letters",
		"",
		"a\"b,\n\033[2J",
		"日本語の名",
		"e\xcc\x81\xff\xe6\x97",
		"=1+1",
		"\001\002\003\004\005\006\007\010\011\012\013\014\015\016\017",
	};
	struct scene *scene = scene_new(event_count);

	for (uint64_t count = 1 + random_below(random, MAX_THREADS); count; count--) {
		struct thread_sample *thread =
			add_thread(scene, names[random_below(random, ARRAY_SIZE(names))],
				   1 + random_below(random, 1000), 1);

		thread->identity.pid = thread->identity.tid += 4000000;
		thread->identity.process.global_pid = (uint32_t)thread->identity.pid;
		thread->state = random_below(random, 2) ? ACCOUNT_EXITED : ACCOUNT_ALIVE;
		thread->cgroup =
			test_format("/some/long/path/to/a/cgroup/%s", thread->identity.comm);
		for (size_t event = SWITCHES; event < event_count; event++)
			randomize(&thread->usage.readings[event], random);
	}
	return scene;
}

static void no_reading_gives_nan_infinity_or_an_invented_zero(void)
{
	static const char *const forbidden[] = { " nan", "-nan",  "inf ",  " 0 ",   "~0 ",
						 "?0 ",  " 0.0 ", "~0.0 ", "?0.0 ", "0.00 " };
	struct random random = random_seeded();

	for (int round = 0; round < ROUNDS; round++) {
		struct scene *scene = random_scene(DEFAULT_EVENTS, &random);
		const char *text;

		scene->context.width = round % 2 ? 100 : 300;
		scene->snapshot.overhead =
			(struct overhead){ 1, 1, 1, 1, 1, .has_hook_estimate = true };
		text = table_words(render(scene));
		for (size_t i = 0; i < ARRAY_SIZE(forbidden); i++)
			assert_lacks(text, forbidden[i]);
	}
}

static void default_events_fit_100_columns_in_one_block(void)
{
	struct random random = random_seeded();

	for (int round = 0; round < ROUNDS; round++) {
		struct scene *scene =
			random_scene(round % 2 ? DEFAULT_EVENTS : SOFTWARE_EVENTS, &random);
		const char *text;

		/* No CPU retires a thousand instructions in a cycle. */
		for (size_t i = 0; i < scene->snapshot.thread_count; i++)
			scene->readings[i][INSTRUCTIONS] = scene->readings[i][CYCLES];
		scene->view.kind = round / 2 % (VIEW_CPU + 1);
		text = render(scene);
		assert_table_is_tidy(text, 100);
		if (occurrences(text, "--\n") != 1)
			test_fail("more than one block:\n%s", text);
	}
}

static void columns_stay_aligned_at_any_width_in_any_locale(void)
{
	struct random random = random_seeded();

	for (int round = 0; round < ROUNDS; round++) {
		struct scene *scene = random_scene(1 + random_below(&random, MAX_EVENTS), &random);

		assert_non_null(setlocale(LC_CTYPE, round % 2 ? "C.UTF-8" : "C"));
		scene->context.width = 50 + (unsigned int)random_below(&random, 150);
		scene->view.kind = random_below(&random, VIEW_CPU + 1);
		assert_table_is_tidy(render(scene), scene->context.width);
	}
}

static void thirty_two_events_are_all_shown_beside_their_thread(void)
{
	struct scene *scene = scene_new(MAX_EVENTS);
	struct reading *readings = add_thread(scene, "worker", 10, 1)->usage.readings;
	const char *text;

	for (size_t event = SWITCHES; event < MAX_EVENTS; event++)
		readings[event].count = 700 + event;
	text = render(scene);
	assert_table_is_tidy(text, 100);
	assert_in_range(occurrences(text, "--\n"), 2, 6);
	assert_int_equal(occurrences(text, "100  worker"), occurrences(text, "--\n"));
	for (size_t event = DEFAULT_EVENTS; event < MAX_EVENTS; event++)
		assert_string_equal(table_cell(text, "worker", test_format("call%02zu", event)),
				    test_format("%zu", 700 + event));
}

static void a_ratio_without_a_column_keeps_its_total(void)
{
	struct scene *scene = scene_new(DEFAULT_EVENTS);

	add_thread(scene, "fifteen-letters", 500, 1500000000)->identity.tid = 4000000;
	scene->threads[0].identity.pid = 4000000;
	assert_contains(render(scene), "In total: GHz 3.00");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_row_for_each_thread_and_a_total),
		TEST(estimates_are_marked_with_their_coverage_and_cure),
		TEST(no_thread_is_named_for_a_gap_once_reads_were_spared),
		TEST(each_null_is_a_dash_with_its_reason),
		TEST(losses_and_what_is_left_out_are_told_once),
		TEST(repeated_runs_show_their_mean_and_its_error),
		TEST(hidden_rows_are_added_up),
		TEST(no_reading_gives_nan_infinity_or_an_invented_zero),
		TEST(default_events_fit_100_columns_in_one_block),
		TEST(thirty_two_events_are_all_shown_beside_their_thread),
		TEST(a_ratio_without_a_column_keeps_its_total),
		TEST(columns_stay_aligned_at_any_width_in_any_locale),
	};

	if (!setlocale(LC_CTYPE, "C.UTF-8"))
		return EXIT_FAILURE;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
