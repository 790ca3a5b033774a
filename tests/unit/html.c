// SPDX-License-Identifier: MIT
/* The HTML format, from made-up snapshots through the real model. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "report/writer.h"
#include "support/page.h"
#include "support/process.h"
#include "support/random.h"
#include "support/scene_report.h"
#include "support/scratch.h"
#include "support/script.h"

#define MS NS_PER_MS
#define SECOND NS_PER_SECOND
/* 2001-09-09T01:46:40Z */
#define START_NS (1000000000 * SECOND)
#define PAGE_LIMIT 3000000
/* Of a shape, on an axis that goes up to 2 or so. */
#define PRECISION 0.005

/* A thread, or with .owner another account, that was on a CPU for `ms`. */
#define busy(scene, ms, ...) \
	scene_slice(scene, .ns = (ms)*MS, .readings = { WHOLE((ms)*MS, (ms)*MS) }, __VA_ARGS__)

#define assert_extent(chart, style, place, low_, high_) \
	do { \
		const struct extent extent = page_extent(chart, style, place); \
		assert_between(extent.low, (low_)-PRECISION, (low_) + PRECISION); \
		assert_between(extent.high, (high_)-PRECISION, (high_) + PRECISION); \
	} while (0)
#define assert_row(chart, name, ...) assert_extent(chart, page_style_of(chart, name), __VA_ARGS__)
#define assert_blank(chart, style, place) assert_true(isnan(page_extent(chart, style, place).low))

/* As stat drives a page, but with any events, any number of intervals, and lapses. */
struct run {
	struct scene *scene;
	struct accumulator *interval;
	struct accumulator *summary;
	struct format_context context;
	struct writer *writer;
	char *text;
	size_t size;
};

static struct scene *scene_with_clock(void)
{
	struct scene *scene = scene_new();

	scene_event(scene, "task-clock", ROLE_TASK_CLOCK);
	return scene;
}

static struct run *run_start(struct scene *scene, struct view view)
{
	struct run *run = test_own(xcalloc(1, sizeof(*run)));

	run->scene = scene;
	run->interval = scene_accumulator(scene, &view);
	view.limit = format_html.default_limit;
	run->summary = scene_accumulator(scene, &view);
	run->context = (struct format_context){
		.out = memory_check(open_memstream(&run->text, &run->size)),
		.run = { .events = scene->events, .target = "the test" },
		.interval_ns = scene->snapshot.period_ns,
	};
	run->writer = writer_new(&format_html, &run->context);
	scene->snapshot.time_ns = scene->snapshot.period_ns;
	scene->snapshot.realtime_ns = START_NS + scene->snapshot.period_ns;
	return run;
}

static void write_report(const struct run *run, struct accumulator *accumulator)
{
	struct report *report = accumulator_report(accumulator);
	struct error error;

	report->is_summary = accumulator == run->summary;
	assert_int_equal(writer_report(run->writer, report, &error), 0);
	report_free(report);
}

static void run_interval(const struct run *run)
{
	scene_show(run->scene, run->summary);
	scene_flush(run->scene, run->interval);
	run->scene->snapshot.realtime_ns += run->scene->snapshot.period_ns;
	write_report(run, run->interval);
}

/* Ahead of the next interval. */
static void run_lapse(const struct run *run, enum lapse_kind kind, int64_t seconds)
{
	struct snapshot *next = &run->scene->snapshot;
	struct lapse lapse = { .kind = kind, .from_ns = next->realtime_ns - next->period_ns };
	struct error error;

	next->realtime_ns += (uint64_t)seconds * SECOND;
	if (lapse_is_hole(&lapse))
		next->time_ns += (uint64_t)seconds * SECOND;
	lapse.to_ns = next->realtime_ns - next->period_ns;
	lapse.time_ns = next->time_ns - next->period_ns;
	assert_int_equal(writer_lapse(run->writer, &lapse, &error), 0);
}

static const char *checked(const char *page)
{
	assert_page_is_sound(page);
	assert_true(strlen(page) < PAGE_LIMIT);
	return page;
}

static const char *run_finish(struct run *run)
{
	struct error error;

	write_report(run, run->summary);
	assert_int_equal(writer_finish(run->writer, NULL, &error), 0);
	writer_free(run->writer);
	fclose(run->context.out);
	return checked(test_own(run->text));
}

static const char *page_of(const struct script *script, const char *options)
{
	return checked(script_output(script, command_stat, "--format html %s", options));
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
		struct run *run =
			run_start(scene_with_clock(), (struct view){ .kind = VIEW_SUBTREES,
								     .cgroups = &cgroups[first],
								     .cgroup_count = 2 });
		const char *chart;

		busy(run->scene, 500, .serial = 1, .cgroup = "/a/b");
		busy(run->scene, 200, .serial = 2, .cgroup = "/a/bc");
		run_interval(run);
		chart = page_chart(run_finish(run), "rows");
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
	struct run *run = run_start(scene_with_clock(), (struct view){ 0 });
	struct reading doubtful = WHOLE(500 * MS, 500 * MS);
	const char *page, *chart;

	doubtful.reasons = REASON_MISSED_SWITCH;
	doubtful.margin = 100 * MS;
	busy(run->scene, 500, .serial = 1);
	run_interval(run);
	scene_slice(run->scene, .serial = 1, .ns = 500 * MS, .readings = { doubtful });
	run_interval(run);
	page = run_finish(run);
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
	struct run *run;

	scene_event(scene, "instructions", ROLE_INSTRUCTIONS);
	scene_event(scene, "cycles", ROLE_CYCLES);
	run = run_start(scene, (struct view){ 0 });
	for (size_t i = 0; i < ARRAY_SIZE(instructions); i++) {
		scene_slice(scene, .serial = 1, .ns = SECOND,
			    .readings = { instructions[i], WHOLE(1000, SECOND) });
		run_interval(run);
	}
	page = run_finish(run);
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
	struct run *run = run_start(scene_with_clock(), (struct view){ 0 });
	const char *chart;

	run->scene->snapshot.counted_ns = 0;
	run_interval(run);
	run->scene->snapshot.counted_ns = SECOND / 2;
	busy(run->scene, 400, .serial = 1);
	run_interval(run);
	chart = page_chart(run_finish(run), "rows");
	assert_string_equal(page_tooltip(chart, 0.25),
			    "2001-09-09 01:46:40 to 01:46:41, paused for 1.00s");
	assert_contains(chart, "<rect class=\"null\" x=\"0.000%\" width=\"50.000%\"");
	assert_row(chart, "thread (1)", 0.75, 0, 0.8);
}

static void run_steadily(const struct run *run, size_t intervals, uint64_t ms)
{
	for (size_t i = 0; i < intervals; i++) {
		busy(run->scene, ms, .serial = 1);
		run_interval(run);
	}
}

static void holes_and_clock_steps_outlast_merging(void)
{
	struct run *run = run_start(scene_with_clock(), (struct view){ 0 });
	const char *page, *chart;

	run_steadily(run, 501, 200);
	run_lapse(run, LAPSE_REBOOT, 499);
	run_steadily(run, 500, 900);
	run_lapse(run, LAPSE_CLOCK_STEP, -3600);
	run_steadily(run, 500, 900);
	page = run_finish(run);
	chart = page_chart(page, "rows");

	assert_row(chart, "thread (1)", 500.5 / 2000, 0, 0.2);
	assert_blank(chart, "t0", 0.4);
	assert_row(chart, "thread (1)", 1000.5 / 2000, 0, 0.9);
	assert_contains(chart, "<rect class=\"hole\" x=\"25.050%\" width=\"24.950%\"");
	assert_contains(chart, "<line class=\"step\" x1=\"75.000%\"");
	assert_contains(page, "Note: a hole of 499s, from 2001-09-09 01:55:01");
	assert_contains(page, "Note: the clock stepped back by");
	/* 200 s after the start, and 200 s after the step to 01:11:40. */
	assert_contains(chart, "<text x=\"10.00%\" y=\"100%\" dy=\"18\">01:50<");
	assert_contains(chart, "<text x=\"85.00%\" y=\"100%\" dy=\"18\">01:15<");
	assert_contains(page_tooltip(chart, 1499.5 / 2000), "to 02:11:40\n");
	assert_contains(page_tooltip(chart, 1500.5 / 2000), "01:11:40 to");
}

static void a_hole_within_an_interval_is_drawn_over_it(void)
{
	struct run *run = run_start(scene_with_clock(), (struct view){ 0 });
	const struct lapse hole = { LAPSE_DAMAGED, START_NS + 500 * MS, START_NS + 3500 * MS,
				    3500 * MS };
	struct error error;
	const char *chart;

	assert_int_equal(writer_lapse(run->writer, &hole, &error), 0);
	run->scene->snapshot.time_ns = 4 * SECOND;
	run->scene->snapshot.realtime_ns = START_NS + 4 * SECOND;
	run_steadily(run, 1, 600);
	chart = page_chart(run_finish(run), "rows");
	assert_row(chart, "thread (1)", 0.1, 0, 0.6);
	assert_row(chart, "thread (1)", 0.9, 0, 0.6);
	assert_contains(strstr(chart, "<path"),
			"<rect class=\"hole\" x=\"12.500%\" width=\"75.000%\"");
	assert_contains(chart, "<text x=\"87.50%\" y=\"100%\" dy=\"18\">01:46:43.5<");
}

static void any_number_of_holes_is_told(void)
{
	struct run *run = run_start(scene_with_clock(), (struct view){ 0 });
	const char *page;

	for (int i = 0; i < 2000; i++) {
		run_steadily(run, 1, 500);
		run_lapse(run, LAPSE_STOPPED, 1);
	}
	page = run_finish(run);
	assert_contains(page, "which are not listed: 1800.");
	assert_contains(page_tooltip(page_chart(page, "rows"), 0.9), "Holes or clock steps here");
	assert_row(page_chart(page, "rows"), "thread (1)", 0.9, 0, 0.5);
}

/* The page is as large as for a day of 5 s each: more intervals make no more columns. */
static void a_crowded_day_adds_up_and_keeps_its_spike(void)
{
	const uint64_t intervals = (uint64_t)test_setting("PAGE_INTERVALS", 1200), threads = 1000;
	const uint64_t spike = intervals / 3 + 1, late = intervals / 2;
	const double spike_place = ((double)spike + 0.5) / (double)intervals;
	struct scene *scene = scene_with_clock();
	const char *chart;
	struct run *run;

	scene->snapshot.period_ns = scene->snapshot.counted_ns = 5 * SECOND;
	run = run_start(scene, (struct view){ .packs_rows = true });
	for (uint64_t i = 0; i < intervals; i++) {
		/* They take turns at being the largest, and come to 1.1 CPUs. */
		for (uint64_t thread = 1; thread <= threads; thread++)
			busy(scene, 1 + (thread + i) % 10, .serial = thread);
		/* Each of these has a higher peak than the one that comes late and stays. */
		if (i != spike)
			busy(scene, 1000, .serial = 3 * threads + i, .comm = "job",
			     .state = ACCOUNT_EXITED);
		else
			busy(scene, 5000, .serial = 2000, .comm = "spike", .state = ACCOUNT_EXITED);
		if (i >= late)
			busy(scene, 500, .serial = 2001, .comm = "late");
		run_interval(run);
	}
	chart = page_chart(run_finish(run), "rows");

	assert_between(page_extent(chart, "other", 0.1).high, 1.3 - PRECISION, 1.3 + PRECISION);
	assert_between(page_extent(chart, "other", 0.9).high, 1.4 - PRECISION, 1.4 + PRECISION);
	assert_row(chart, "late (2001)", 0.9, 0, 0.1);
	assert_true(page_extent(chart, page_style_of(chart, "spike (2000)"), spike_place).high > 0);
	assert_between(page_extent(chart, "peak", spike_place).high, 2.1 - PRECISION,
		       2.1 + PRECISION);
	assert_contains(page_tooltip(chart, spike_place), "\n2.10  in the busiest interval");
	assert_contains(page_tooltip(chart, spike_place), "led by spike (2000)");
}

static void a_row_that_was_not_followed_all_along_is_marked(void)
{
	struct run *run = run_start(scene_with_clock(), (struct view){ 0 });

	for (uint64_t thread = 1; thread <= 500; thread++)
		busy(run->scene, thread == 1 ? 50 : 100, .serial = thread);
	run_interval(run);
	/* Too short for a column of its own. */
	run->scene->snapshot.period_ns = run->scene->snapshot.counted_ns = 200 * MS;
	run->scene->snapshot.time_ns = 1200 * MS;
	busy(run->scene, 180, .serial = 1);
	run_interval(run);
	/* The truth is 230 ms in 1.2 s, or 0.19. */
	assert_contains(page_tooltip(page_chart(run_finish(run), "rows"), 0.5),
			"\n?0.15±0.084  thread (1)");
}

static void the_longest_names_keep_the_page_small(void)
{
	struct run *run = run_start(scene_with_clock(), (struct view){ .kind = VIEW_CGROUP });
	char quotes[256] = "";

	memset(quotes, '"', sizeof(quotes) - 1);
	for (int i = 0; i < 1200; i++) {
		for (uint64_t thread = 1; thread <= 20; thread++)
			busy(run->scene, 10, .serial = thread,
			     .cgroup = test_format("/%d%s", (int)thread, quotes));
		run_interval(run);
	}
	run_finish(run);
}

static void add_wild_slice(struct scene *scene, struct random *random)
{
	struct slice slice = {
		.serial = 1 + random_below(random, 20),
		.owner = random_below(random, 4) ? OWNER_THREAD : OWNER_IDLE,
		.ns = random_awkward(random),
	};

	for (size_t i = 0; i < scene->events.count; i++) {
		struct reading *reading = &slice.readings[i];

		reading->count = random_awkward(random);
		reading->enabled_ns = random_awkward(random);
		reading->running_ns = random_awkward(random);
		if (!random_below(random, 8)) {
			reading->reasons = REASON_MISSED_SWITCH;
			reading->margin = random_awkward(random);
		}
	}
	scene_add(scene, &slice);
}

static void no_reading_yields_nan_or_infinity(void)
{
	struct random random = random_seeded();

	for (int round = 0; round < 100; round++) {
		struct scene *scene = scene_new();
		const char *body;
		struct run *run;

		scene_event(scene, "instructions", ROLE_INSTRUCTIONS);
		scene_event(scene, "cycles", ROLE_CYCLES);
		scene_event(scene, "runqueue-wait", ROLE_TASK_CLOCK)->wait = WAIT_RUNQUEUE;
		run = run_start(scene,
				(struct view){ .kind = round % 2 ? VIEW_WHOLE_CPU : VIEW_THREAD,
					       .sort_event = (size_t)round % 3 });
		for (int i = 0; i < 5; i++) {
			for (uint64_t slices = random_below(&random, 4); slices; slices--)
				add_wild_slice(scene, &random);
			run_interval(run);
		}
		body = page_between(run_finish(run), "<body>", "<script>");
		assert_lacks(body, "nan");
		assert_lacks(body, "inf");
	}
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
		TEST(holes_and_clock_steps_outlast_merging),
		TEST(a_hole_within_an_interval_is_drawn_over_it),
		TEST(any_number_of_holes_is_told),
		TEST(a_crowded_day_adds_up_and_keeps_its_spike),
		TEST(a_row_that_was_not_followed_all_along_is_marked),
		TEST(the_longest_names_keep_the_page_small),
		TEST(no_reading_yields_nan_or_infinity),
	};

	setenv("TZ", "UTC", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
