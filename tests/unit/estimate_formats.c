// SPDX-License-Identifier: MIT
/* How each format shows an estimate's margin, or the lack of one, and what --max-margin does. */
#include <math.h>
#include <string.h>

#include "report/table/quantity.h"
#include "support/reading.h"
#include "support/rotation.h"
#include "support/script.h"

#define EVENTS "-a -e bus-cycles,cycles,instructions,branches,cache-misses,ref-cycles"
#define RATE 1000000

static void uneven(struct rotation *rotation, uint64_t *counts)
{
	const uint64_t count = RATE / 2 + random_below(&rotation->random, RATE);

	for (size_t event = 0; event < SCENE_EVENTS; event++)
		counts[event] = count;
}

static void in_step(struct rotation *rotation, uint64_t *counts)
{
	for (size_t event = 0; event < SCENE_EVENTS; event++)
		counts[event] = rotation->turn % 5 < 2 ? RATE : 1;
}

static struct script *script_of(rotation_load *load, unsigned int turns)
{
	struct rotation rotation = { .load = load, .random = { 1 }, .counters = 3 };
	struct script *script = script_new();

	rotation_run(&rotation, script_scene(script), 1, turns);
	return script;
}

static const json_t *thread_of(const struct script *script, const char *options)
{
	return report_row(report_parse(script_output(script, command_stat,
						     EVENTS " --format jsonl %s", options)),
			  .type = "thread");
}

/* With the lines of its notes joined again. */
static const char *table_of(const struct script *script, const char *options)
{
	char *text = test_format("%s", script_output(script, command_stat, EVENTS " %s", options));

	for (char *wrap; (wrap = strstr(text, "\n  "));)
		memmove(wrap, wrap + 2, strlen(wrap + 2) + 1);
	return text;
}

static void relative_margins_are_rounded_up(void)
{
	assert_string_equal(quantity_relative_margin(0).text, "0.1%");
	assert_string_equal(quantity_relative_margin(0.004).text, "0.4%");
	assert_string_equal(quantity_relative_margin(0.00401).text, "0.5%");
	assert_string_equal(quantity_relative_margin(0.0095).text, "1%");
	assert_string_equal(quantity_relative_margin(0.04).text, "4%");
	assert_string_equal(quantity_relative_margin(0.0401).text, "5%");
	assert_string_equal(quantity_relative_margin(1.234).text, "130%");
}

static void every_format_has_the_same_margin(void)
{
	struct script *script = script_of(uneven, 100);
	const json_t *row = thread_of(script, "");
	const char *csv = script_output(script, command_stat, EVENTS " --format csv");
	const char *shown = test_format("+-%.0f%%", ceil(row_margin_percent(row, "cycles")));
	const char *table = table_of(script, ""), *screen;

	assert_reading(row, "cycles", "scaled", "multiplexed");
	assert_between(row_margin_percent(row, "cycles"), 2, 10);
	assert_contains(csv,
			test_format(",%ju,,\r\n", (uintmax_t)rows_sum(row, "cycles", "margin")));
	assert_contains(table,
			test_format("%s%s",
				    quantity_rounded((double)rows_sum(row, "cycles", "value")).text,
				    shown));
	assert_contains(table, "\n+- Estimated from part of the time");
	assert_lacks(table, "~");

	script_scene(script);
	script->at_terminal = true;
	screen = script_output(script, command_top, EVENTS);
	assert_contains(screen, shown);
	assert_contains(screen, "+- margin");
}

static void ratio_has_a_margin_in_its_own_unit(void)
{
	const struct script *script = script_of(uneven, 100);
	const json_t *ipc =
		json_object_get(json_object_get(thread_of(script, ""), "metrics"), "ipc");
	const double value = json_number_value(json_object_get(ipc, "value"));
	const double margin = json_number_value(json_object_get(ipc, "margin"));

	assert_between(margin, fabs(value - 1), 0.25);
	assert_contains(table_of(script, ""),
			test_format("%.2f+-%g", value, ceil(margin * 100) / 100));
}

static void assert_no_margin(const struct script *script, const char *options, const char *words)
{
	const json_t *row = thread_of(script, options);
	const char *table = table_of(script, options);

	assert_reading(row, "cycles", "scaled", "multiplexed");
	assert_true(json_is_null(json_object_get(row_reading(row, "cycles"), "margin")));
	assert_contains(table, " ~");
	assert_contains(table, words);
}

static void table_says_why_there_is_no_margin(void)
{
	assert_no_margin(script_of(uneven, 10), "", "Too few turns, or too uneven ones");
	assert_no_margin(script_of(in_step, 100), "", "The load repeats in step with the turns");
	assert_no_margin(script_of(uneven, 100), "--no-scale", "Counted for only part of the time");
}

static struct script_result limit(const struct script *script, double percent)
{
	return script_run(script, command_stat, EVENTS " --max-margin %f", percent);
}

static void max_margin_is_held_against_the_widest(void)
{
	static const char *const events[] = { "cycles", "instructions", "branches", "cache-misses",
					      "ref-cycles" };
	const struct script *script = script_of(uneven, 100);
	const json_t *row = thread_of(script, "");
	const char *widest = events[0];
	struct script_result result;

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (row_margin_percent(row, events[i]) > row_margin_percent(row, widest))
			widest = events[i];
	assert_int_equal(limit(script, row_margin_percent(row, widest) + 0.001).status, 0);
	result = limit(script, row_margin_percent(row, widest) - 0.001);
	assert_int_equal(result.status, 3);
	assert_contains(result.err, test_format("'%s' has a margin of", widest));
	assert_contains(result.out, "total");
}

static void max_margin_is_not_met_by_a_margin_that_is_unknown(void)
{
	const struct script_result result = limit(script_of(uneven, 10), 100);

	assert_int_equal(result.status, 3);
	assert_contains(result.err, "has no margin");
}

static void max_margin_of_0_is_met_by_exact_counts(void)
{
	struct script *script = script_new();

	scene_slice(script_scene(script), .serial = 1, .ns = 9, .readings = { WHOLE(0, 9) });
	script_output(script, command_stat, "-a -e faults --max-margin 0");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(relative_margins_are_rounded_up),
		TEST(every_format_has_the_same_margin),
		TEST(ratio_has_a_margin_in_its_own_unit),
		TEST(table_says_why_there_is_no_margin),
		TEST(max_margin_is_held_against_the_widest),
		TEST(max_margin_is_not_met_by_a_margin_that_is_unknown),
		TEST(max_margin_of_0_is_met_by_exact_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
