// SPDX-License-Identifier: MIT
/* The hooks' share of the CPUs: how it is judged, and how stat and serve warn of it. */
#include "model/hook_load.h"

#include <string.h>

#include "base/clock.h"
#include "support/report.h"
#include "support/scratch.h"
#include "support/script.h"

#define EVENTS "-e cs,faults,minor-faults,major-faults"
#define WARNING "the hooks took up to 5.0% of the counted CPUs"

/* On two CPUs, with one switch in 250 timed. */
static double after(struct hook_meter *meter, struct hook_work *work, uint64_t ms,
		    uint64_t switches, uint64_t each_ns)
{
	work->time_ns += ms * NS_PER_MS;
	work->switches += switches;
	work->slices += switches;
	work->timed_switches += switches / 250;
	work->timed_ns += switches / 250 * each_ns;
	hook_meter_update(meter, work, 2);
	return meter->peak.share;
}

static void reads_that_trap_show_in_the_first_window(void)
{
	struct hook_meter meter = { .bare_ns = 300, .read_ns = 4700 };
	struct hook_work work = { 0 };

	assert_between(after(&meter, &work, 1000, 20000, 5000), 0.0499, 0.0501);
	assert_between(meter.peak.reading, 0.93, 0.95);
	assert_between(after(&meter, &work, 1000, 2000, 5000), 0.0499, 0.0501);
}

static void short_or_quiet_run_is_not_judged(void)
{
	struct hook_meter meter = { .read_ns = 50000 }, quiet = meter;
	struct hook_work work = { 0 };

	assert_between(after(&meter, &work, 400, 20000, 50000), 0, 0);
	assert_between(after(&meter, &work, 100, 0, 0), 0.99, 1.01);
	assert_between(after(&quiet, &(struct hook_work){ 0 }, 1000, 1500, 50000), 0, 0);
}

static void timings_that_are_slow_count_only_if_they_last(void)
{
	struct hook_meter meter = { .bare_ns = 300, .read_ns = 50 };
	struct hook_work work = { 0 };

	for (int i = 0; i < 3; i++) {
		after(&meter, &work, 1000, 20000, 400);
		after(&meter, &work, 1000, 20000, 100000);
		assert_between(after(&meter, &work, 1000, 20000, 100000), 0.003, 0.005);
	}
	assert_between(after(&meter, &work, 1000, 20000, 3000), 0.0299, 0.0301);
}

static struct script *loaded(struct hook_load peak)
{
	static const uint64_t read_ns[] = { 0, 900, 40, 1200 };
	struct script *script = script_new();

	script->run.read_ns = read_ns;
	for (int second = 0; second < 4; second++)
		script_scene(script)->snapshot.overhead =
			(struct overhead){ .read_ns = 2140,
					   .peak = second ? peak : (struct hook_load){ 0 } };
	return script;
}

static const char *said_by_stat(struct hook_load peak, const char *options)
{
	return script_run(loaded(peak), command_stat, "-a " EVENTS " %s", options).err;
}

static void assert_warns_once(const char *said)
{
	assert_contains(said, WARNING);
	assert_contains(said, "(major-faults 1.20us, faults 900ns)");
	assert_lacks(strstr(said, WARNING) + 1, WARNING);
}

static void stat_and_serve_warn_once_and_name_the_dearest_events(void)
{
	const struct hook_load peak = { 0.05, 0.9, 1 };

	assert_warns_once(said_by_stat(peak, "-I 1s"));
	assert_warns_once(said_by_stat(peak, "--format jsonl -o -"));
	assert_warns_once(script_run(loaded(peak), command_serve, EVENTS " -I 1s --textfile %s",
				     scratch_path("page.prom"))
				  .err);
	assert_lacks(said_by_stat((struct hook_load){ 0.019, 0.9, 1 }, ""), "hooks");
}

static void advice_is_what_would_help(void)
{
	const char *said = said_by_stat((struct hook_load){ 0.05, 0.1, 1 }, "");

	assert_contains(said, "narrower target");
	assert_lacks(said, "drop");
	assert_contains(said_by_stat((struct hook_load){ 0.05, 0.1, 0.01 }, ""), "shorter run");
}

static void lines_for_a_program_are_left_alone(void)
{
	const char *said = said_by_stat((struct hook_load){ 0.05, 0.9, 1 }, "-x,");

	assert_contains(said, "major-faults");
	assert_lacks(said, "hooks");
}

static void costs_are_in_the_table_and_in_json(void)
{
	const struct script *script = loaded((struct hook_load){ 0.01, 0.9, 1 });
	const char *lines = script_output(script, command_stat, "-a --format jsonl " EVENTS);

	assert_contains(script_output(script, command_stat, "-a " EVENTS), "2.14us");
	assert_contains(lines, "\"read_ns\":2140,\"event_read_ns\":{\"cs\":0,\"faults\":900,");
	assert_contains(lines, "\"peak_hook_share\":0.010000}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(reads_that_trap_show_in_the_first_window),
		TEST(short_or_quiet_run_is_not_judged),
		TEST(timings_that_are_slow_count_only_if_they_last),
		TEST(stat_and_serve_warn_once_and_name_the_dearest_events),
		TEST(advice_is_what_would_help),
		TEST(lines_for_a_program_are_left_alone),
		TEST(costs_are_in_the_table_and_in_json),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
