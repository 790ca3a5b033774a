// SPDX-License-Identifier: MIT
/* A replay is the run: in every view, and for any part of its time, its events or its threads. */
#include <stdlib.h>
#include <string.h>

#include "support/random_host.h"
#include "support/reading.h"
#include "support/reel.h"
#include "support/restless_host.h"
#include "support/scratch.h"
#include "support/states.h"

#define JSONL "--format jsonl "
/* Past the second pair of key frames. */
#define LONG_SECONDS 280

static const char *const views[] = {
	JSONL,
	JSONL "--by process --show user,app,command",
	JSONL "--by comm --fold",
	JSONL "--by cgroup --limit 2",
	JSONL "--by user,app",
	JSONL "--by cpu",
	JSONL "--where user=www",
	"--format csv --comm io*",
	"-x, --per-thread",
	"-j -A",
};

static void assert_same_lines(const char *left, const char *right, const char *options)
{
	size_t same = 0, line = 0;

	for (; left[same] && left[same] == right[same]; same++)
		if (left[same] == '\n')
			line = same + 1;
	if (left[same] != right[same])
		test_fail("with %s:\n%.*s\n%.*s", options, (int)strcspn(left + line, "\n"),
			  left + line, (int)strcspn(right + line, "\n"), right + line);
	assert_true(same > 0);
}

/* The recording is returned. */
static const char *check_view(const struct script *script, const char *counted, const char *view)
{
	const char *path = scratch_path("recording");
	const char *plain = script_output(script, command_stat, "-o - %s %s", counted, view);
	const char *recorded =
		script_output(script, command_stat, "-o - --record %s %s %s", path, counted, view);

	assert_same_lines(plain, recorded, view);
	assert_same_lines(recorded, replay_output(path, view), view);
	return path;
}

static struct restless_host host_of(size_t seconds)
{
	struct random random = random_seeded();

	return restless_host_new(&random, 3, seconds);
}

static void every_view_is_the_same_live_recorded_and_replayed(void)
{
	struct random random = random_seeded();

	for (size_t i = 0; i < ARRAY_SIZE(views); i++)
		check_view(restless_host_new(&random, 3, 23).script, RESTLESS_OPTIONS,
			   test_format("%s %s", views[i], i % 3 ? "-I 4s" : ""));
}

static void one_recording_serves_other_views_and_intervals(void)
{
	const struct script *script = host_of(20).script;
	const char *path = reel_record(script, RESTLESS_OPTIONS " -I 2s").path;

	for (size_t i = 0; i < ARRAY_SIZE(views); i += 2)
		assert_same_lines(script_output(script, command_stat,
						"-o - -I 6s " RESTLESS_OPTIONS " %s", views[i]),
				  replay_output(path, test_format("-I 6s %s", views[i])), views[i]);
}

static void late_names_and_gaps_are_replayed(void)
{
	struct random random = random_seeded();
	struct script *script = random_host_new(&random, 30).script;

	script->heeds_needs = true;
	check_view(script, "-a -e faults,cs", JSONL "-I 1s");
	check_view(script, "-a -e faults,cs", JSONL "--by process -I 7s");
	check_view(script, "-a -e faults,cs", JSONL "--by cgroup -I 5s --summary");
}

static void holders_are_replayed(void)
{
	const struct script *script = host_of(12).script;
	const char *path = check_view(script, RESTLESS_OPTIONS, JSONL "--blame --by app -I 3s");

	assert_contains(replay_output(path, JSONL "--blame --by app"), "{\"holder\":\"");
}

static void merged_intervals_are_the_truth(void)
{
	const struct restless_host host = host_of(60);
	const struct reel reel = reel_record(host.script, RESTLESS_OPTIONS " -I 5s");
	const struct report *report = replay_report(reel.path, "-I 10s");

	assert_int_equal(reel.count, 12);
	assert_int_equal(report->intervals, 6);
	for (size_t i = 0; i < report->intervals; i++)
		assert_report_is_truth(report, i + 1, &host,
				       (struct excerpt){ .from = 10 * i, .to = 10 * i + 10 });
}

static void sleep_is_charged_once_if_an_old_account_closes_late(void)
{
	struct script *script = script_new();
	const size_t futex = 1 + WAIT_FUTEX;
	const json_t *row;

	for (size_t second = 0; second < 4; second++)
		script_scene(script);
	scene_slice(script->scenes[0], .serial = 1, .account = 1, .cgroup = "/a", .ns = 1);
	script->scenes[0]->threads[0].rest = WAIT_FUTEX;
	script->scenes[1]->cpus[0].total.readings[futex].count = NS_PER_SECOND;
	scene_slice(script->scenes[2], .serial = 1, .account = 2, .cgroup = "/b", .ns = 1);
	scene_slice(script->scenes[3], .serial = 1, .account = 1, .cgroup = "/a",
		    .state = ACCOUNT_MOVED);
	for (size_t i = 1 + FIRST_SLEEP; i < RESTLESS_EVENTS; i++) {
		struct reading *total = &script->scenes[1]->cpus[0].total.readings[i];

		total->enabled_ns = total->running_ns = NS_PER_SECOND;
	}
	row = report_row(replay_report(reel_record(script, RESTLESS_OPTIONS " -I 4s").path, ""),
			 .tid = 1);
	assert_exact(row, "futex-wait", NS_PER_SECOND);
}

static const char *at(double second)
{
	return test_format("@%.1f", (double)SCRIPT_START_NS / NS_PER_SECOND + second);
}

static void any_range_is_the_truth_also_for_threads_that_rest_through_it(void)
{
	static const size_t starts[] = { 1, 100, 256, 257, 270 };
	const struct restless_host host = host_of(LONG_SECONDS);
	const struct reel reel = reel_record(host.script, RESTLESS_OPTIONS);

	assert_true(reel.frames[257].header.flags & FRAME_IS_KEY);
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		const size_t from = starts[i];
		/* An interval that is touched counts as a whole. */
		const struct report *report = replay_report(
			reel.path, test_format("-I 2s --from %s --to %s", at((double)from + 0.5),
					       at((double)from + 3.5)));

		assert_int_equal(report->intervals, 2);
		assert_report_is_truth(report, 1, &host,
				       (struct excerpt){ .from = from, .to = from + 2 });
		assert_report_is_truth(report, 2, &host,
				       (struct excerpt){ .from = from + 2, .to = from + 4 });
		assert_int_equal(states_sum(report_rows(report, .type = "thread", .interval = 1)) %
					 NS_PER_SECOND,
				 0);
	}
	assert_report_is_truth(
		replay_report(reel.path, test_format("--from %s --to %s", at(250), at(260))), 1,
		&host, (struct excerpt){ .from = 250, .to = 260 });
	assert_contains(replay_run(reel.path, test_format("--from %s", at(LONG_SECONDS))).err,
			"has nothing from");
}

static void events_are_picked_in_any_order(void)
{
	const struct restless_host host = host_of(20);
	const char *path = reel_record(host.script, RESTLESS_OPTIONS).path;
	const struct report *report = replay_report(path, "-e fd-wait,faults");

	assert_int_equal(json_object_size(json_object_get(report_total(report), "events")), 2);
	assert_report_is_truth(report, 1, &host, (struct excerpt){ 0 });
	assert_report_is_truth(replay_report(path, "-e faults"), 1, &host, (struct excerpt){ 0 });
	assert_contains(replay_run(path, "-e cycles").err, "'cycles' was not recorded");
}

static void check_selection(const struct restless_host *host, const char *path, const char *target,
			    struct excerpt excerpt)
{
	const struct report *report =
		replay_report(path, test_format("%s -I 5s --from %s", target, at(5)));

	assert_int_equal(report->intervals, 5);
	for (size_t i = 1; i <= report->intervals; i++) {
		excerpt.from = 5 * i;
		excerpt.to = excerpt.from + 5;
		assert_report_is_truth(report, i, host, excerpt);
	}
}

static void selection_has_the_counts_and_the_total_of_its_threads(void)
{
	const struct restless_host host = host_of(30);
	const char *path = reel_record(host.script, RESTLESS_OPTIONS).path;
	const struct lived_second *some = &host.truth[host.truth_count / 2];

	check_selection(&host, path, test_format("-p %d", some->pid),
			(struct excerpt){ .pid = some->pid });
	check_selection(&host, path, test_format("-t %d", some->tid),
			(struct excerpt){ .tid = some->tid });
	check_selection(&host, path, "-G web", (struct excerpt){ .cgroup = "/web" });
	check_selection(&host, path, "-G /db/", (struct excerpt){ .cgroup = "/db" });
	assert_contains(replay_run(path, "-p 99999").err, "nothing of");
}

static void selection_doubts_what_may_have_been_its_own(void)
{
	struct script *script = script_new();
	struct scene *scene = script_scene(script);
	const char *path;

	scene_slice(scene, .serial = 1, .cgroup = "/a", .ns = 9, .readings = { WHOLE(5, 9) });
	scene_slice(scene, .serial = 2, .cgroup = CGROUP_UNKNOWN, .ns = 9,
		    .readings = { WHOLE(30, 9) });
	scene_slice(script_scene(script), .owner = OWNER_UNATTRIBUTED, .ns = 9,
		    .readings = { WHOLE(200, 9) });
	path = reel_record(script, "-a -e faults").path;
	assert_int_equal(rows_sum(report_total(replay_report(path, "-p 1")), "faults", "margin"),
			 200);
	assert_int_equal(rows_sum(report_total(replay_report(path, "-G a")), "faults", "margin"),
			 230);
}

static void move_of_another_thread_is_no_doubt_for_a_process(void)
{
	struct script *script = script_new();
	struct scene *scene = script_scene(script);
	const char *path;

	scene_slice(scene, .serial = 1, .cgroup = "/a", .ns = 9, .readings = { WHOLE(5, 9) });
	scene->cpus[0].unattributed.readings[0] =
		(struct reading){ .reasons = REASON_CGROUP_MOVE, .margin = 70 };
	path = reel_record(script, "-a -e faults").path;
	assert_string_equal(row_status(report_total(replay_report(path, "-p 1")), "faults"),
			    "exact");
	assert_int_equal(rows_sum(report_total(replay_report(path, "-G a")), "faults", "margin"),
			 70);
}

static void estimate_of_the_hooks_that_goes_down_is_replayed_as_shown(void)
{
	struct script *script = script_new();
	const char *path = scratch_path("recording"), *live;

	for (uint64_t ns = 900; ns > 600; ns -= 100)
		script_scene(script)->snapshot.overhead =
			(struct overhead){ .hook_ns_estimate = ns, .has_hook_estimate = true };
	live = script_output(script, command_stat, JSONL "-a -e faults --record %s", path);
	assert_same_lines(live, replay_output(path, JSONL), "an estimate");
}

static void runs_are_replayed_with_their_mean(void)
{
	struct script *script = script_new();
	const char *path = scratch_path("recording"), *cut = scratch_path("cut"), *live;
	struct reel reel;

	for (uint64_t second = 1; second <= 3; second++)
		scene_slice(script_scene(script), .serial = 1, .ns = 9,
			    .readings = { WHOLE(second, 9) });
	live = script_output(script, command_stat,
			     JSONL "-o - -e faults -r 3 --duration 3s --record %s -- sleep 60",
			     path);
	assert_int_equal(member_integer(report_parse(live)->run, "runs"), 3);
	assert_exact(report_total(report_parse(live)), "faults", 18);
	assert_same_lines(live, replay_output(path, JSONL), "-r");

	/* No part of a run is left out of a range. */
	assert_exact(report_total(replay_report(path, "--from @1000000002")), "faults", 3 + 6 + 6);

	reel = reel_read(path);
	reel_append_frames(cut, &reel, 0, 6);
	assert_contains(replay_run(cut, "").err, "has no end");
	assert_contains(replay_run(cut, "-I 1s").err, "has no end");
	assert_lacks(replay_run(path, "-I 1s").err, "has no end");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(every_view_is_the_same_live_recorded_and_replayed),
		TEST(one_recording_serves_other_views_and_intervals),
		TEST(late_names_and_gaps_are_replayed),
		TEST(holders_are_replayed),
		TEST(merged_intervals_are_the_truth),
		TEST(sleep_is_charged_once_if_an_old_account_closes_late),
		TEST(any_range_is_the_truth_also_for_threads_that_rest_through_it),
		TEST(events_are_picked_in_any_order),
		TEST(selection_has_the_counts_and_the_total_of_its_threads),
		TEST(selection_doubts_what_may_have_been_its_own),
		TEST(move_of_another_thread_is_no_doubt_for_a_process),
		TEST(estimate_of_the_hooks_that_goes_down_is_replayed_as_shown),
		TEST(runs_are_replayed_with_their_mean),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
