// SPDX-License-Identifier: MIT
/* perf's formats on fixed numbers, which no run beside perf has: gaps, spreads and metrics. */
#include <string.h>

#include "support/fields.h"
#include "support/scene_report.h"
#include "support/script.h"

#define MS NS_PER_MS
#define BLANK_METRIC "                                   "
#define TWO_METRICS \
	"-a -e cs,page-faults --metric 'ratio=cs / page\\-faults' --metric 'loss=cs - page\\-faults'"

static struct script *script_of(struct reading first, struct reading second)
{
	struct script *script = script_new();

	scene_slice(script_scene(script), .serial = 1, .tid = 7, .comm = "one", .ns = 500 * MS,
		    .readings = { first, second });
	return script;
}

static struct script *one_and_four(void)
{
	return script_of((struct reading)WHOLE(1, 500 * MS), (struct reading)WHOLE(4, 500 * MS));
}

static const char *output_of(const struct script *script, const char *arguments)
{
	return script_output(script, command_stat, "-o - %s", arguments);
}

static void gaps_show_their_coverage(void)
{
	const struct script *script = script_of((struct reading)PART(1000, 500 * MS, 250 * MS),
						(struct reading)PART(0, 500 * MS, 0));

	assert_string_equal(output_of(script, "-a -e r1,r2 --format perf"),
			    "\n Performance counter stats for 'system wide':\n\n"
			    "              2000      r1                              " BLANK_METRIC
			    "  (50.00%)\n"
			    "     <not counted>      r2                       " BLANK_METRIC
			    "  (0.00%)\n"
			    "\n       1.000000000 seconds time elapsed\n\n");
}

static void ratios_have_perfs_notations(void)
{
	struct script *script = script_new();
	const char *text;

	scene_slice(script_scene(script), .serial = 1, .ns = 500 * MS,
		    .readings = { WHOLE(500 * MS, 500 * MS), WHOLE(1000 * MS, 500 * MS),
				  WHOLE(1500 * MS, 500 * MS), WHOLE(800, 500 * MS),
				  WHOLE(20, 500 * MS) });
	text = output_of(
		script,
		"-a --format perf -e task-clock,cycles,instructions,branches,branch-misses");
	assert_contains(
		text,
		"500.00 msec task-clock                       #    0.500 CPUs utilized          \n");
	assert_contains(text, " #    2.000 GHz                    \n");
	assert_contains(text, " #    1.50  insn per cycle         \n");
	assert_contains(text, " #    1.600 K/sec                  \n");
	assert_contains(text, " #    2.50% of all branches        \n");
	assert_string_equal(
		output_of(
			script,
			"-a -x, --metric-only -e task-clock,cycles,instructions,branches,branch-misses"),
		"GHz,insn per cycle,branch-misses of all branches,\n2.000,1.50,2.50,\n");
}

static void heading_comes_again_after_25_intervals(void)
{
	struct script *script = script_new();
	const json_t *lines;

	for (int i = 0; i < 27; i++)
		scene_slice(script_scene(script), .serial = 1, .ns = MS,
			    .readings = { WHOLE(1, MS) });
	lines = fields_lines(output_of(script, "-a -e cs -I 1000 --format perf"));
	assert_int_equal(json_array_size(lines), 27 + 2);
	assert_string_equal(fields_at(lines, 0), "#           time             counts unit events");
	assert_string_equal(fields_at(lines, 26), fields_at(lines, 0));
}

/* Of 0.9, 1.0 and 1.1 s, the standard error of the mean is 0.1 s over the root of 3. */
static void runs_have_the_spread_of_their_counts_and_times(void)
{
	const struct format_context context = { .perf.lists_runs = true, .run.target = "it" };
	struct scene *scene = scene_new();
	struct accumulator *accumulator;
	const struct report *report;

	scene_event(scene, "cs", ROLE_OTHER);
	accumulator = scene_accumulator(scene, &(struct view){ .kind = VIEW_TOTAL });
	for (uint64_t run = 0; run < 3; run++) {
		scene->snapshot.period_ns = scene->snapshot.counted_ns = (900 + 100 * run) * MS;
		scene_slice(scene, .serial = 1, .ns = MS, .readings = { WHOLE(10 + 10 * run, MS) });
		scene_flush(scene, accumulator);
		accumulator_end_run(accumulator, true);
	}
	report = scene_take_report(accumulator);
	assert_string_equal(scene_render(report, &format_perf_text, &context),
			    "\n Performance counter stats for 'it' (3 runs):\n\n"
			    "                20      cs                              " BLANK_METRIC
			    "  ( +- 28.87% )\n\n"
			    "            # Table of individual measurements:\n"
			    "            0.9000 (-0.1000) ###\n"
			    "            1.0000 (+0.0000) #\n"
			    "            1.1000 (+0.1000) ##\n\n"
			    "            # Final result:\n"
			    "            1.0000 +- 0.0577 seconds time elapsed  ( +-  5.77% )\n\n");
	assert_contains(scene_render(report, &format_table, &context), "(elapsed +-5.77%)");
}

static void second_metric_of_an_event_has_a_line_of_its_own(void)
{
	assert_contains(
		output_of(one_and_four(), TWO_METRICS " --format perf"),
		"   1      cs                               #     0.25 ratio                  \n"
		"                                                  #    -3.00 loss                   \n");
	assert_contains(output_of(one_and_four(), TWO_METRICS " -x,"),
			"1,,cs,500000000,100.00,0.25,ratio\n,,,,-3.00,loss\n4,,page-faults,");
	assert_contains(output_of(one_and_four(), TWO_METRICS " -j --per-thread"),
			"\"ratio\"}\n{\"thread\" : \"one-7\", \"metric-value\" : -3.000000, "
			"\"metric-unit\" : \"loss\"}\n");
}

static void metric_only_has_a_line_for_each_row(void)
{
	assert_contains(output_of(one_and_four(), TWO_METRICS " --metric-only --format perf"),
			":\n\n               ratio                 loss \n"
			"                0.25                -3.00 \n\n");
	assert_string_equal(
		output_of(one_and_four(), TWO_METRICS " --metric-only -x, --per-thread"),
		"comm-pid,ratio,loss,\none-7,0.25,-3.00,\n");
	assert_string_equal(
		output_of(one_and_four(), TWO_METRICS " --metric-only -j -I 1000"),
		"{\"interval\" : 1.000000000, \"ratio\" : \"0.25\", \"loss\" : \"-3.00\"}\n");
}

static void zero_divisor_gives_no_number(void)
{
	const struct script *script =
		script_of((struct reading)WHOLE(1, 500 * MS), (struct reading)WHOLE(0, 500 * MS));

	assert_lacks(output_of(script, TWO_METRICS " --format perf"), "ratio");
	assert_contains(output_of(script, TWO_METRICS " -x,"), "100.00,,\n,,,,1.00,loss\n");
	assert_string_equal(output_of(script, TWO_METRICS " --metric-only -x,"),
			    "ratio,loss,\n,1.00,\n");
	assert_string_equal(output_of(script, TWO_METRICS " --metric-only -j"),
			    "{\"loss\" : \"1.00\"}\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(gaps_show_their_coverage),
		TEST(ratios_have_perfs_notations),
		TEST(heading_comes_again_after_25_intervals),
		TEST(runs_have_the_spread_of_their_counts_and_times),
		TEST(second_metric_of_an_event_has_a_line_of_its_own),
		TEST(metric_only_has_a_line_for_each_row),
		TEST(zero_divisor_gives_no_number),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
