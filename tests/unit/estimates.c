// SPDX-License-Identifier: MIT
/* Estimates and their margins against the truth, by the thousand, on a PMU on paper. */
#include <math.h>
#include <sys/param.h>

#include "support/rotation.h"
#include "support/scene_report.h"
#include "support/score.h"

#define RUNS 400
#define BLOCKS 7
#define BLOCK_TURNS 15
#define RATE 1000000

static void count_alike(uint64_t *counts, uint64_t count)
{
	for (size_t event = 0; event < SCENE_EVENTS; event++)
		counts[event] = count;
}

static void noisy(struct rotation *rotation, uint64_t *counts)
{
	count_alike(counts, random_below(&rotation->random, RATE));
}

static void steady(struct rotation *rotation, uint64_t *counts)
{
	count_alike(counts, RATE + random_below(&rotation->random, RATE / 100));
}

/* Busy or not, for three turns on average. */
static void phased(struct rotation *rotation, uint64_t *counts)
{
	rotation->state ^= !random_below(&rotation->random, 3);
	count_alike(counts, rotation->state ? RATE : RATE / 50);
}

static void bursty(struct rotation *rotation, uint64_t *counts)
{
	count_alike(counts, random_below(&rotation->random, 4) ? RATE / 50 : RATE);
}

/* Busy for two turns of the five in a round. */
static void in_step(struct rotation *rotation, uint64_t *counts)
{
	count_alike(counts, rotation->turn % 5 < 2 ? RATE : RATE / 50);
}

static void bursty_beside_noise(struct rotation *rotation, uint64_t *counts)
{
	bursty(rotation, counts);
	counts[0] = random_below(&rotation->random, RATE);
}

/* Between 1.5 and 2.5 instructions in each cycle. */
static void bursty_with_ipc(struct rotation *rotation, uint64_t *counts)
{
	bursty(rotation, counts);
	counts[2] = counts[1] * (150 + random_below(&rotation->random, 101)) / 100;
}

struct trial {
	struct rotation rotation;
	struct view view;
	unsigned int life;   /* of each thread, in turns; 0 for one thread */
	unsigned int length; /* of the run, in turns; 0 for BLOCKS whole blocks */
	struct score counts, ipc;
};

static struct scene *new_scene(bool has_pair)
{
	static const char *const keys[SCENE_EVENTS] = { "pinned", "a", "b", "c", "d", "e" };
	static const enum event_role roles[SCENE_EVENTS] = {
		[1] = ROLE_CYCLES, [2] = ROLE_INSTRUCTIONS
	};
	struct scene *scene = scene_new();

	for (size_t event = 0; event < SCENE_EVENTS; event++)
		scene_event(scene, keys[event], roles[event]);
	if (has_pair)
		scene->infos[2].group = scene->infos[1].group;
	return scene;
}

static const struct report *run_once(struct trial *trial, struct rotation *rotation)
{
	struct scene *scene = new_scene(rotation->has_pair);
	struct accumulator *accumulator = scene_accumulator(scene, &trial->view);
	const unsigned int life = trial->life ? trial->life : BLOCK_TURNS;
	unsigned int left = trial->length ? trial->length : BLOCKS * BLOCK_TURNS;
	uint64_t serial = 1;

	while (left) {
		for (unsigned int turns = 0; left && turns < BLOCK_TURNS; turns += life) {
			const unsigned int slice = MIN(life, left);

			rotation_run(rotation, scene, trial->life ? serial++ : serial, slice);
			left -= slice;
		}
		scene_flush(scene, accumulator);
		rotation_begin_block(rotation);
	}
	return scene_take_report(accumulator);
}

static void score_ipc(struct score *score, const struct report *report, const struct row *row,
		      const uint64_t *truth)
{
	for (size_t i = 0; i < report->ratio_count; i++) {
		const struct ratio *ratio = &report->ratios[i];
		const struct ratio_result result = report_ratio(report, row, ratio);

		if (ratio->kind != RATIO_IPC)
			continue;
		assert_true(ratio_has_value(&result));
		score_add(score, result.value, result.margin, (double)truth[2] / (double)truth[1]);
	}
}

static void run_trial(struct trial *trial, const char *name)
{
	struct random seeds = random_seeded();

	trial->rotation.counters = 3 - trial->rotation.has_pair;
	for (int run = 0; run < RUNS; run++) {
		struct rotation rotation = trial->rotation;
		const struct report *report;
		const struct row *row;

		rotation.random.state = random_next(&seeds);
		rotation.turn = random_below(&seeds, 100);
		report = run_once(trial, &rotation);
		row = report_next_row(report, &(size_t){ 0 });
		for (size_t event = 1; event < SCENE_EVENTS; event++) {
			const struct measurement *copy = &row->measurements[event];

			score_add(&trial->counts, (double)copy->value,
				  copy->margin == MARGIN_UNKNOWN ? NAN : (double)copy->margin,
				  (double)rotation.truth[event]);
		}
		score_ipc(&trial->ipc, report, row, rotation.truth);
	}
	score_print(&trial->counts, name);
}

static struct trial finished_trial(struct trial trial, const char *name)
{
	run_trial(&trial, name);
	return trial;
}

#define trial_of(name, ...) finished_trial((struct trial){ __VA_ARGS__ }, name)

static void assert_holds_and_is_tight(const struct score *score)
{
	assert_between(score_hits(score), 90, 100);
	assert_between(score_mean_margin(score) / score_mean_error(score), 2, 3.5);
}

static void margins_hold_the_truth_and_are_tight(void)
{
	rotation_load *const loads[] = { noisy, phased, bursty };

	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		const struct trial trial = trial_of("uneven", .rotation.load = loads[i]);

		assert_holds_and_is_tight(&trial.counts);
	}
}

static void steady_load_has_small_margins(void)
{
	const struct trial trial = trial_of("steady", .rotation.load = steady);

	assert_between(score_hits(&trial.counts), 99, 100);
	assert_between(trial.counts.widest_margin, 0, 0.5);
}

/* The run ends 50 ms into a block, where a stall may have kept an event waiting throughout. */
static void long_wait_for_a_turn_is_no_starvation(void)
{
	const struct trial trial =
		trial_of("slow turns", .rotation = { .load = steady, .turn_ns = 10 * NS_PER_MS },
			 .length = 2 * BLOCK_TURNS + 5);

	assert_int_equal(trial.counts.with_margin, trial.counts.estimates);
	assert_between(score_hits(&trial.counts), 99, 100);
}

static void threads_with_few_turns_have_a_margin_together(void)
{
	const struct trial trial =
		trial_of("short", .rotation.load = bursty, .life = 3, .view.kind = VIEW_COMM);

	assert_holds_and_is_tight(&trial.counts);
}

static void packed_rows_keep_their_margins(void)
{
	const struct trial plain = trial_of("plain", .rotation.load = phased);
	const struct trial packed =
		trial_of("packed", .rotation.load = phased, .view.packs_rows = true);

	assert_memory_equal(&plain.counts.margins, &packed.counts.margins, sizeof(double));
	assert_int_equal(plain.counts.hits, packed.counts.hits);
}

static void lock_step_that_lasts_leaves_no_margin(void)
{
	const struct trial trial =
		trial_of("no stalls", .rotation = { .load = in_step, .never_stalls = true });

	assert_true(score_mean_error(&trial.counts) > 30);
	assert_int_equal(trial.counts.with_margin, 0);
}

static void stalls_break_lock_step(void)
{
	const struct trial trial = trial_of("stalls", .rotation.load = in_step);

	assert_between(score_mean_error(&trial.counts), 0, 20);
	assert_between(score_not_wrong(&trial.counts), 90, 100);
}

static void reference_that_tracks_the_work_fills_the_gaps(void)
{
	rotation_load *const loads[] = { phased, bursty, in_step };

	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		const struct trial trial = trial_of(
			"reference", .rotation = { .load = loads[i], .has_reference = true });

		assert_between(trial.counts.worst_error, 0, 0.001);
		assert_between(score_hits(&trial.counts), 100, 100);
	}
}

static void reference_that_does_not_is_left_aside(void)
{
	const struct trial without = trial_of("no reference", .rotation.load = bursty_beside_noise);
	const struct trial with = trial_of(
		"noise", .rotation = { .load = bursty_beside_noise, .has_reference = true });

	assert_memory_equal(&with.counts.errors, &without.counts.errors, sizeof(double));
}

static void ratio_within_a_group_is_surer_than_its_counts(void)
{
	const struct trial apart = trial_of("apart", .rotation.load = bursty_with_ipc);
	const struct trial paired =
		trial_of("paired", .rotation = { .load = bursty_with_ipc, .has_pair = true });

	score_print(&apart.ipc, "IPC apart");
	score_print(&paired.ipc, "IPC in a group");
	assert_between(score_not_wrong(&apart.ipc), 95, 100);
	assert_between(score_hits(&paired.ipc), 90, 100);
	assert_true(score_mean_margin(&paired.ipc) < score_mean_margin(&paired.counts) / 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(margins_hold_the_truth_and_are_tight),
		TEST(steady_load_has_small_margins),
		TEST(long_wait_for_a_turn_is_no_starvation),
		TEST(threads_with_few_turns_have_a_margin_together),
		TEST(packed_rows_keep_their_margins),
		TEST(lock_step_that_lasts_leaves_no_margin),
		TEST(stalls_break_lock_step),
		TEST(reference_that_tracks_the_work_fills_the_gaps),
		TEST(reference_that_does_not_is_left_aside),
		TEST(ratio_within_a_group_is_surer_than_its_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
