// SPDX-License-Identifier: MIT
/* The HTML format, from made-up snapshots through the real model. */
#include <stdlib.h>
#include <string.h>

#include "support/page_run.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/script.h"

static const char *page_of(const struct script *script, const char *options)
{
	return page_checked(script_output(script, command_stat, "--format html %s", options));
}

static struct script *script_of_a_host(void)
{
	struct script *script = script_new();

	for (uint64_t i = 1; i <= 2; i++) {
		struct scene *scene = script_scene(script);

		busy(scene, 400 * i, .serial = 1, .comm = "db", .cgroup = "/a",
		     .labels.texts = { [LABEL_USER] = "ann", [LABEL_COMMAND] = "db -x" });
		busy(scene, 250, .serial = 2, .comm = "web", .cgroup = "/a/b", .cpu = 1,
		     .labels.texts = { [LABEL_USER] = "bob", [LABEL_COMMAND] = "web -y" });
		busy(scene, 1000 - 400 * i, .owner = OWNER_IDLE);
		busy(scene, 750, .owner = OWNER_IDLE, .cpu = 1);
	}
	return script;
}

static void every_view_stacks_its_rows_without_idle(void)
{
	static const struct {
		const char *options;
		const char *lower;
		const char *upper;
	} views[] = {
		{ "", "db (1)", "web (2)" },
		{ "--by process", "db -x (1)", "web -y (2)" },
		{ "--by comm", "db", "web" },
		{ "--by cgroup", "/a", "/a/b" },
		{ "--by cpu", "CPU0", "CPU1" },
		{ "-A", "CPU0", "CPU1" },
		{ "--by user,comm", "ann, db", "bob, web" },
		{ "--limit 1", "db (1)", "web (2)" },
		{ "--states --blame", "db (1)", "web (2)" },
	};
	const struct script *script = script_of_a_host();

	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		const char *page =
			page_of(script, test_format("-a -e task-clock %s", views[i].options));
		const char *chart = page_chart(page, "rows");

		assert_row(chart, views[i].lower, 0.25, 0, 0.4);
		assert_row(chart, views[i].upper, 0.25, 0.4, 0.65);
		assert_row(chart, views[i].lower, 0.75, 0, 0.8);
		assert_row(chart, views[i].upper, 0.75, 0.8, 1.05);
		assert_string_equal(page_tooltip(chart, 0.75),
				    test_format("2001-09-09 01:46:41 to 01:46:42\n"
						"1.05  CPUs in all\n0.80  %s\n0.25  %s",
						views[i].lower, views[i].upper));
		assert_lacks(chart, "(other)");
		assert_lacks(chart, "marked");
		assert_string_equal(page_cell(page, "total", "task-clock"), "4.00s");
		assert_lacks(page, "<figure id=\"coverage\"");
	}
}

static void table_has_the_whole_run_and_exact_keys_to_sort_by(void)
{
	const char *page = page_of(script_of_a_host(), "-a -e task-clock");

	assert_string_equal(page_cell(page, "db", "CPU%"), "60.0");
	assert_string_equal(page_cell(page, "(idle)", "task-clock"), "2.30s");
	assert_contains(page_between(page, "<tbody>", "</tbody>"),
			"data-key=\"1200000000\">1.20s<");
	assert_lacks(page_between(page, "<tbody>", "</tbody>"), "(idle)");
}

static void only_what_matches_is_drawn(void)
{
	const struct script *script = script_of_a_host();
	const char *page = page_of(script, "-a -e task-clock --comm web");

	assert_row(page_chart(page, "rows"), "web (2)", 0.75, 0, 0.25);
	assert_lacks(page_chart(page, "rows"), "(other)");
	assert_string_equal(page_cell(page, "matching", "task-clock"), "500ms");

	page = page_of(script, "-a -e task-clock --comm nobody");
	assert_lacks(page_chart(page, "rows"), "<path");
	assert_contains(page, "Nothing that matches ran.");
}

static void the_sort_event_is_drawn_as_a_rate(void)
{
	struct script *script = script_new();
	struct scene *scene = script_scene(script);
	const char *chart;

	scene->snapshot.period_ns = scene->snapshot.counted_ns = SECOND / 2;
	scene_slice(scene, .serial = 1, .ns = MS, .readings = { WHOLE(MS, MS), WHOLE(1500, MS) });
	chart = page_chart(page_of(script, "-a -e task-clock,faults --sort faults"), "rows");
	assert_contains(chart, "faults <small>per second");
	assert_row(chart, "thread (1)", 0.5, 0, 3000);
	assert_contains(page_tooltip(chart, 0.5), "3.00k  thread (1)");

	assert_contains(page_chart(page_of(script, "-a -e duration_time,faults"), "rows"),
			"faults <small>");
	assert_lacks(page_of(script, "-a -e duration_time"), "<figure");
}

static void cgroups_that_overlap_are_not_stacked(void)
{
	static const struct subtree cgroups[] = {
		{ .path = "/a", .label = "a" },
		{ .path = "/a/b", .label = "a/b" },
		{ .path = "/a/bc", .label = "a/bc" },
	};

	for (size_t first = 0; first < 2; first++) {
		struct page_run *run = page_run_start(scene_with_clock(),
						      (struct view){ .kind = VIEW_SUBTREES,
								     .cgroups = &cgroups[first],
								     .cgroup_count = 2 });
		const char *chart;

		busy(run->scene, 500, .serial = 1, .cgroup = "/a/b");
		busy(run->scene, 200, .serial = 2, .cgroup = "/a/bc");
		page_run_interval(run);
		chart = page_chart(page_run_finish(run), "rows");
		assert_contains(page_tooltip(chart, 0.5), "0.70  CPUs in all");
		if (first) {
			assert_row(chart, "/a/bc", 0.5, 0.5, 0.7);
			continue;
		}
		assert_extent(chart, "line t0", 0.5, 0.7, 0.7);
		assert_extent(chart, "line t1", 0.5, 0.5, 0.5);
		assert_contains(chart, "not stacked");
	}
}

static void names_stay_text_in_any_locale(void)
{
	struct script *script = script_new();
	const char *command =
		"</script><img src=\"x\"> \xff\xe2\x80\xae é '&lt;' and many more words"
		" than any cell has room for\xe2\x80\xac";
	const char *page;

	script->run.target = script->run.machine = "</title><script>";
	busy(script_scene(script), 500, .serial = 1, .comm = "<b>\"é\n", .cgroup = "/<a>",
	     .labels.texts[LABEL_COMMAND] = command);
	page = page_of(script, "-a -e task-clock --show command,cgroup");
	assert_string_equal(page_cell(page, "/&#60;a&#62;", "THREAD"), "&#60;b&#62;&#34;é\\x0a");
	assert_row(page_chart(page, "rows"), "&#60;b&#62;&#34;é\\x0a (1)", 0.5, 0, 0.5);
	assert_contains(page,
			"&#60;/script&#62;&#60;img src=&#34;x&#34;&#62; \\xff\\xe2\\x80\\xae é");
	assert_lacks(page_of(script, "-a -e task-clock --by command"), "\xe2\x80\xac");

	setenv("LC_ALL", "C", 1);
	assert_string_equal(page_of(script, "-a -e task-clock --show command,cgroup"), page);
	setenv("LC_ALL", "C.UTF-8", 1);
	assert_string_equal(page_of(script, "-a -e task-clock --show command,cgroup"), page);
}

static void the_policy_admits_the_script(void)
{
	const char *page = page_of(script_of_a_host(), "-a -e task-clock");
	const char *script = scratch_path("script"), *hash = scratch_path("hash");

	scratch_write(script, page_between(page, "<script>", "</script>"));
	scratch_write(hash, page_between(page, "script-src 'sha256-", "'"));
	assert_string_equal(
		process_output("sh -c 'base64 -d %s | od -An -v -tx1 | tr -dc 0-9a-f'", hash),
		page_between(process_output("sha256sum %s", script), "", " "));
}

static void approximate_values_keep_their_marks(void)
{
	struct page_run *run = page_run_start(scene_with_clock(), (struct view){ 0 });
	struct reading doubtful = WHOLE(500 * MS, 500 * MS);
	const char *page, *chart;

	doubtful.reasons = REASON_MISSED_SWITCH;
	doubtful.margin = 100 * MS;
	busy(run->scene, 500, .serial = 1);
	page_run_interval(run);
	scene_slice(run->scene, .serial = 1, .ns = 500 * MS, .readings = { doubtful });
	page_run_interval(run);
	page = page_run_finish(run);
	chart = page_chart(page, "rows");

	assert_contains(page_tooltip(chart, 0.25), "\n0.50  thread (1)");
	assert_contains(page_tooltip(chart, 0.75), "\n?0.50±0.1  thread (1)");
	assert_contains(page_between(chart, "<rect class=\"marked\"", ">"),
			"x=\"50.000%\" width=\"50.000%\"");
	assert_string_equal(page_cell(page, "thread", "task-clock"), "?1.00s±100ms");
	assert_contains(page, "<b>?</b>Approximate: the kernel did not report a switch");
}

static void doubt_about_idle_time_marks_what_is_left(void)
{
	struct script *script = script_new();
	struct scene *scene = script_scene(script);
	struct reading idle = WHOLE(900 * MS, 900 * MS);
	const char *page;

	idle.reasons = REASON_MISSED_SWITCH;
	idle.margin = 20 * MS;
	scene_slice(scene, .serial = 1, .ns = 100 * MS,
		    .readings = { WHOLE(100 * MS, 100 * MS), WHOLE(0, 100 * MS) });
	scene_slice(scene, .owner = OWNER_IDLE, .ns = 900 * MS, .margin_ns = 20 * MS,
		    .readings = { idle, WHOLE(0, 900 * MS) });
	page = page_of(script, "-a -A -e task-clock,runqueue-wait");
	assert_string_equal(page_cell(page, "CPU0", "task-clock"), "1.00s");
	assert_contains(page_tooltip(page_chart(page, "rows"), 0.5), "\n?0.10±0.02  CPU0");
	assert_contains(page_tooltip(page_chart(page, "phases"), 0.5), "\n?0.10±0.02  on a CPU");
	assert_contains(page, "<b>?</b>Approximate in some intervals: missed-switch.");
}

static void ipc_and_coverage_are_drawn_where_they_were_counted(void)
{
	static const struct reading instructions[] = {
		WHOLE(2000, SECOND),
		PART(250, SECOND, SECOND / 4),
		PART(0, SECOND, 0),
		WHOLE(1500, SECOND),
	};
	struct scene *scene = scene_new();
	const char *page, *ipc, *coverage;
	struct page_run *run;

	scene_event(scene, "instructions", ROLE_INSTRUCTIONS);
	scene_event(scene, "cycles", ROLE_CYCLES);
	run = page_run_start(scene, (struct view){ 0 });
	for (size_t i = 0; i < ARRAY_SIZE(instructions); i++) {
		scene_slice(scene, .serial = 1, .ns = SECOND,
			    .readings = { instructions[i], WHOLE(1000, SECOND) });
		page_run_interval(run);
	}
	page = page_run_finish(run);
	ipc = page_chart(page, "ipc");
	coverage = page_chart(page, "coverage");

	assert_extent(ipc, "line ratio", 0.1, 2, 2);
	assert_extent(ipc, "line ratio", 0.4, 1, 1);
	assert_blank(ipc, "line ratio", 0.6);
	assert_extent(ipc, "line ratio", 0.9, 1.5, 1.5);
	assert_contains(page_tooltip(ipc, 0.4), "\n~1.00  ");
	assert_contains(page_tooltip(ipc, 0.6), "\n-  ");
	assert_extent(coverage, "line ratio", 0.1, 100, 100);
	assert_extent(coverage, "line ratio", 0.4, 25, 25);
	assert_contains(page_tooltip(coverage, 0.6), "\n0%  instructions");

	assert_contains(page_tooltip(page_chart(page, "rows"), 0.6), "\n-  thread (1)");
	assert_contains(page_chart(page, "rows"), "<rect class=\"null\" x=\"50.000%\"");
	assert_contains(page, "In some intervals: Not counted (instructions)");
	assert_string_equal(page_cell(page, "coverage", "instructions"), "56%");
}

static void time_is_split_into_running_and_waits(void)
{
	struct script *script = script_new();
	const char *page, *chart;

	scene_slice(script_scene(script), .serial = 1, .ns = 200 * MS,
		    .readings = { WHOLE(200 * MS, 200 * MS), WHOLE(500 * MS, SECOND),
				  WHOLE(100 * MS, SECOND), WHOLE(300 * MS, SECOND) });
	page = page_of(script, "-a --states -e task-clock,runqueue-wait,throttled-time,futex-wait");
	chart = page_chart(page, "phases");
	assert_row(chart, "on a CPU", 0.5, 0, 0.2);
	assert_row(chart, "waiting for a CPU", 0.5, 0.2, 0.6);
	assert_row(chart, "held back by a quota", 0.5, 0.6, 0.7);
	assert_row(chart, "lock or condition", 0.5, 0.7, 1);
	assert_contains(page, "<rect class=\"quota\" x=\"60.00%\" width=\"10.00%\"");
	assert_string_equal(page_cell(page, "thread", "runq%"), "50");
}

static void a_pause_is_no_zero(void)
{
	struct page_run *run = page_run_start(scene_with_clock(), (struct view){ 0 });
	const char *chart;

	run->scene->snapshot.counted_ns = 0;
	page_run_interval(run);
	run->scene->snapshot.counted_ns = SECOND / 2;
	busy(run->scene, 400, .serial = 1);
	page_run_interval(run);
	chart = page_chart(page_run_finish(run), "rows");
	assert_string_equal(page_tooltip(chart, 0.25),
			    "2001-09-09 01:46:40 to 01:46:41, paused for 1.00s");
	assert_contains(chart, "<rect class=\"null\" x=\"0.000%\" width=\"50.000%\"");
	assert_row(chart, "thread (1)", 0.75, 0, 0.8);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(every_view_stacks_its_rows_without_idle),
		TEST(table_has_the_whole_run_and_exact_keys_to_sort_by),
		TEST(only_what_matches_is_drawn),
		TEST(the_sort_event_is_drawn_as_a_rate),
		TEST(cgroups_that_overlap_are_not_stacked),
		TEST(names_stay_text_in_any_locale),
		TEST(the_policy_admits_the_script),
		TEST(approximate_values_keep_their_marks),
		TEST(doubt_about_idle_time_marks_what_is_left),
		TEST(ipc_and_coverage_are_drawn_where_they_were_counted),
		TEST(time_is_split_into_running_and_waits),
		TEST(a_pause_is_no_zero),
	};

	setenv("TZ", "UTC", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
