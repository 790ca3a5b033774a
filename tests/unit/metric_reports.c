// SPDX-License-Identifier: MIT
/* A user's metrics in each view and format, in top, and in a replay. */
#include <string.h>

#include "support/fields.h"
#include "support/reading.h"
#include "support/scratch.h"
#include "support/script.h"
#include "support/table.h"

#define EVENTS "-a -e faults,cs "
#define PER_SWITCH EVENTS "--metric per_switch=faults/cs "
#define MS NS_PER_MS

/* 1234567.5, 4 and none. The first two threads are one process. */
static struct script *three_threads(void)
{
	struct script *script = script_new();
	struct scene *scene = script_scene(script);

	scene_slice(scene, .serial = 1, .comm = "greedy", .cgroup = "/a", .ns = MS,
		    .readings = { WHOLE(2469135, MS), WHOLE(2, MS) });
	scene_slice(scene, .serial = 2, .pid = 1, .comm = "steady", .process_comm = "greedy",
		    .cgroup = "/a", .ns = MS,
		    .readings = { WHOLE(3999992, MS), WHOLE(999998, MS) });
	scene_slice(scene, .serial = 3, .comm = "stuck", .cgroup = "/b", .ns = MS,
		    .readings = { WHOLE(530873, MS), WHOLE(0, MS) });
	return script;
}

static const char *output_of(const struct script *script, const char *arguments)
{
	return script_output(script, command_stat, "%s", arguments);
}

static const struct report *report_of(const struct script *script, const char *arguments)
{
	return report_parse(output_of(script, test_format("--format jsonl %s", arguments)));
}

static void metric_is_of_each_rows_own_counts_in_every_view(void)
{
	const struct script *script = three_threads();
	const struct report *report = report_of(script, PER_SWITCH);

	assert_metric(report_row(report, .tid = 1), "per_switch", 1234567.5);
	assert_metric(report_row(report, .tid = 2), "per_switch", 4);
	assert_null(row_metric(report_row(report, .tid = 3), "per_switch"));
	assert_metric(report_total(report), "per_switch", 7);
	assert_metric(report_row(report_of(script, PER_SWITCH "--by process"), .pid = 1),
		      "per_switch", 6.469127);
	assert_metric(report_row(report_of(script, PER_SWITCH "--by cgroup"), .cgroup = "/a"),
		      "per_switch", 6.469127);
	assert_metric(report_row(report_of(script, PER_SWITCH "--by comm"), .comm = "steady"),
		      "per_switch", 4);
	assert_metric(report_row(report_of(script, PER_SWITCH "-A"), .type = "cpu"), "per_switch",
		      7);
}

static void times_are_in_perfs_units_and_of_the_rows_period(void)
{
	struct script *script = script_new();
	const struct report *report;

	for (int second = 0; second < 4; second++)
		scene_slice(script_scene(script), .serial = 1, .ns = 500 * MS,
			    .readings = { WHOLE(10, 500 * MS), WHOLE(250 * MS, 500 * MS) });
	report = report_of(
		script, "-a -I 2s --summary -e faults,user_time --metric rate=faults/duration_time"
			" --metric user=user_time --metric busy=on_cpu_ns/counted_ns");
	assert_metric(report_row(report, .tid = 1, .interval = 2), "rate", 10);
	assert_metric(report_row(report, .tid = 1, .summary = true), "rate", 10);
	assert_metric(report_row(report, .tid = 1, .interval = 1), "user", 0.5);
	assert_metric(report_row(report, .tid = 1, .interval = 1), "busy", 0.5);
	report = report_of(
		script,
		"-a -e faults,user_time,duration_time --metric user=USER_TIME:u --metric wall=Duration_Time:u");
	assert_metric(report_row(report, .tid = 1), "user", 1);
	assert_metric(report_row(report, .tid = 1), "wall", 4);
}

static void metric_does_not_hide_an_event_that_differs_in_letter_case(void)
{
	const struct report *report =
		report_of(three_threads(),
			  EVENTS "--metric CS=2*cs --metric a=cs --metric b=CS --metric c=B");

	assert_metric(report_row(report, .tid = 1), "a", 2);
	assert_metric(report_row(report, .tid = 1), "b", 4);
	assert_metric(report_row(report, .tid = 1), "c", 4);
}

static void perfs_formats_have_a_metric_whose_first_event_has_no_line(void)
{
	struct script *script = three_threads();

	script->scenes[0]->snapshot.has_idle = true;
	assert_contains(output_of(script, EVENTS "-x, -o - --per-thread --metric m=cs+faults"),
			"530873.00,m");
	assert_contains(output_of(script, "-a -n -x, -o - --metric m=duration_time"), "1.00,m");
}

static void marks_and_nulls_of_the_inputs_are_the_metrics(void)
{
	struct script *script = script_new();
	struct scene *scene = script_scene(script);
	const char *arguments = EVENTS "--metric rest=faults-cs";
	struct reading unsure = WHOLE(1000, MS);
	struct script_result result;
	const struct report *report;
	const json_t *metric;

	unsure.reasons = REASON_MISSED_SWITCH;
	unsure.margin = 3;
	scene_slice(scene, .serial = 1, .comm = "unsure", .ns = MS,
		    .readings = { unsure, WHOLE(1010, MS) });
	scene_slice(scene, .serial = 2, .comm = "unseen", .ns = MS,
		    .readings = { WHOLE(5, MS), PART(0, MS, 0) });
	result = script_run(script, command_stat, "--format jsonl %s", arguments);
	report = report_parse(script_succeed(result));
	metric = row_metric(report_row(report, .tid = 1), "rest");
	assert_string_equal(member_string(metric, "status"), "approximate");
	assert_int_equal(member_integer(metric, "margin"), 3);
	assert_null(row_metric(report_row(report, .tid = 2), "rest"));
	assert_contains(result.err, "rest is left out where 'cs' is not-counted");
	assert_string_equal(table_cell(output_of(script, arguments), "unsure", "rest"), "?-10+-3");
	assert_string_equal(table_cell(output_of(script, arguments), "unseen", "rest"), "-");
}

static const json_t *csv_line(const char *text, const char *comm, const char *event)
{
	const json_t *lines = fields_parse_csv(text), *line;
	size_t index;

	json_array_foreach(lines, index, line)
		if (!strcmp(member_string(line, "comm"), comm) &&
		    !strcmp(member_string(line, "event"), event))
			return line;
	return NULL;
}

static void every_format_has_the_metric(void)
{
	const struct script *script = three_threads();
	const char *csv = output_of(script, PER_SWITCH "--format csv");

	assert_string_equal(table_cell(output_of(script, PER_SWITCH), "total", "per_switch"), "7");
	assert_string_equal(member_string(csv_line(csv, "greedy", "per_switch"), "value"),
			    "1234567.5");
	assert_string_equal(member_string(csv_line(csv, "stuck", "per_switch"), "value"), "");
	assert_string_equal(member_string(csv_line(csv, "stuck", "per_switch"), "status"),
			    "undefined");
	fields_parse_csv(output_of(script, PER_SWITCH "--format csv --per-cluster"));
	assert_null(csv_line(output_of(script, EVENTS "--format csv"), "greedy", "cpus_used"));
	assert_contains(output_of(script, PER_SWITCH "--format html"),
			"data-key=\"1234567.5\">1.23M<");
	assert_contains(output_of(script, PER_SWITCH "--format perf -o -"), "7.00 per_switch");
	assert_contains(output_of(script, PER_SWITCH "-x, -o - --per-thread"), "4.00,per_switch");
	assert_contains(output_of(script, PER_SWITCH "-j -o -"),
			"7.000000, \"metric-unit\" : \"per_switch\"");
}

static void metric_only_leaves_the_events_out(void)
{
	static const char *const formats[] = { "table", "jsonl", "csv", "perf" };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const char *text = output_of(
			three_threads(),
			test_format(PER_SWITCH "--metric-only -o - --format %s", formats[i]));

		assert_contains(text, "per_switch");
		assert_lacks(text, "faults");
	}
}

static const char *order_of(const struct report *report)
{
	const json_t *rows = report_rows(report, .type = "thread"), *row;
	const char *text = "";
	size_t index;

	json_array_foreach(rows, index, row)
		text = test_format("%s%d ", text, (int)member_integer(row, "tid"));
	return text;
}

static void rows_can_be_sorted_by_a_metric_with_nulls_last(void)
{
	const struct script *script = three_threads();

	assert_string_equal(order_of(report_of(script, PER_SWITCH)), "2 1 3 ");
	assert_string_equal(order_of(report_of(script, PER_SWITCH "--sort per_switch")), "1 2 3 ");
	assert_string_equal(order_of(report_of(script, EVENTS "--metric m=1-faults/cs --sort m")),
			    "2 1 3 ");
	assert_string_equal(order_of(report_of(script, EVENTS "--metric m=0-faults --sort M")),
			    "3 1 2 ");
}

/* Rows of threads that have exited are otherwise dropped before the period's length is known. */
static void limit_keeps_the_largest_rate_among_many_exits(void)
{
	struct script *script = script_new();

	for (uint64_t serial = 1; serial <= 4000;) {
		struct scene *scene = script_scene(script);

		for (int i = 0; i < 1000; i++, serial++)
			scene_slice(scene, .serial = serial, .state = ACCOUNT_EXITED, .ns = serial,
				    .readings = { WHOLE(5000 - serial, serial) });
	}
	assert_string_equal(
		order_of(report_of(
			script, "-a -e faults --metric m=faults/duration_time --sort m --limit 2")),
		"1 2 ");
}

static void top_shows_and_sorts_by_a_metric(void)
{
	struct script *script = three_threads();
	const char *screen;

	script_scene(script);
	script->at_terminal = true;
	screen = script_output(script, command_top, "-e faults,cs --metric m=faults/cs --sort m");
	assert_contains(screen, "sorted by m");
	assert_true(strstr(screen, "1.23M") && strstr(screen, "1.23M") < strstr(screen, "steady"));
}

static void replay_has_the_runs_metrics_and_takes_new_ones(void)
{
	const struct script *script = three_threads();
	const char *path = scratch_path("run.rec");
	const char *replay = test_format("--replay %s", path);
	const struct report *report;

	output_of(
		script,
		test_format(PER_SWITCH "--metric 'none=NaN if cs > 9 else -cs' --record %s", path));
	report = report_of(script, test_format("%s --metric twice=2*per_switch", replay));
	assert_metric(report_row(report, .tid = 1), "per_switch", 1234567.5);
	assert_metric(report_row(report, .tid = 1), "none", -2);
	assert_metric(report_row(report, .tid = 2), "twice", 8);
	assert_null(row_metric(report_row(report, .tid = 2), "none"));

	report = report_of(script, test_format("%s -M none", replay));
	assert_null(row_metric(report_total(report), "per_switch"));
	assert_int_equal(json_object_size(json_object_get(report_total(report), "events")), 1);
	assert_metric(report_total(report_of(
			      script, test_format("%s -e cs --metric f=page-faults", replay))),
		      "f", 7000000);
	assert_contains(script_run(script, command_stat, "%s --metric m=cycles", replay).err,
			"metric 'm': 'cycles' was not recorded");
	assert_contains(script_run(script, command_stat, "%s --metric m=cs/#num_cpus", replay).err,
			"a recording does not describe");
}

static void comparison_judges_the_baseline_by_the_same_metric(void)
{
	struct script *later = script_new();
	const char *path = scratch_path("before.rec");

	output_of(three_threads(), test_format(EVENTS "--record %s", path));
	scene_slice(script_scene(later), .serial = 1, .ns = MS,
		    .readings = { WHOLE(90, MS), WHOLE(10, MS) });
	assert_contains(
		table_words(output_of(later, test_format(PER_SWITCH "--baseline %s", path))),
		"per_switch, in total: 7 before, 9 after.");
	fields_parse_csv(
		output_of(later, test_format(PER_SWITCH "--format csv --baseline %s", path)));
	assert_contains(
		script_run(later, command_stat, PER_SWITCH "--baseline %s --sort per_switch", path)
			.err,
		"is a metric");
}

static void wrong_options_name_the_cause(void)
{
	static const char *const cases[][2] = {
		{ "--metric faults/cs", "takes NAME=EXPRESSION" },
		{ "--metric =1", "takes NAME=EXPRESSION" },
		{ "--metric m=", "metric 'm': expected an event" },
		{ "--metric m=1 --metric M=2", "there is a metric 'M' already" },
		{ "--metric cpus_used=1", "already" },
		{ "--metric min=1", "means something else" },
		{ "--metric cs=faults", "both a metric and an event" },
		{ "-M m=1", "use --metric NAME=EXPRESSION" },
		{ "--td-level 7", "--td-level" },
		{ "--sort ipc", "'ipc' is not among" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct script_result result =
			script_run(three_threads(), command_stat, EVENTS "%s", cases[i][0]);

		assert_int_equal(result.status, EXIT_USAGE);
		assert_contains(result.err, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(metric_is_of_each_rows_own_counts_in_every_view),
		TEST(times_are_in_perfs_units_and_of_the_rows_period),
		TEST(metric_does_not_hide_an_event_that_differs_in_letter_case),
		TEST(perfs_formats_have_a_metric_whose_first_event_has_no_line),
		TEST(marks_and_nulls_of_the_inputs_are_the_metrics),
		TEST(every_format_has_the_metric),
		TEST(metric_only_leaves_the_events_out),
		TEST(rows_can_be_sorted_by_a_metric_with_nulls_last),
		TEST(limit_keeps_the_largest_rate_among_many_exits),
		TEST(top_shows_and_sorts_by_a_metric),
		TEST(replay_has_the_runs_metrics_and_takes_new_ones),
		TEST(comparison_judges_the_baseline_by_the_same_metric),
		TEST(wrong_options_name_the_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
