// SPDX-License-Identifier: MIT
/* Which rows a doubt reaches, how large it is there, and how each format shows it and the time. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "support/fields.h"
#include "support/reading.h"
#include "support/scratch.h"
#include "support/script.h"
#include "support/table.h"

#define MS NS_PER_MS
#define FAULTS(count) .ns = MS, .readings = { WHOLE(count, MS) }
#define DOUBTED(count_, ns, margin_) \
	{ \
		.count = (count_), ns, ns, .reasons = REASON_MISSED_SWITCH, .margin = (margin_) \
	}

static const struct report *report_of(const struct script *script, const char *arguments)
{
	return report_parse(
		script_output(script, command_stat, "--format jsonl -e faults %s", arguments));
}

static void assert_doubt(const json_t *row, const char *reason, uint64_t value, uint64_t margin)
{
	assert_reading(row, "faults", "approximate", reason);
	assert_int_equal(rows_sum(row, "faults", "value"), value);
	assert_int_equal(rows_sum(row, "faults", "margin"), margin);
}

static void full_table_reaches_every_row_that_may_lack_a_member(void)
{
	struct script *script = script_new();
	struct scene *scene = script_scene(script);

	script->run.cgroups = (const struct subtree[]){ { "/a", "a" }, { "/b", "b" } };
	script->run.cgroup_count = 2;
	scene_slice(scene, .serial = 1, .comm = "early", .cgroup = "/a", FAULTS(97));
	scene_slice(scene, .owner = OWNER_UNATTRIBUTED, FAULTS(903));
	scene_slice(script_scene(script), .serial = 2, .comm = "late", .cgroup = "/a", .ns = MS,
		    .readings = { { .count = 5, MS, MS, .reasons = REASON_TABLE_FULL } });

	assert_exact(report_row(report_of(script, "-a"), .tid = 1), "faults", 97);
	assert_doubt(report_row(report_of(script, "-a"), .tid = 2), "table-full", 5, 903);
	assert_exact(report_total(report_of(script, "-a --by comm")), "faults", 1005);
	assert_doubt(report_row(report_of(script, "-a --by comm"), .comm = "early"), "table-full",
		     97, 903);
	assert_doubt(report_row(report_of(script, "-a --by process"), .pid = 1), "table-full", 97,
		     903);
	assert_doubt(report_row(report_of(script, "-a --by cgroup"), .cgroup = "/a"), "table-full",
		     102, 903);
	assert_doubt(report_row(report_of(script, "-a --comm late"), .type = "other"), "table-full",
		     97, 903);
	assert_doubt(report_row(report_of(script, "--for-each-cgroup a,b"), .cgroup = "/b"),
		     "table-full", 0, 903);
	assert_exact(report_row(report_of(script, "-a -A"), .type = "cpu"), "faults", 1005);
}

static void full_table_is_in_the_margin_of_other_once(void)
{
	struct script *script = script_new();
	struct scene *scene = script_scene(script);

	for (uint64_t serial = 1; serial <= 5; serial++)
		scene_slice(scene, .serial = serial, FAULTS(serial));
	scene_slice(scene, .owner = OWNER_UNATTRIBUTED, FAULTS(100));
	assert_doubt(report_row(report_of(script, "-a --by process --limit 1"), .type = "other"),
		     "table-full", 10, 100);
}

static void lost_name_reaches_the_cgroups_that_it_may_be(void)
{
	struct script *script = script_new();
	struct scene *scene = script_scene(script);

	script->run.cgroups = &(struct subtree){ "/a", "a" };
	script->run.cgroup_count = 1;
	scene_slice(scene, .serial = 1, .cgroup = "/a/x", FAULTS(1));
	scene_slice(scene, .serial = 2, .cgroup = "/a/" CGROUP_UNKNOWN, FAULTS(20));
	assert_doubt(report_row(report_of(script, "-a --by cgroup"), .cgroup = "/a/x"),
		     "unnamed-cgroup", 1, 20);
	assert_exact(report_row(report_of(script, "--for-each-cgroup a"), .cgroup = "/a"), "faults",
		     21);
	assert_exact(report_rows(report_of(script, "-a"), .type = "thread"), "faults", 21);

	scene_slice(scene, .serial = 3, .cgroup = CGROUP_UNKNOWN, FAULTS(300));
	assert_doubt(report_row(report_of(script, "--for-each-cgroup a"), .cgroup = "/a"),
		     "unnamed-cgroup", 21, 300);
}

static struct script *two_in_doubt(uint64_t second_margin)
{
	struct script *script = script_new();
	struct scene *scene = script_scene(script);

	scene_slice(scene, .serial = 1, .comm = "w", .ns = 500 * MS, .margin_ns = 10 * MS,
		    .readings = { DOUBTED(100, 500 * MS, 7) });
	scene_slice(scene, .serial = 2, .comm = "w", .ns = MS,
		    .readings = { DOUBTED(10, MS, second_margin) });
	return script;
}

static void margins_add_up_and_an_unknown_one_makes_the_sum_null(void)
{
	const json_t *known = report_row(report_of(two_in_doubt(30), "-a --by comm"), .comm = "w");
	const json_t *unknown =
		report_row(report_of(two_in_doubt(MARGIN_UNKNOWN), "-a --by comm"), .comm = "w");

	assert_int_equal(rows_sum(known, "faults", "margin"), 37);
	assert_contains(test_show_json(json_object_get(known, "metrics")), "\"margin\":0.01");
	assert_true(json_is_null(json_object_get(row_reading(unknown, "faults"), "margin")));
}

static void ratio_has_the_margin_of_its_worst_case(void)
{
	struct script *script = script_new();
	const json_t *row;

	scene_slice(script_scene(script), .serial = 1, .ns = MS,
		    .readings = { DOUBTED(110, MS, 10), DOUBTED(220, MS, 30) });
	row = report_row(report_parse(script_output(script, command_stat,
						    "-a --format jsonl -e cycles,instructions")),
			 .tid = 1);
	assert_contains(test_show_json(json_object_get(row, "metrics")),
			"\"ipc\":{\"value\":2,\"estimate\":true,\"margin\":0.5}");
}

static const char *field(const json_t *records, size_t index, const char *column)
{
	return member_string(json_array_get(records, index), column);
}

static void csv_has_the_margin_where_there_is_one(void)
{
	const json_t *records = fields_parse_csv(script_output(
		two_in_doubt(MARGIN_UNKNOWN), command_stat, "-a -e faults --format csv"));

	assert_string_equal(field(records, 0, "margin"), "7");
	assert_string_equal(field(records, 1, "margin"), "");
	assert_string_equal(field(records, 2, "status"), "exact");
	assert_string_equal(field(records, 2, "margin"), "");
	assert_string_equal(field(records, 2, "timestamp"), "2001-09-09T01:46:41.000000Z");
}

static void csv_that_a_release_began_keeps_its_columns(void)
{
	const char *path = scratch_path("old.csv");
	const char *header =
		script_output(two_in_doubt(1), command_stat, "-a -e faults --format csv");

	scratch_write(path, test_format("%.*s\r\n", (int)(strstr(header, ",timestamp") - header),
					header));
	script_output(two_in_doubt(1), command_stat, "-a -e faults --format csv -o %s --append",
		      path);
	assert_int_equal(json_array_size(fields_parse_csv(scratch_read(path))), 3);
	assert_lacks(scratch_read(path), "2001");
}

static void perfs_formats_warn_of_what_they_cannot_mark(void)
{
	struct script *script = script_new();

	scene_slice(script_scene(script), .serial = 1, FAULTS(1),
		    .total_reasons = REASON_CGROUP_MOVE);
	assert_contains(script_run(script, command_stat, "-a -x, -e faults").err,
			"warning: 'faults' is approximate: cgroup-move");
}

static const char *table_of(uint64_t ns, uint64_t margin_ns, uint64_t count_margin)
{
	struct script *script = script_new();

	scene_slice(script_scene(script), .serial = 1, .comm = "w", .ns = ns,
		    .margin_ns = margin_ns,
		    .readings = { DOUBTED(ns, ns, margin_ns), DOUBTED(1234, ns, count_margin) });
	setenv("LC_ALL", "C", 1);
	return script_output(script, command_stat, "-a -e task-clock,faults");
}

static void table_marks_only_what_could_show_in_its_digits(void)
{
	const char *slight = table_of(336 * MS, 499 * NS_PER_US, 0);
	const char *large = table_words(table_of(336 * MS, 121 * MS, 1));

	assert_contains(table_words(slight), "w 33.6 336ms 1,234");
	assert_lacks(slight, "?");
	assert_contains(large, "w ?33.6+-13 ?336ms+-130ms ?1,234+-1 ");
	assert_contains(large, "? Approximate: the kernel did not report a switch");
	assert_contains(table_words(table_of(33 * MS, 50 * NS_PER_US, 0)),
			"w 3.3 ?33.0ms+-50us 1,234");
	assert_contains(table_words(table_of(336 * MS, 1, MARGIN_UNKNOWN)), "336ms ?1,234 ");
}

static void every_row_has_the_time_at_which_its_period_ended(void)
{
	struct script *script = two_in_doubt(1);
	const struct report *report;

	scene_slice(script_scene(script), .serial = 1, FAULTS(1));
	report = report_of(script, "-a -I 1s");
	assert_string_equal(member_string(report_row(report, .tid = 2, .interval = 1), "timestamp"),
			    "2001-09-09T01:46:41.000000Z");
	assert_string_equal(
		member_string(report_row(report, .type = "total", .interval = 2), "timestamp"),
		"2001-09-09T01:46:42.000000Z");
	setenv("TZ", "EAST-2", 1);
	tzset();
	assert_contains(script_output(script, command_stat, "-a -e faults -I 1s"),
			"At 2.000s (2001-09-09 03:46:42)");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(full_table_reaches_every_row_that_may_lack_a_member),
		TEST(full_table_is_in_the_margin_of_other_once),
		TEST(lost_name_reaches_the_cgroups_that_it_may_be),
		TEST(margins_add_up_and_an_unknown_one_makes_the_sum_null),
		TEST(ratio_has_the_margin_of_its_worst_case),
		TEST(csv_has_the_margin_where_there_is_one),
		TEST(csv_that_a_release_began_keeps_its_columns),
		TEST(perfs_formats_warn_of_what_they_cannot_mark),
		TEST(table_marks_only_what_could_show_in_its_digits),
		TEST(every_row_has_the_time_at_which_its_period_ended),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
