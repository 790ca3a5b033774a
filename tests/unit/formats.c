// SPDX-License-Identifier: MIT
/* The machine formats, on readings that only a multiplexing or broken PMU would give. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "report/writer.h"
#include "support/fields.h"
#include "support/scene_report.h"
#include "support/scratch.h"

#define MS NS_PER_MS

#define EPOCH "1970-01-01T00:00:00.000000Z"
#define TIMESTAMP "\"timestamp\":\"" EPOCH "\""

static const struct format_context commas = { .separator = "," };

static struct scene *multiplexed_worker(void)
{
	struct scene *scene = scene_new();

	scene_event(scene, "cycles", ROLE_CYCLES);
	scene_event(scene, "instructions", ROLE_INSTRUCTIONS);
	scene_slice(scene, .serial = 7, .pid = 412, .tid = 415, .comm = "worker", .ns = 800,
		    .readings = { PART(1000, 800, 400), PART(0, 800, 0) });
	return scene;
}

static const char *line_of(const char *text, size_t index)
{
	return fields_at(fields_lines(text), index);
}

/* What a run in that format says on standard error. */
static const char *warnings_of(const struct report *report, const struct format *format,
			       const struct format_context *context)
{
	const char *path = scratch_path("stderr");
	const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	const int original = dup(STDERR_FILENO);

	assert_ok(dup2(file, STDERR_FILENO));
	scene_render(report, format, context);
	assert_ok(dup2(original, STDERR_FILENO));
	close(original);
	close(file);
	return scratch_read(path);
}

static void jsonl_has_nulls_where_nothing_was_measured(void)
{
	const char *text = scene_render(scene_report(multiplexed_worker()), &format_jsonl, NULL);

	assert_string_equal(
		line_of(text, 0),
		"{\"type\":\"thread\",\"time\":1.000000000," TIMESTAMP
		",\"serial\":7,\"pid\":412,\"tid\":415,"
		"\"ppid\":1,\"comm\":\"worker\",\"exited\":false,\"slices\":1,\"on_cpu_ns\":800,"
		"\"events\":{\"cycles\":{\"status\":\"scaled\",\"reason\":\"multiplexed\","
		"\"value\":2000,\"margin\":null,\"count\":1000,\"enabled_ns\":800,\"running_ns\":400,"
		"\"slices_with_gap\":1},\"instructions\":{\"status\":\"not-counted\","
		"\"reason\":\"multiplexed\",\"value\":null,\"count\":0,\"enabled_ns\":800,"
		"\"running_ns\":0,\"slices_with_gap\":1}},"
		"\"metrics\":{\"cpus_used\":{\"value\":8e-07,\"estimate\":false},"
		"\"ghz\":{\"value\":2.5,\"estimate\":true,\"margin\":null}}}");
	assert_contains(line_of(text, 1),
			"{\"type\":\"total\",\"time\":1.000000000," TIMESTAMP ",\"threads\":1,");
}

static void jsonl_ends_with_the_run(void)
{
	struct scene *scene = multiplexed_worker();
	const struct format_context context = { .run.started_ns = 86401 * NS_PER_SECOND + 2500,
						.run.event_note = "no PMU" };
	const char *line;

	scene->snapshot.losses = (struct losses){ 1, 2, 0, 4, 5, 6 };
	line = line_of(scene_render(scene_report(scene), &format_jsonl, &context), 2);
	assert_contains(line, "{\"type\":\"run\",\"time\":1.000000000," TIMESTAMP ",\"schema\":1,");
	assert_contains(line,
			"\"started\":\"1970-01-02T00:00:01.000002Z\",\"elapsed_ns\":1000000000,");
	assert_contains(line, "\"exit_status\":null,\"note\":\"no PMU\",");
	assert_contains(line, "\"losses\":{\"missed_switches\":1,\"recursion_misses\":2,"
			      "\"unattributed_slices\":0,\"failed_reads\":4,\"unnamed_cgroups\":5,"
			      "\"unknown_commands\":6}");
	assert_contains(line, "\"hook_ns_estimate\":null");
}

static void hidden_ids_are_null_and_duration_is_the_totals(void)
{
	struct scene *scene = scene_new();
	const struct report *report;
	const json_t *records;

	scene_event(scene, "duration_time", ROLE_DURATION);
	scene_event(scene, "cs", ROLE_OTHER);
	scene_slice(scene, .serial = 1, .tid = ID_HIDDEN, .ns = 5);
	report = scene_report(scene);
	assert_contains(line_of(scene_render(report, &format_jsonl, NULL), 0),
			"\"pid\":null,\"tid\":null,");
	assert_lacks(line_of(scene_render(report, &format_jsonl, NULL), 0), "duration_time");
	assert_contains(line_of(scene_render(report, &format_jsonl, NULL), 1),
			"\"duration_time\":{\"status\":\"exact\",\"value\":1000000000,");

	records = fields_parse_csv(scene_render(report, &format_csv, NULL));
	assert_int_equal(json_array_size(records), 3);
	assert_string_equal(json_string_value(json_object_get(json_array_get(records, 0), "tid")),
			    "");
}

static void csv_has_a_line_for_each_row_and_event(void)
{
	const struct report *report = scene_report(multiplexed_worker());
	const char *text = scene_render(report, &format_csv, NULL);

	assert_string_equal(
		text,
		"type,time,summary,serial,pid,tid,ppid,comm,exited,cgroup,cpu,socket,die,core,"
		"threads,slices,event,status,reason,value,count,enabled_ns,running_ns,"
		"slices_with_gap,unit,scale,mean,mean_error_percent,timestamp,margin,"
		"started,lifetime_ns\r\n"
		"thread,1.000000000,false,7,412,415,1,worker,false,,,,,,,1,"
		"cycles,scaled,multiplexed,2000,1000,800,400,1,,1,,," EPOCH ",,,\r\n"
		"thread,1.000000000,false,7,412,415,1,worker,false,,,,,,,1,"
		"instructions,not-counted,multiplexed,,0,800,0,1,,1,,," EPOCH ",,,\r\n"
		"total,1.000000000,false,,,,,,,,,,,,1,1,"
		"cycles,scaled,multiplexed,2000,1000,800,400,1,,1,,," EPOCH ",,,\r\n"
		"total,1.000000000,false,,,,,,,,,,,,1,1,"
		"instructions,not-counted,multiplexed,,0,800,0,1,,1,,," EPOCH ",,,\r\n");
	assert_string_equal(
		scene_render(report, &format_csv, &(struct format_context){ .is_appended = true }),
		strchr(text, '\n') + 1);
}

static void perf_formats_scale_and_show_hardware_metrics(void)
{
	struct scene *scene = scene_new();
	const struct report *report;

	scene_event(scene, "task-clock", ROLE_TASK_CLOCK);
	scene_event(scene, "cycles", ROLE_CYCLES);
	scene_event(scene, "instructions", ROLE_INSTRUCTIONS);
	scene_event(scene, "branches", ROLE_BRANCHES);
	scene_event(scene, "branch-misses", ROLE_BRANCH_MISSES);
	scene_event(scene, "cache-misses", ROLE_CACHE_MISSES);
	scene_slice(scene, .serial = 1, .ns = 250 * MS,
		    .readings = { WHOLE(250 * MS, 250 * MS), PART(300 * MS, 250 * MS, 125 * MS),
				  WHOLE(900 * MS, 250 * MS), WHOLE(2000000, 250 * MS),
				  WHOLE(50000, 250 * MS), WHOLE(7, 250 * MS) });
	report = scene_report(scene, .kind = VIEW_TOTAL);
	assert_string_equal(scene_render(report, &format_perf_csv, &commas),
			    "250.00,msec,task-clock,250000000,100.00,0.250,CPUs utilized\n"
			    "600000000,,cycles,125000000,50.00,2.400,GHz\n"
			    "900000000,,instructions,250000000,100.00,1.50,insn per cycle\n"
			    "2000000,,branches,250000000,100.00,8.000,M/sec\n"
			    "50000,,branch-misses,250000000,100.00,2.50,of all branches\n"
			    "7,,cache-misses,250000000,100.00,,\n");
	assert_string_equal(line_of(scene_render(report, &format_perf_json, NULL), 1),
			    "{\"counter-value\" : \"600000000.000000\", \"unit\" : \"\", "
			    "\"event\" : \"cycles\", \"event-runtime\" : 125000000, "
			    "\"pcnt-running\" : 50.00, \"metric-value\" : 2.400000, "
			    "\"metric-unit\" : \"GHz\"}");
}

static void perf_formats_never_print_a_suspect_zero(void)
{
	struct scene *scene = scene_new();

	scene_event(scene, "cycles", ROLE_CYCLES);
	scene_event(scene, "instructions", ROLE_INSTRUCTIONS);
	scene_event(scene, "absent", ROLE_OTHER)->support = SUPPORT_NONE;
	scene_event(scene, "huge", ROLE_OTHER);
	scene_slice(scene, .serial = 1, .ns = 100 * MS,
		    .readings = { PART(0, 100 * MS, 47 * MS), WHOLE(5, 100 * MS), WHOLE(0, 0),
				  WHOLE(UINT64_MAX, 1) });
	assert_string_equal(
		scene_render(scene_report(scene, .kind = VIEW_TOTAL), &format_perf_csv, &commas),
		"<not counted>,,cycles,47000000,47.00,,\n"
		"5,,instructions,100000000,100.00,,\n"
		"<not supported>,,absent,0,100.00,,\n"
		"18446744073709551615,,huge,1,100.00,,\n");
}

static void scale_and_unit_from_sysfs_reach_each_format(void)
{
	struct scene *scene = scene_new();
	struct event_info *event = scene_event(scene, "pmu/a=1,b=2/", ROLE_OTHER);

	event->unit = "MiB";
	event->scale = 0.25;
	scene_slice(scene, .serial = 1, .ns = 5, .readings = { WHOLE(10, 5) });

	const struct report *report = scene_report(scene, .kind = VIEW_TOTAL);

	assert_string_equal(scene_render(report, &format_perf_csv, &commas),
			    "2.50,MiB,pmu/a=1\\x2cb=2/,5,100.00,,\n");
	assert_contains(scene_render(report, &format_jsonl, NULL),
			"\"unit\":\"MiB\",\"scale\":0.25}");
	assert_contains(scene_render(report, &format_csv, NULL),
			"\"pmu/a=1,b=2/\",exact,,10,10,5,5,0,MiB,0.25,,," EPOCH ",,,\r\n");
}

static void perf_totals_honour_the_glob(void)
{
	struct scene *scene = scene_new();

	scene_event(scene, "cs", ROLE_OTHER);
	scene_slice(scene, .serial = 1, .comm = "wanted", .ns = 5, .readings = { WHOLE(1, 5) });
	scene_slice(scene, .serial = 2, .comm = "not", .ns = 5, .readings = { WHOLE(2, 5) });
	assert_string_equal(scene_render(scene_report(scene, .kind = VIEW_TOTAL, .comm_glob = "w*"),
					 &format_perf_csv, &commas),
			    "1,,cs,5,100.00,,\n");
}

static void repeated_runs_show_their_mean(void)
{
	struct scene *scene = scene_new();
	struct accumulator *accumulator;
	const struct report *report;

	scene_event(scene, "cs", ROLE_OTHER);
	accumulator = scene_accumulator(scene, &(struct view){ .kind = VIEW_TOTAL });
	for (uint64_t run = 1; run <= 2; run++) {
		scene_slice(scene, .serial = run, .ns = 9,
			    .readings = { WHOLE(100 * run, 10 * run) });
		scene_flush(scene, accumulator);
		accumulator_end_run(accumulator, true);
	}
	report = scene_take_report(accumulator);
	assert_string_equal(scene_render(report, &format_perf_csv, &commas),
			    "150,,cs,33.33%,15,100.00,,\n");
	assert_contains(scene_render(report, &format_jsonl, NULL),
			"\"mean\":150.000,\"mean_error_percent\":33.333}");
	assert_contains(scene_render(report, &format_csv, NULL),
			",300,300,30,30,0,,1,150.000,33.333," EPOCH ",,,\r\n");
}

static void suspect_readings_and_left_out_ratios_are_warned_of(void)
{
	struct scene *scene = multiplexed_worker();

	assert_contains(warnings_of(scene_report(scene), &format_jsonl, NULL),
			"ipc is left out where 'instructions' is not-counted");
	scene_slice(scene, .serial = 8, .ns = MS, .readings = { WHOLE(0, MS), WHOLE(1, MS) });
	assert_contains(warnings_of(scene_report(scene), &format_csv, NULL), "'cycles' is suspect");

	scene->infos[0].support = scene->infos[1].support = SUPPORT_NONE;
	assert_contains(warnings_of(scene_report(scene), &format_jsonl, NULL),
			"'cycles' is not-supported");
	assert_string_equal(warnings_of(scene_report(scene), &format_perf_csv, &commas), "");
}

static void losses_are_warnings_where_they_have_no_place(void)
{
	const struct format_context noted = { .run.event_note = "no PMU", .separator = "," };
	struct format_context on_stderr = noted;
	struct scene *scene = scene_new();

	scene_event(scene, "cs", ROLE_OTHER);
	on_stderr.is_stderr = true;
	assert_contains(warnings_of(scene_report(scene), &format_perf_csv, &noted), "no PMU");
	assert_string_equal(warnings_of(scene_report(scene), &format_perf_csv, &on_stderr), "");

	scene->snapshot.losses.missed_switches = 3;
	assert_contains(warnings_of(scene_report(scene), &format_perf_json, &on_stderr),
			"did not deliver: 3");
	assert_string_equal(warnings_of(scene_report(scene), &format_jsonl, &noted), "");

	scene->snapshot.losses.unattributed_slices = 1;
	assert_contains(warnings_of(scene_report(scene), &format_jsonl, NULL), "--max-threads");
}

static void full_disk_is_an_error_with_its_cause(void)
{
	const struct report *report = scene_report(multiplexed_worker());
	const struct format_context context = { .out = fopen("/dev/full", "we"),
						.run.events = report->events };
	struct writer *writer = writer_new(&format_jsonl, &context);
	struct error error;

	assert_non_null(context.out);
	assert_int_equal(writer_report(writer, report, &error), -1);
	assert_int_equal(errno, ENOSPC);
	assert_contains(error.cause, strerror(ENOSPC));
	writer_free(writer);
	fclose(context.out);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(jsonl_has_nulls_where_nothing_was_measured),
		TEST(jsonl_ends_with_the_run),
		TEST(hidden_ids_are_null_and_duration_is_the_totals),
		TEST(csv_has_a_line_for_each_row_and_event),
		TEST(perf_formats_scale_and_show_hardware_metrics),
		TEST(perf_formats_never_print_a_suspect_zero),
		TEST(scale_and_unit_from_sysfs_reach_each_format),
		TEST(perf_totals_honour_the_glob),
		TEST(repeated_runs_show_their_mean),
		TEST(suspect_readings_and_left_out_ratios_are_warned_of),
		TEST(losses_are_warnings_where_they_have_no_place),
		TEST(full_disk_is_an_error_with_its_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
