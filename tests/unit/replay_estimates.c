// SPDX-License-Identifier: MIT
/* Events that take turns: a recording keeps their estimates and margins. */
#include "model/readings/samples.h"
#include "support/reading.h"
#include "support/reel.h"
#include "support/rotation.h"
#include "support/scratch.h"

#define EVENTS "-a -e bus-cycles,cycles,instructions,branches,cache-misses,ref-cycles "
#define JSONL "-o - --format jsonl "
#define RATE 1000000
#define BLOCKS 12
#define BLOCK_TURNS 15

static void each_its_own(struct rotation *rotation, uint64_t *counts)
{
	counts[0] = RATE + random_below(&rotation->random, RATE);
	for (size_t event = 1; event < SCENE_EVENTS; event++)
		counts[event] = counts[0] / event + random_below(&rotation->random, RATE / 100);
}

static struct script *two_threads(bool has_reference)
{
	struct rotation rotation = { each_its_own, random_seeded(), .counters = 2, .has_pair = true,
				     .has_reference = has_reference };
	struct script *script = script_new();

	for (size_t block = 0; block < BLOCKS; block++) {
		struct scene *scene = script_scene(script);

		rotation_run(&rotation, scene, 1, BLOCK_TURNS);
		rotation_run(&rotation, scene, 2, BLOCK_TURNS);
		rotation_begin_block(&rotation);
	}
	return script;
}

static void check_replay(const struct script *script, const char *events, const char *view)
{
	const char *path = scratch_path("recording");
	const char *live =
		script_output(script, command_stat, JSONL "--record %s %s %s", path, events, view);

	assert_between(
		row_margin_percent(report_row(report_parse(live), .type = "total", .interval = 1),
				   "branches"),
		0, 50);
	assert_string_equal(replay_output(path, test_format(JSONL "%s", view)), live);
}

static void estimates_and_margins_are_replayed(void)
{
	check_replay(two_threads(false), EVENTS, "");
	check_replay(two_threads(false), EVENTS, "-I 4s --summary --by comm");
	check_replay(two_threads(true), EVENTS "--reference=bus-cycles", "-I 6s");
}

static void picked_event_keeps_its_estimate(void)
{
	const char *path = reel_record(two_threads(false), EVENTS).path;
	const json_t *among_all = report_row(replay_report(path, ""), .tid = 1);
	const json_t *alone = report_row(replay_report(path, "-e branches -t 1"), .tid = 1);

	assert_reading(alone, "branches", "scaled", "multiplexed");
	assert_int_equal(rows_sum(alone, "branches", "value"),
			 rows_sum(among_all, "branches", "value"));
	assert_between(row_margin_percent(alone, "branches") /
			       row_margin_percent(among_all, "branches"),
		       0.9, 1.5);
}

static void fits_without_pieces_are_stored_too(void)
{
	struct script *script = script_new();
	struct samples *samples = test_own(samples_new(SCENE_EVENTS, 1));
	size_t plain_size;

	scene_slice(script_scene(script), .serial = 1, .ns = 1);
	plain_size = reel_record(script, EVENTS).frames[0].content.size;
	script = script_new();
	scene_slice(script_scene(script), .serial = 1, .ns = 1, .samples = samples);
	assert_true(reel_record(script, EVENTS).frames[0].content.size > plain_size);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(estimates_and_margins_are_replayed),
		TEST(picked_event_keeps_its_estimate),
		TEST(fits_without_pieces_are_stored_too),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
