// SPDX-License-Identifier: MIT
/* --fail-above. */
#include <string.h>

#include "base/owner.h"
#include "commands/stat/gate.h"
#include "support/sides.h"

#define GATE_TRIALS 20

static const char *logged;

static int find_by_key(void *events, const char *name)
{
	const struct event_set *set = events;

	for (size_t i = 0; i < set->count; i++)
		if (!strcmp(set->infos[i].key, name))
			return (int)i;
	return -1;
}

static int take(struct gate *gate, const char *value, struct error *error)
{
	return take_fail_above(&(struct option_use){ .name = "--fail-above", .value = value }, gate,
			       error);
}

static void keep_line(UNUSED enum log_level level, const char *text)
{
	logged = test_format("%s%s\n", logged, text);
}

static enum gate_result conclude(const struct gate *gate)
{
	const struct owner usual = owner;
	enum gate_result result;

	logged = "";
	owner.log = keep_line;
	result = gate_conclude(gate);
	owner = usual;
	return result;
}

static enum gate_result run_gate(const char *limits, struct report *before, struct report *after)
{
	struct gate gate = { 0 };
	struct error error;

	assert_int_equal(take(&gate, limits, &error), 0);
	assert_int_equal(gate_resolve(&gate, &after->events, &before->events, find_by_key,
				      &after->events, &error),
			 0);
	gate_judge(&gate, sides_compare(before, after, 0));
	return conclude(&gate);
}

static void limits_are_parsed(void)
{
	static const char *const refused[] = {
		"",      "ops",     "ops=",    "=2",      "ops=-1",      "ops=2x",   "ops=2,",
		"ops=.", "ops=1e3", "ops=2%%", "ops=nan", "ops=1000001", "a/b=1,c/", "ops=1 2",
	};
	struct gate gate = { 0 };
	struct error error;

	assert_int_equal(take(&gate, " cpu/event=60,umask=1/u = +2.5 % , cs=250", &error), 0);
	assert_int_equal(take(&gate, "faults=.3", &error), 0);
	assert_int_equal(gate.count, 3);
	assert_string_equal(gate.limits[0].name, "cpu/event=60,umask=1/u");
	assert_between(gate.limits[0].percent, 2.5, 2.5);
	assert_string_equal(gate.limits[1].name, "cs");
	assert_between(gate.limits[1].percent, 250, 250);
	assert_between(gate.limits[2].percent, 0.3, 0.3);

	for (size_t i = 0; i < ARRAY_SIZE(refused); i++) {
		assert_int_equal(take(&gate, refused[i], &error), -1);
		assert_contains(error.cause, "--fail-above takes EVENT=PERCENT");
	}
	assert_int_equal(take(&gate, test_format("%0*d=1", GATE_NAME_SIZE, 0), &error), -1);
	while (!take(&gate, "ops=0", &error))
		continue;
	assert_string_equal(error.cause, "--fail-above takes at most 64 limits");
}

static void a_limit_needs_its_event_on_both_sides(void)
{
	struct scene *now = side_counting("ops"), *then = side_counting("cs");
	struct gate gate = { 0 };
	struct error error;

	take(&gate, "ops=1", &error);
	assert_true(gate_resolve(&gate, &then->events, &now->events, find_by_key, &then->events,
				 &error));
	assert_contains(error.cause, "'ops' is not among the events counted");
	assert_true(gate_resolve(&gate, &now->events, &then->events, find_by_key, &now->events,
				 &error));
	assert_contains(error.cause, "the baseline did not count 'ops'");
	assert_true(error.is_usage);
	assert_int_equal(conclude(&gate), GATE_UNJUDGED);
	assert_int_equal(conclude(&(struct gate){ 0 }), GATE_PASSED);
}

static void the_gate_fails_above_both_the_limit_and_the_noise(void)
{
	assert_int_equal(run_gate("ops=0.3", side_of_run(1000), side_of_run(1003)), GATE_PASSED);
	assert_int_equal(run_gate("ops=0", side_of_run(1000), side_of_run(10)), GATE_PASSED);
	assert_string_equal(logged, "");
	assert_int_equal(run_gate("ops=0.3", side_of_run(1000), side_of_run(1004)), GATE_FAILED);
	assert_int_equal(run_gate("ops=500", side_of_run(0), side_of_run(1)), GATE_FAILED);

	assert_int_equal(run_gate("ops=2", series(900, 1100), series(1000, 1200)), GATE_PASSED);
	assert_contains(logged, "but within the noise");
	assert_int_equal(
		run_gate("ops=2,ops=50", series(990, 1000, 1010), series(1090, 1100, 1110)),
		GATE_FAILED);
	assert_string_equal(logged, "'ops' grew by 10% in total, from 1.00k to 1.10k: more than "
				    "--fail-above 2%, and than the noise of 70.3\n");
}

static void the_gate_does_not_pass_what_it_cannot_see(void)
{
	struct scene *scene = side_counting("ops");
	struct report *unmatched;

	assert_int_equal(
		run_gate("ops=2", side_of_run(9), side_of_reading((struct reading)PART(0, US, 0))),
		GATE_UNJUDGED);
	assert_contains(logged, "no value in this run");
	assert_int_equal(
		run_gate("ops=2", side_of_reading((struct reading)PART(9, US, 1)), side_of_run(1)),
		GATE_UNJUDGED);
	assert_contains(logged, "margin in the baseline is unknown");

	side_work(scene, "app", 5);
	unmatched = scene_report(scene, .kind = VIEW_COMM, .comm_glob = "misspelt");
	assert_int_equal(run_gate("ops=2", unmatched, unmatched), GATE_UNJUDGED);
}

/* Three runs of a CPU whose time is always 1,000, and of which "app" takes about `busy`. */
static struct report *host(uint64_t busy, uint64_t bystander, struct view view)
{
	struct scene *scene = side_counting("clock");
	struct accumulator *accumulator = scene_accumulator(scene, &view);

	for (uint64_t app = busy - 1; app <= busy + 1; app++) {
		side_work(scene, "app", app);
		side_work(scene, "cron", bystander);
		scene_slice(scene, .owner = OWNER_IDLE, .ns = US,
			    .readings = { WHOLE(1000 - app - bystander, US) });
		scene_flush(scene, accumulator);
		accumulator_end_run(accumulator, true);
	}
	return scene_take_report(accumulator);
}

static void the_gate_judges_the_work_that_was_asked_about(void)
{
	const struct view only_app = { .kind = VIEW_COMM, .comm_glob = "app" };
	const struct view whole_cpus = { .kind = VIEW_WHOLE_CPU };

	assert_int_equal(run_gate("clock=5", host(200, 50, side_view), host(200, 50, side_view)),
			 GATE_PASSED);
	assert_int_equal(run_gate("clock=5", host(200, 50, side_view), host(200, 100, side_view)),
			 GATE_FAILED);
	assert_contains(logged, "grew by 20% outside the idle task, from 250 to 300");
	assert_contains(
		sides_render(sides_compare(host(200, 50, side_view), host(200, 100, side_view), 0),
			     &format_table, 80),
		"not idle     250    300     +50   +20.0%  +-7.1  *\n");
	assert_int_equal(run_gate("clock=5", host(200, 50, only_app), host(200, 100, only_app)),
			 GATE_PASSED);
	assert_int_equal(run_gate("clock=5", host(200, 50, only_app), host(220, 10, only_app)),
			 GATE_FAILED);
	assert_int_equal(run_gate("clock=5", host(200, 50, whole_cpus), host(400, 50, whole_cpus)),
			 GATE_UNJUDGED);
}

static struct report *ten_runs(struct random *random, double mean)
{
	uint64_t counts[10];

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		counts[i] = side_draw(random, mean, mean / 100);
	return side_of_runs(counts, ARRAY_SIZE(counts));
}

static void the_gate_passes_equal_work_and_fails_a_tenth_more(void)
{
	struct random random = random_seeded();
	struct report *baseline = ten_runs(&random, 1e9);

	for (int i = 0; i < GATE_TRIALS; i++) {
		assert_int_equal(run_gate("ops=2", baseline, ten_runs(&random, 1e9)), GATE_PASSED);
		assert_int_equal(run_gate("ops=2", baseline, ten_runs(&random, 1.1e9)),
				 GATE_FAILED);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(limits_are_parsed),
		TEST(a_limit_needs_its_event_on_both_sides),
		TEST(the_gate_fails_above_both_the_limit_and_the_noise),
		TEST(the_gate_does_not_pass_what_it_cannot_see),
		TEST(the_gate_judges_the_work_that_was_asked_about),
		TEST(the_gate_passes_equal_work_and_fails_a_tenth_more),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
