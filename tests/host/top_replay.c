// SPDX-License-Identifier: MIT
/* top --replay in a real terminal. Each interval is known by the thread that lived in it. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "support/machine.h"
#include "support/replays.h"
#include "support/scratch.h"
#include "support/table.h"
#include "support/tmux.h"

#define TOP "top --no-commands --replay"
#define TOTAL "\"type\":\"total\""

/* An actor with a sleeper, whose every step is a thread: step-0, step-1 and so on. */
static struct process *stepping_actor(void)
{
	return actor_start("thread [ name=stuck hold ] gather=1 thread [ say=ready"
			   " repeat [ wait thread [ name=step-# calls=77 ] join say=done ] ]");
}

static struct process *start_recording(const struct process *actor, const char *path,
				       int interval_ms)
{
	struct process *live;

	require_root();
	live = process_start("bpfstat --format jsonl -o - -e " ORACLE " --states -p %d -I %d"
			     " --record %s" ARMED_COMMAND,
			     actor->pid, interval_ms, path);
	process_await(live, &live->out, "armed");
	return live;
}

/* No two steps fall into one interval. */
static void take_steps(struct process *actor, struct process *live, int steps)
{
	for (int i = 0; i < steps; i++) {
		actor_step(actor);
		process_await(live, &live->out, "\"comm\":\"step-");
		process_await(live, &live->out, TOTAL);
		process_await(live, &live->out, TOTAL);
	}
}

/* A run of a single interval, far shorter than it was meant to be. */
static void record_short_run(struct process *actor, const char *folder)
{
	struct process *live = start_recording(actor, folder, 60000);

	actor_step(actor);
	process_finish(live);
}

static const char *press(const char *keys, const char *wanted)
{
	tmux("send-keys -- %s", keys);
	return await_screen(wanted);
}

static void assert_calls(const char *screen, const char *row, const char *calls)
{
	const char *cell = table_cell(screen, row, ORACLE);

	if (strchr(cell, '?'))
		test_repeat("a switch was missed");
	assert_string_equal(cell, calls);
}

static void assert_shows_step(const char *keys, int step)
{
	const char *name = test_format("step-%d", step);

	assert_calls(press(keys, test_format(" %s ", name)), name, "77");
}

/* One interval for each step, with a hole after each. */
static const char *record_short_runs(struct process *actor, int runs)
{
	const char *folder = shared_folder();

	for (int i = 0; i < runs; i++)
		record_short_run(actor, folder);
	return folder;
}

static void keys_step_over_holes_and_stop_at_both_ends(void)
{
	const char *folder = record_short_runs(stepping_actor(), 12);

	run_in_terminal("%s " TOP " %s -e " ORACLE, stranger_bpfstat(), folder);
	assert_contains(await_screen(" step-0 "), "REPLAY");
	assert_contains(press("[", "This is the first interval"), "step-0");
	assert_shows_step("]", 1);
	await_screen("Passed a hole");
	assert_shows_step(".", 2);
	assert_shows_step("[", 1);
	await_screen("Passed a hole");
	assert_shows_step(",", 0);
	assert_shows_step("}", 10);
	assert_shows_step("G", 11);
	assert_contains(press("]", "This is the last interval"), "step-11");
	assert_shows_step("{", 0);
	/* Sums begin anew there, unless it got to the end by reading all that comes before. */
	assert_shows_step("G", 11);
	assert_calls(press("S", "SUMS"), "total", "77");
	press("q", PROMPT);
}

static bool steps_on_to(void *name)
{
	tmux("send-keys ]");
	return strstr(await_screen("REPLAY"), name);
}

/* The run ends a moment after its last step, in an interval that is cut short. */
static void a_step_back_finds_the_short_end_of_a_run(void)
{
	const char *folder = scratch_folder();
	struct process *actor = stepping_actor(), *live = start_recording(actor, folder, 400);

	process_await(live, &live->out, TOTAL);
	actor_step(actor);
	process_finish(live);
	if (bpfstat_replay("%s -I 400", folder).report->intervals != 2)
		test_repeat("the run took another interval");
	record_short_run(actor, folder);
	run_in_terminal("bpfstat " TOP " %s -e " ORACLE, folder);
	await_screen("REPLAY");
	assert_shows_step("G", 1);
	assert_shows_step("[", 0);
}

static const char *local_time(double seconds)
{
	const time_t whole = (time_t)seconds;
	char text[32];
	struct tm local;

	strftime(text, sizeof(text), "%F %T", localtime_r(&whole, &local));
	return test_format("%s", text);
}

static void g_goes_to_a_time_of_day_or_by_a_distance(void)
{
	struct process *actor = stepping_actor();
	const char *folder = record_short_runs(actor, 1);
	const json_t *second;

	process_output("actor sleep=1100");
	record_short_run(actor, folder);
	second = only_hole((struct replayed[]){ bpfstat_replay("%s", folder) }, "stopped");
	run_in_terminal("bpfstat " TOP " %s -e " ORACLE, folder);
	assert_contains(await_screen(" step-0 "), local_time(member_time(second, "from")));
	assert_shows_step(
		test_format("g %s Enter",
			    strchr(local_time(member_time(second, "timestamp")), ' ') + 1),
		1);
	assert_shows_step("g -15m Enter", 0);
	await_screen("Nothing was recorded at");
	assert_shows_step("g +1h Enter", 1);
	await_screen("This is the last interval");
	assert_contains(press("g noon Enter", "'noon' is no time"), "step-1");
}

static void every_view_has_the_interval_and_w_its_sleepers(void)
{
	static const char *const views[][2] = {
		{ "p", ": 1 process" }, { "n", " names" },  { "c", ": 1 cgroup" },
		{ "a", ": 1 app" },     { "v", "SERVICE" }, { "o", "POD" },
		{ "t", "TID" },
	};
	const char *folder = record_short_runs(stepping_actor(), 2);

	run_in_terminal("bpfstat " TOP " %s", folder);
	await_screen(" step-0 ");
	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		assert_string_equal(table_cell(press(views[i][0], views[i][1]), "total", ORACLE),
				    "77");
	assert_string_equal(table_cell(press("w", "lived"), "stuck", "futex%"), "100");
	assert_string_equal(table_cell(press("]", " step-1 "), "stuck", "futex%"), "100");
	assert_calls(press("w S", "SUMS"), "total", "154");
	press("h", "go to a time");
}

static void a_pipe_is_stepped_through_and_played(void)
{
	const char *path = scratch_path("recording");
	struct process *actor = stepping_actor(), *live = start_recording(actor, path, 30);

	take_steps(actor, live, 2);
	process_finish(live);
	run_in_terminal("cat %s | bpfstat " TOP " - -e " ORACLE, path);
	await_screen("REPLAY");
	process_await_condition(steps_on_to, test_format(" step-1 "), "the second step");
	press("g -1h Enter", "Nothing was recorded");
	assert_contains(press("S }", "SUMS"), "step-0");
	press("q", PROMPT);
}

static void stepping_and_playing_find_what_a_writer_adds(void)
{
	struct process *actor = stepping_actor();
	const char *folder = record_short_runs(actor, 1);

	run_in_terminal("bpfstat " TOP " %s -e " ORACLE, folder);
	await_screen(" step-0 ");
	press("]", "This is the last interval");
	record_short_run(actor, folder);
	assert_shows_step("]", 1);
	press("Space", "PLAYING");
	record_short_run(actor, folder);
	await_screen(" step-2 ");
	press("Space", "REPLAY");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(keys_step_over_holes_and_stop_at_both_ends),
		TEST(a_step_back_finds_the_short_end_of_a_run),
		TEST(g_goes_to_a_time_of_day_or_by_a_distance),
		TEST(every_view_has_the_interval_and_w_its_sleepers),
		TEST(a_pipe_is_stepped_through_and_played),
		TEST(stepping_and_playing_find_what_a_writer_adds),
	};

	if (setenv("LC_ALL", "C.UTF-8", 1) || setenv("TZ", "NPT-5:45", 1) ||
	    !setlocale(LC_CTYPE, ""))
		return EXIT_FAILURE;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
