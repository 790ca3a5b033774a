// SPDX-License-Identifier: MIT
/* Seeded random readings and runs, through the model and every format. */
#include <math.h>
#include <stdio.h>

#include "base/clock.h"
#include "report/number.h"
#include "support/fields.h"
#include "support/random.h"
#include "support/scene_report.h"

/* Those that a source can give. */
#define ALL_REASONS (2 * REASON_COVERAGE_UNKNOWN - REASON_CPU_OFFLINE)
#define ONE_IN(random, count) (random_below(random, count) == 0)

static const struct format *const formats[] = { &format_table,    &format_jsonl,
						&format_csv,      &format_perf_text,
						&format_perf_csv, &format_perf_json };

static struct scene *random_events(struct random *random)
{
	struct scene *scene = scene_new();

	scene_event(scene, "cycles", ROLE_CYCLES);
	scene_event(scene, "instructions", ROLE_INSTRUCTIONS)->group = ONE_IN(random, 2);
	scene_event(scene, "branches", ROLE_BRANCHES);
	scene_event(scene, "branch-misses", ROLE_BRANCH_MISSES);
	scene_event(scene, "task-clock", ROLE_TASK_CLOCK);
	for (size_t i = 0; i < 4; i++) {
		if (ONE_IN(random, 10))
			scene->infos[i].support =
				(enum event_support)random_below(random, SUPPORT_PMU_STUCK + 1);
		scene->infos[i].filter = ONE_IN(random, 8);
	}
	return scene;
}

/* Anything at all, also what no kernel should give. */
static struct reading wild_reading(struct random *random)
{
	struct reading reading = {
		.count = ONE_IN(random, 4) ? 0 : random_awkward(random),
		.enabled_ns = random_awkward(random),
		.reasons = ONE_IN(random, 4) ?
				   (unsigned int)random_below(random, UINT16_MAX) & ALL_REASONS :
				   0,
	};
	const uint64_t running_ns[] = { 0, reading.enabled_ns, reading.enabled_ns / 100 * 47,
					random_awkward(random) };

	reading.running_ns = running_ns[random_below(random, ARRAY_SIZE(running_ns))];
	return reading;
}

/* Small enough that no sum saturates. */
static struct reading tame_reading(struct random *random)
{
	const uint64_t enabled_ns = 1 + random_below(random, NS_PER_SECOND);
	const uint64_t running_ns =
		ONE_IN(random, 2) ? enabled_ns : random_below(random, 3) * enabled_ns / 2;

	return (struct reading)PART(running_ns ? random_below(random, UINT32_MAX) : 0, enabled_ns,
				    running_ns);
}

static void add_random_slices(struct scene *scene, struct random *random,
			      struct reading (*next_reading)(struct random *random))
{
	static const char *const names[] = { "a", "w-1", "w-22", "" };
	static const char *const cgroups[] = { "/", "/x", "/x/y", "/z" };

	for (uint64_t left = random_below(random, 8); left; left--) {
		struct slice slice = {
			.serial = 1 + random_below(random, 6),
			.pid = 1 + (int32_t)random_below(random, 3),
			.comm = names[random_below(random, ARRAY_SIZE(names))],
			.cgroup = cgroups[random_below(random, ARRAY_SIZE(cgroups))],
			.state = (enum account_state)random_below(random, ACCOUNT_MOVED + 1),
			.cpu = (int)random_below(random, SCENE_CPUS),
		};

		if (ONE_IN(random, 4))
			slice.owner = ONE_IN(random, 2) ? OWNER_IDLE : OWNER_UNATTRIBUTED;
		for (size_t i = 0; i < scene->events.count; i++)
			slice.readings[i] = next_reading(random);
		slice.ns = slice.readings[0].enabled_ns;
		slice.total_reasons = slice.readings[0].reasons;
		scene_add(scene, &slice);
	}
}

static struct view random_view(struct random *random)
{
	static const struct subtree disjoint[] = { { "/x", "x" }, { "/z", "z" } };

	return (struct view){
		.kind = (enum view_kind)random_below(random, VIEW_SUBTREES + 1),
		.fold = ONE_IN(random, 2),
		.comm_glob = ONE_IN(random, 4) ? "w-*" : NULL,
		.sort_event = random_below(random, 5),
		.limit = random_below(random, 4),
		.with_sleepers = ONE_IN(random, 4),
		.cgroups = disjoint,
		.cgroup_count = ARRAY_SIZE(disjoint),
	};
}

static const struct report *random_report(struct random *random,
					  struct reading (*next_reading)(struct random *random))
{
	struct scene *scene = random_events(random);
	const struct view view = random_view(random);
	struct accumulator *accumulator = scene_accumulator(scene, &view);
	const bool repeats = ONE_IN(random, 3);

	for (uint64_t left = 1 + random_below(random, 3); left; left--) {
		scene->snapshot.period_ns = random_awkward(random);
		scene->snapshot.counted_ns = ONE_IN(random, 4) ? 0 : scene->snapshot.period_ns;
		add_random_slices(scene, random, next_reading);
		scene_flush(scene, accumulator);
		if (repeats)
			accumulator_end_run(accumulator, true);
	}
	return scene_take_report(accumulator);
}

static void check_measurement(const struct row *row, size_t index, const struct event_info *event)
{
	const struct measurement *measurement = &row->measurements[index];
	const struct reading *raw = &measurement->raw;
	const bool never_counted = raw->enabled_ns && !raw->running_ns;

	assert_int_equal(measurement->status == STATUS_EXACT, measurement->reason == REASON_NONE);
	assert_between(reading_coverage(raw), 0, 1);
	if (measurement->status != STATUS_APPROXIMATE)
		assert_int_equal(measurement->has_value, measurement->status < STATUS_APPROXIMATE);
	if (never_counted || event->support != SUPPORT_COUNTS)
		assert_false(measurement->has_value);
	if (!measurement->has_value)
		return;

	/* A wrapped product or sum would come out lower than the count. */
	assert_true(measurement->value >= raw->count);
	if (measurement->status == STATUS_EXACT) {
		assert_int_equal(measurement->value, raw->count);
		assert_true(raw->running_ns >= raw->enabled_ns);
	}
	if (!measurement->value && raw->enabled_ns)
		assert_false(raw->reasons & REASON_COVERAGE_UNKNOWN);
	if (!measurement->value && event->role == ROLE_CYCLES && !event->filter &&
	    row->kind == ROW_THREAD)
		assert_true(raw->running_ns < NS_PER_MS);
}

static void check_ratio(const struct report *report, const struct row *row,
			const struct ratio *ratio)
{
	const int inputs[] = { ratio->numerator, ratio->denominator };
	const struct ratio_result result = report_ratio(report, row, ratio);

	for (size_t i = 0; i < ARRAY_SIZE(inputs); i++) {
		if (inputs[i] != RATIO_NO_EVENT && !row->measurements[inputs[i]].has_value)
			assert_int_equal(result.state, RATIO_LEFT_OUT);
	}
	if (ratio_has_value(&result))
		assert_true(isfinite(result.value) && result.value >= 0);
}

static void no_reading_yields_nan_infinity_or_an_invented_zero(void)
{
	struct random random = random_seeded();
	unsigned int statuses_seen = 0;

	for (int round = 0; round < 5000; round++) {
		const struct report *report = random_report(&random, wild_reading);
		const struct row *row;

		for (size_t cursor = 0; (row = report_next_row(report, &cursor));) {
			for (size_t i = 0; i < report->events.count; i++) {
				check_measurement(row, i, &report->events.infos[i]);
				statuses_seen |= 1U << row->measurements[i].status;
			}
			for (size_t i = 0; i < report->ratio_count; i++)
				check_ratio(report, row, &report->ratios[i]);
		}
	}
	assert_int_equal(statuses_seen, (1U << STATUS_COUNT) - 1);
}

static void estimate_agrees_with_floating_point_or_saturates(void)
{
	struct random random = random_seeded();

	for (int round = 0; round < 200000; round++) {
		const struct reading reading = wild_reading(&random);
		uint64_t estimate = 0;
		double expected;

		if (!reading_estimate(&reading, &estimate) || !reading_has_gap(&reading))
			continue;
		expected = fmin((double)reading.count * (double)reading.enabled_ns /
					(double)reading.running_ns,
				(double)UINT64_MAX);
		assert_between(estimate, expected * (1 - 1e-14) - 1, expected * (1 + 1e-14));
	}
}

static void every_view_balances(void)
{
	struct random random = random_seeded();

	for (int round = 0; round < 3000; round++) {
		const struct report *report = random_report(&random, tame_reading);

		for (size_t i = 0; i < report->events.count; i++) {
			struct reading rest = report->total->measurements[i].raw;
			const struct row *row;

			for (size_t cursor = 0;
			     (row = report_next_row(report, &cursor)) != report->total;) {
				rest.count -= row->measurements[i].raw.count;
				rest.enabled_ns -= row->measurements[i].raw.enabled_ns;
				rest.running_ns -= row->measurements[i].raw.running_ns;
				rest.slices_with_gap -= row->measurements[i].raw.slices_with_gap;
			}
			assert_int_equal(rest.count | rest.enabled_ns | rest.running_ns |
						 rest.slices_with_gap,
					 0);
		}
	}
}

static void fixed_numbers_are_written_as_printf_would(void)
{
	struct random random = random_seeded();

	for (int round = 0; round < 100000; round++) {
		const long double number =
			ldexp((double)random_awkward(&random), 4 - (int)random_below(&random, 70));
		const int decimals = (int)random_below(&random, 5);
		char expected[64], actual[64];
		FILE *out = fmemopen(actual, sizeof(actual), "w");

		number_write_fixed(out, number, decimals);
		fclose(out);
		snprintf(expected, sizeof(expected), "%.*Lf", decimals, number);
		assert_string_equal(actual, expected);
	}
}

static void check_json_lines(const char *text)
{
	const json_t *lines = fields_lines(text);

	for (size_t i = 0; i < json_array_size(lines); i++) {
		json_t *line = json_loads(fields_at(lines, i),
					  JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, NULL);

		if (!line)
			test_fail("not JSON: %s", fields_at(lines, i));
		json_decref(line);
	}
}

static void no_format_prints_nan_infinity_or_a_negative_number(void)
{
	static const char *const forbidden[] = { "nan", "inf", ",-", ":-", ": -", "\"-1." };
	struct random random = random_seeded();

	for (int round = 0; round < 300; round++) {
		const struct report *report = random_report(&random, wild_reading);

		for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
			/* Without its warnings, which would bury the test's own output. */
			struct format quiet = *formats[i];
			const char *text;

			quiet.tells |= TELLS_NULLS;
			text = scene_render(report, &quiet,
					    &(struct format_context){ .separator = ",",
								      .run.target = "a test" });
			for (size_t j = 0; j < (quiet.for_people ? 2 : ARRAY_SIZE(forbidden)); j++)
				assert_lacks(text, forbidden[j]);
			if (formats[i] == &format_jsonl || formats[i] == &format_perf_json)
				check_json_lines(text);
			else if (formats[i] == &format_csv)
				fields_parse_csv(text);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(no_reading_yields_nan_infinity_or_an_invented_zero),
		TEST(estimate_agrees_with_floating_point_or_saturates),
		TEST(every_view_balances),
		TEST(fixed_numbers_are_written_as_printf_would),
		TEST(no_format_prints_nan_infinity_or_a_negative_number),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
