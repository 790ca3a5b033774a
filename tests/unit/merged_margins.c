// SPDX-License-Identifier: MIT
/* Snapshots that are merged for a recording give the margins that they would have given apart. */
#include <math.h>

#include "model/rows/merger.h"
#include "support/rotation.h"
#include "support/scene_report.h"
#include "support/score.h"

#define RATE 1000000
#define RUNS 100
#define BLOCKS 12
#define BLOCK_TURNS 15

/* Busy or not, for a few turns at a time. */
static void moody(struct rotation *rotation, uint64_t *counts)
{
	rotation->state ^= !random_below(&rotation->random, 3);
	counts[0] = (rotation->state ? RATE : 0) + random_below(&rotation->random, RATE);
	for (size_t event = 1; event < SCENE_EVENTS; event++)
		counts[event] = counts[0];
}

static void rising(struct rotation *rotation, uint64_t *counts)
{
	for (size_t event = 0; event < SCENE_EVENTS; event++)
		counts[event] = rotation->turn * RATE / 100 + random_below(&rotation->random, RATE);
}

static void score_report(struct score *score, struct accumulator *accumulator,
			 const struct rotation *rotation)
{
	const struct row *row = report_next_row(scene_take_report(accumulator), &(size_t){ 0 });

	for (size_t event = 1; event < SCENE_EVENTS; event++) {
		const struct measurement *got = &row->measurements[event];

		score_add(score, (double)got->value,
			  got->margin == MARGIN_UNKNOWN ? NAN : (double)got->margin,
			  (double)rotation->truth[event]);
	}
}

static void compare_merged(rotation_load *load, size_t blocks_in_interval)
{
	struct random seeds = random_seeded();
	struct score plain = { 0 }, merged = { 0 };

	for (size_t run = 0; run < RUNS; run++) {
		struct rotation rotation = { load, { random_next(&seeds) }, .counters = 3 };
		struct scene *scene = scene_new();
		struct accumulator *of_each, *of_sums;
		struct merger *merger;

		while (scene->events.count < SCENE_EVENTS)
			scene_event(scene, "event", ROLE_OTHER);
		of_each = scene_accumulator(scene, &(struct view){ 0 });
		of_sums = scene_accumulator(scene, &(struct view){ 0 });
		merger = merger_new(&scene->events);
		for (size_t block = 1; block <= BLOCKS; block++) {
			rotation_run(&rotation, scene, 1, BLOCK_TURNS);
			merger_add(merger, &scene->snapshot);
			if (block % blocks_in_interval == 0)
				accumulator_add(of_sums, merger_take(merger), false);
			scene_flush(scene, of_each);
			rotation_begin_block(&rotation);
		}
		merger_free(merger);
		score_report(&plain, of_each, &rotation);
		score_report(&merged, of_sums, &rotation);
	}
	score_print(&plain, "plain");
	score_print(&merged, "merged");
	assert_between(score_mean_error(&merged) / score_mean_error(&plain), 0.999, 1.001);
	assert_between(score_mean_margin(&merged) / score_mean_margin(&plain), 0.95, 1.25);
	assert_between(score_hits(&merged), score_hits(&plain) - 2, 100);
	assert_between(score_not_wrong(&merged), 90, 100);
}

static void merged_margins_are_as_honest_and_nearly_as_narrow(void)
{
	compare_merged(moody, 2);
	compare_merged(moody, 4);
	compare_merged(rising, 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(merged_margins_are_as_honest_and_nearly_as_narrow),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
