// SPDX-License-Identifier: MIT
/* The wall clock is set while serve records. */
#include <time.h>

#include "support/guest.h"
#include "support/replays.h"
#include "support/scratch.h"
#include "support/serve.h"

#define STEP_SECONDS 3600
#define CALLS UINT64_C(100)

static void step_clock(time_t seconds)
{
	struct timespec now;

	guest_require();
	assert_ok(clock_gettime(CLOCK_REALTIME, &now));
	now.tv_sec += seconds;
	assert_ok(clock_settime(CLOCK_REALTIME, &now));
}

static void steps_are_shown_and_cost_no_count(void)
{
	static const time_t steps[] = { STEP_SECONDS, -STEP_SECONDS };
	const char *folder = scratch_folder();
	struct process *actor = actor_start("say=ready repeat [ wait calls=100 say=done ]");
	struct serving *serving =
		serving_start(SERVE_TICK "-e " ORACLE " -p %d --record %s", actor->pid, folder);
	struct replayed replayed;

	await_recorded_calls(folder, 0);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		step_clock(steps[i]);
		actor_step(actor);
		await_recorded_calls(folder, (i + 1) * CALLS);
	}
	serving_stop(serving);

	replayed = bpfstat_replay("%s", folder);
	assert_exact(report_total(replayed.report), ORACLE, ARRAY_SIZE(steps) * CALLS);
	assert_true(member_integer(report_total(replayed.report), "period_ns") <
		    STEP_SECONDS * 1e9 / 2);
	assert_int_equal(json_array_size(replayed.lapses), ARRAY_SIZE(steps));
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		const json_t *step = json_array_get(replayed.lapses, i);

		assert_string_equal(member_string(step, "type"), "clock_step");
		assert_between(json_number_value(json_object_get(step, "ns")) / 1e9, steps[i] - 30,
			       steps[i] + 30);
	}
	assert_contains(process_output("bpfstat --replay %s", folder), "the clock stepped back by");
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(steps_are_shown_and_cost_no_count) };

	guest_require();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
