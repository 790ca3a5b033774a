// SPDX-License-Identifier: MIT
/* A folder of history: what it keeps and drops, and what lies between its writers. */
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "store/writing/recorder.h"
#include "support/page.h"
#include "support/reading.h"
#include "support/reel.h"
#include "support/restless_host.h"
#include "support/scratch.h"

#define RAN(count) .ns = NS_PER_MS, .readings = { WHOLE(count, NS_PER_MS), WHOLE(1, NS_PER_MS) }
#define DAY_SECONDS 86400

static void free_glob(void *files)
{
	globfree(files);
	free(files);
}

static const glob_t *files_of(const char *folder)
{
	glob_t *files = xcalloc(1, sizeof(*files));

	test_defer(free_glob, files);
	glob(test_format("%s/bpfstat-*.rec", folder), 0, NULL, files);
	return files;
}

static void record(const char *folder, const struct script *script, const char *options)
{
	script_output(script, command_stat, "-o /dev/null --record %s %s", folder, options);
}

static struct restless_host host_from(uint64_t start, size_t seconds)
{
	struct random random = random_seeded();
	const struct restless_host host = restless_host_new(&random, 2, seconds);

	host.script->run.started_ns = SCRIPT_START_NS + start * NS_PER_SECOND;
	return host;
}

/* For three seconds, one thread counts so much in each. */
static struct script *steady_from(int64_t start, uint64_t count)
{
	struct script *script = script_new();

	script->run.started_ns = SCRIPT_START_NS + (uint64_t)start * NS_PER_SECOND;
	for (size_t i = 0; i < 3; i++)
		scene_slice(script_scene(script), .serial = 1, .comm = "worker", RAN(count));
	return script;
}

static void files_rotate_without_a_hole_and_each_stands_alone(void)
{
	const struct restless_host host = host_from(0, 35);
	const char *folder = scratch_folder();
	struct script_result result;

	record(folder, host.script, RESTLESS_OPTIONS " --keep 80s");
	assert_int_equal(files_of(folder)->gl_pathc, 4);
	result = replay_run(folder, "--format jsonl");
	assert_report_is_truth(report_parse(result.out), 1, &host, (struct excerpt){ 0 });
	assert_lacks(result.err, folder);
	assert_report_is_truth(replay_report(files_of(folder)->gl_pathv[2], ""), 1, &host,
			       (struct excerpt){ .from = 20, .to = 30 });
	assert_report_is_truth(replay_report(folder, "--from @1000000017 --to @1000000032"), 1,
			       &host, (struct excerpt){ .from = 17, .to = 32 });

	assert_ok(unlink(files_of(folder)->gl_pathv[1]));
	assert_report_is_truth(replay_report(folder, ""), 1, &host,
			       (struct excerpt){ .left_out = 0x3ff << 10 });
	assert_contains(replay_output(folder, ""), "a hole of 10.0s");
}

static void oldest_files_make_room(void)
{
	const struct restless_host host = host_from(0, 150);
	const char *folder = scratch_folder();
	size_t bytes = 0, frames = 0;
	const glob_t *files;

	record(folder, host.script, RESTLESS_OPTIONS " --keep-bytes 24K");
	files = files_of(folder);
	for (size_t i = 0; i < files->gl_pathc; i++) {
		const struct reel reel = reel_read(files->gl_pathv[i]);

		bytes += reel.size;
		frames += reel.count;
	}
	assert_between(bytes, 18 << 10, 24 << 10);
	assert_report_is_truth(replay_report(folder, ""), 1, &host,
			       (struct excerpt){ .from = 150 - frames });
}

static const char *aged(const char *path, time_t seconds)
{
	const struct timespec then = { .tv_sec = time(NULL) - seconds };

	assert_ok(
		utimensat(AT_FDCWD, path, (struct timespec[]){ then, then }, AT_SYMLINK_NOFOLLOW));
	return path;
}

static void files_are_dropped_after_a_week_or_as_told(void)
{
	const char *folder = scratch_folder();

	record(folder, steady_from(0, 1), "-a -e faults");
	record(folder, steady_from(10, 10), "-a -e faults");
	aged(files_of(folder)->gl_pathv[0], 7 * DAY_SECONDS + 600);
	aged(files_of(folder)->gl_pathv[1], 7 * DAY_SECONDS - 600);
	record(folder, steady_from(20, 100), "-a -e faults");
	assert_exact(report_total(replay_report(folder, "")), "faults", 330);
	record(folder, steady_from(30, 1000), "-a -e faults --keep 6d");
	assert_exact(report_total(replay_report(folder, "")), "faults", 3300);
}

static void only_its_own_files_are_dropped(void)
{
	const char *folder = scratch_folder();
	const struct reel outside = reel_record(steady_from(0, 1), "-a -e faults");
	const char *others[] = {
		"bpfstat-00000001-20010101T000000Z.rec", /* a text */
		"bpfstat-00000002-20010101T000000Z.rec", /* a link */
		"bpfstat-00000003-20010101T000000Z.rec", /* a FIFO */
		"bpfstat-00000004-20010101T000000Z.rec/bpfstat-00000001-20010101T000000Z.rec",
		"bpfstat-00000005-20010101T000000Z.rec.bak", /* these three are recordings */
		"before.rec",
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		others[i] = test_format("%s/%s", folder, others[i]);
	scratch_write(others[0], "somebody's notes\n");
	assert_ok(symlink(outside.path, others[1]));
	assert_ok(mkfifo(others[2], 0600));
	scratch_write(others[3], "");
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		if (i >= 3)
			reel_append(others[i], outside.bytes, outside.size);
		aged(others[i], DAY_SECONDS);
	}
	record(folder, host_from(0, 30).script, RESTLESS_OPTIONS " --keep 1h --keep-bytes 4K");
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		assert_ok(access(others[i], F_OK));
	assert_contains(replay_output(folder, "--format jsonl"), "\"type\":\"run\"");
}

static void check_each_format(const char *path, const char *line, const char *words)
{
	const char *page = replay_output(path, "--format html");
	const struct script_result csv = replay_run(path, "--format csv -I 1s");

	assert_contains(replay_output(path, "--format jsonl -I 1s"), line);
	assert_contains(replay_output(path, "-I 1s"), words);
	assert_contains(csv.err, words);
	assert_lacks(csv.out, words);
	assert_page_is_sound(page);
	assert_contains(page, words);
}

static void restart_is_a_hole_and_serials_stay_apart(void)
{
	const char *folder = scratch_folder();
	const struct report *report;
	const json_t *rows;

	record(folder, steady_from(0, 1), "-a -e faults");
	record(folder, steady_from(60, 10), "-a -e faults");
	check_each_format(folder, "\"ns\":57000000000,\"reason\":\"stopped\"", "a hole of 57.0s");
	report = replay_report(folder, "");
	rows = report_rows(report, .type = "thread");
	assert_int_equal(json_array_size(rows), 2);
	assert_exact(json_array_get(rows, 0), "faults", 30);
	assert_exact(json_array_get(rows, 1), "faults", 3);
	assert_int_equal(member_integer(report_total(report), "counted_ns"), 6 * NS_PER_SECOND);
	assert_int_equal(replay_report(folder, "-I 1s")->intervals, 6);
	assert_lacks(replay_output(folder, "--from @1000000060"), "hole");
}

static void concatenated_files_play_like_a_folder(void)
{
	const char *folder = scratch_folder(), *path = scratch_path("all");

	record(folder, host_from(0, 12).script, RESTLESS_OPTIONS " --keep 40s");
	record(folder, steady_from(60, 10), "-a -e faults,cs");
	for (size_t i = 0; i < files_of(folder)->gl_pathc; i++) {
		const struct reel reel = reel_read(files_of(folder)->gl_pathv[i]);

		reel_append(path, reel.bytes, reel.size);
	}
	assert_string_equal(replay_output(path, "--format jsonl -I 4s"),
			    replay_output(folder, "--format jsonl -I 4s"));
}

static void other_boot_id_is_a_reboot(void)
{
	const char *boot_id = scratch_read("/proc/sys/kernel/random/boot_id");
	const struct reel later = reel_record(steady_from(60, 10), "-a -e faults");
	const char *folder = scratch_folder();

	record(folder, steady_from(0, 1), "-a -e faults");
	for (size_t i = 0; i < later.count; i++) {
		const struct wire_out *content = &later.frames[i].content;
		char *found =
			memmem(content->bytes, content->size, boot_id, strcspn(boot_id, "\n"));

		if (found)
			*found = 'x';
		reel_append_sealed(test_format("%s/bpfstat-2-20010101T000000Z.rec", folder),
				   later.frames[i].header, content);
	}
	assert_contains(replay_output(folder, "--format jsonl"), "\"reason\":\"reboot\"");
}

static void clock_steps_are_told_and_cost_nothing(void)
{
	struct script *forth = steady_from(0, 1), *back = steady_from(0, 1);
	const char *path;

	forth->scenes[1]->clock_step_ns = 30 * (int64_t)NS_PER_SECOND;
	back->scenes[2]->clock_step_ns = -40 * (int64_t)NS_PER_SECOND;
	check_each_format(reel_record(forth, "-a -e faults").path, "\"ns\":30000000000}",
			  "stepped forward by 30.0s");
	path = reel_record(back, "-a -e faults").path;
	check_each_format(path, "\"ns\":-40000000000}", "stepped back by 40.0s");
	assert_exact(report_row(replay_report(path, ""), .tid = 1), "faults", 3);
	assert_int_equal(member_integer(replay_report(path, "")->run, "elapsed_ns"),
			 3 * NS_PER_SECOND);
}

static void writers_keep_their_order_if_the_clock_is_set_back_between_them(void)
{
	const char *folder = scratch_folder();
	const struct report *report;

	record(folder, steady_from(0, 1), "-a -e faults");
	record(folder, steady_from(-100, 10), "-a -e faults");
	report = replay_report(folder, "-I 3s");
	assert_exact(report_row(report, .type = "total", .interval = 1), "faults", 3);
	assert_exact(report_row(report, .type = "total", .interval = 2), "faults", 30);
	assert_exact(report_total(replay_report(folder, "--from @1000000001")), "faults", 32);
	assert_exact(report_total(replay_report(folder, "--from @999999901 --to @999999902")),
		     "faults", 10);
	record(folder, steady_from(100, 100), "-a -e faults");
	record(folder, steady_from(200, 1000), "-a -e faults");
	assert_exact(report_total(replay_report(folder, "--from @1000000102")), "faults", 3100);
	assert_exact(report_total(replay_report(folder, "--from @1000000202")), "faults", 1000);
}

static void event_that_a_part_lacks_is_never_exact(void)
{
	const char *folder = scratch_folder();
	const struct report *report;
	const json_t *row;

	record(folder, steady_from(0, 1), "-a -e faults,migrations");
	record(folder, steady_from(60, 10), "-a -e cs,faults");
	report = replay_report(folder, "--by comm -I 3s --summary");
	row = report_row(report, .comm = "worker", .interval = 1);
	assert_true(row_value_is_null(row, "cs"));
	assert_string_equal(member_string(row_reading(row, "cs"), "reason"), "not-recorded");
	assert_exact(report_row(report, .comm = "worker", .interval = 2), "cs", 30);
	row = report_row(report, .comm = "worker", .summary = true);
	assert_exact(row, "faults", 6);
	assert_reading(row, "migrations", "approximate", "not-recorded");
	assert_true(json_is_null(json_object_get(row_reading(row, "migrations"), "margin")));
	assert_reading(report_total(replay_report(folder, "-p 1")), "cs", "approximate",
		       "not-recorded");
}

static void wait_that_a_part_lacks_is_in_doubt_also_for_sleepers(void)
{
	struct script *resting = steady_from(0, 1), *unseen = steady_from(60, 1);
	const char *folder = scratch_folder();
	const struct report *report;

	scene_slice(resting->scenes[0], .serial = 2, .comm = "sleeper", RAN(0));
	resting->scenes[0]->threads[1].rest = WAIT_FUTEX;
	for (size_t i = 1; i < resting->count; i++)
		resting->scenes[i]->cpus[0].total.readings[2] =
			(struct reading)WHOLE(NS_PER_SECOND, NS_PER_SECOND);
	record(folder, resting, "-a -e faults,cs,futex-wait");
	record(folder, unseen, "-a -e faults,cs,fd-wait");
	report = replay_report(folder, "-I 1s");
	assert_exact(report_row(report, .tid = 2, .interval = 2), "futex-wait", NS_PER_SECOND);
	assert_true(row_value_is_null(report_row(report, .tid = 2, .interval = 2), "fd-wait"));
	report = replay_report(folder, "--by comm");
	assert_reading(report_row(report, .comm = "sleeper"), "futex-wait", "approximate",
		       "not-recorded");
	assert_exact(report_row(report, .comm = "worker"), "faults", 6);
	assert_int_equal(json_array_size(report_rows(report, .type = "unattributed")), 0);
}

static void wait_that_a_part_lacks_is_unknown_for_threads_that_did_not_run(void)
{
	struct script *without = steady_from(60, 1);
	const char *folder = scratch_folder();
	const struct report *report;

	scene_slice(without->scenes[0], .serial = 2, .comm = "idler", RAN(0));
	record(folder, steady_from(0, 1), "-a -e faults,cs,runqueue-wait");
	record(folder, without, "-a -e faults,cs");
	report = replay_report(folder, "-I 1s");
	assert_true(row_value_is_null(report_row(report, .comm = "idler", .interval = 6),
				      "runqueue-wait"));
	report = replay_report(folder, "--from @1000000002 --to @1000000063");
	assert_true(row_value_is_null(report_row(report, .comm = "idler"), "runqueue-wait"));
}

static void hole_at_the_edge_of_a_range_is_shown(void)
{
	const char *folder = scratch_folder(), *out;

	record(folder, steady_from(0, 1), "-a -e faults");
	record(folder, steady_from(60, 10), "-a -e faults");
	out = replay_output(folder, "--format jsonl --from @1000000001 --to +9s");
	assert_contains(out, "\"from\":\"2001-09-09T01:46:43.000000Z\",\"ns\":7000000000,");
	assert_exact(report_total(replay_parse(out)), "faults", 2);
	out = replay_output(folder, "--format jsonl --from @1000000056 -I 2s");
	assert_contains(out, "\"from\":\"2001-09-09T01:47:36.000000Z\",\"ns\":4000000000,");
	assert_int_equal(rows_count(report_rows(replay_parse(out), .type = "total"), "faults"), 30);
	assert_contains(replay_run(folder, "-x , --to @1000000030").err, "a hole of 27.0s");
	assert_contains(replay_output(folder, "--format html -I 2s --to @1000000030"),
			"<rect class=\"hole\" x=\"10.000%\" width=\"90.000%\"");
	assert_lacks(replay_output(folder, "--format jsonl --from @1000000060 --to +1h"), "hole");
	assert_lacks(replay_output(folder, "--format jsonl --from @999999000 --to @1000000003"),
		     "hole");
}

static void selection_from_a_part_of_the_host_is_told(void)
{
	struct script *script = steady_from(0, 1);
	struct script_result result;

	script->run.target = "everything on CPU 0";
	result = replay_run(reel_record(script, "-C 0 -e faults").path, "-p 1");
	assert_contains(result.out, "process 1 within everything on CPU 0");
	assert_contains(result.err, "may have only a part of process 1");
}

static void change_of_target_is_told(void)
{
	const char *folder = scratch_folder();

	record(folder, steady_from(0, 1), "-a -e faults");
	record(folder, steady_from(60, 10), "-p 1 -e faults");
	assert_contains(replay_run(folder, "").err, "have different targets");
	assert_lacks(replay_run(folder, "--from @1000000060").err, "have different targets");
}

static void sleepers_are_not_charged_across_a_hole(void)
{
	const struct restless_host first = host_from(0, 10), second = host_from(100, 10);
	const char *folder = scratch_folder();
	const struct report *report;

	record(folder, first.script, RESTLESS_OPTIONS);
	record(folder, second.script, RESTLESS_OPTIONS);
	report = replay_report(folder, "-I 10s --summary");
	assert_int_equal(report->intervals, 2);
	assert_report_is_truth(report, 1, &first, (struct excerpt){ 0 });
	assert_int_equal(
		rows_count(report_row(report, .type = "total", .summary = true), "fd-wait"),
		2 * rows_count(report_row(report, .type = "total", .interval = 1), "fd-wait"));
}

static void drain(struct recorder *recorder, int fifo, const char *path)
{
	static char bytes[1 << 16];

	for (bool is_done = false; !is_done;) {
		ssize_t size;

		is_done = recorder_await(recorder, NS_PER_MS / 50);
		while ((size = read(fifo, bytes, sizeof(bytes))) > 0)
			reel_append(path, bytes, (size_t)size);
	}
}

static void add_second(struct recorder *recorder, struct scene *scene)
{
	scene_slice(scene, .serial = 1, .ns = 1, .readings = { WHOLE(1, 1) });
	scene->snapshot.realtime_ns = SCRIPT_START_NS + scene->snapshot.time_ns;
	recorder_add(recorder, &scene->snapshot, true, SCRIPT_START_NS);
	scene_advance(scene);
}

static void stalled_reader_gets_a_hole_and_then_the_rest(void)
{
	enum {
		BALLAST = 1 << 20,
		STALLED_SECONDS = 20,
		STORED = 16,
		LATER_SECONDS = 4
	};
	const char *fifo_path = scratch_path("fifo"), *path = scratch_path("received"), *text;
	char *ballast = test_own(xcalloc(BALLAST + 1, 1));
	struct random random = random_seeded();
	struct scene *scene = scene_new();
	struct recorder *recorder;
	struct error error;
	int fifo;

	for (size_t i = 0; i < BALLAST; i++)
		ballast[i] = (char)(1 + random_below(&random, UINT8_MAX));
	assert_ok(mkfifo(fifo_path, 0600));
	fifo = open(fifo_path, O_RDONLY | O_NONBLOCK);
	recorder = recorder_open(&(struct destination_options){ fifo_path, .fd = -1 }, &error);
	scene_event(scene, "faults", ROLE_OTHER);
	recorder_describe(recorder, &(struct description){ .run.events = scene->events,
							   .interval_ns = NS_PER_SECOND });
	scene->snapshot.matches = &(struct subtree){ ballast, "ballast" };
	scene->snapshot.match_count = 1;
	for (size_t i = 0; i < STALLED_SECONDS; i++)
		add_second(recorder, scene);
	drain(recorder, fifo, path);
	scene->snapshot.match_count = 0;
	for (size_t i = 1; i <= LATER_SECONDS; i++) {
		scene->snapshot.is_last = i == LATER_SECONDS;
		add_second(recorder, scene);
	}
	recorder_end_run(recorder, &(struct run_end){ .command_status = -1 });
	drain(recorder, fifo, path);
	assert_int_equal(recorder_check(recorder, &error), -1);
	recorder_close(recorder);
	close(fifo);

	assert_contains(error.cause, "lacks 4 of 24 intervals: it has stalled");
	text = replay_output(path, "--format jsonl");
	assert_contains(text, "\"ns\":4000000000,\"reason\":\"not-written\"");
	assert_exact(report_row(replay_parse(text), .tid = 1), "faults", STORED + LATER_SECONDS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(files_rotate_without_a_hole_and_each_stands_alone),
		TEST(oldest_files_make_room),
		TEST(files_are_dropped_after_a_week_or_as_told),
		TEST(only_its_own_files_are_dropped),
		TEST(restart_is_a_hole_and_serials_stay_apart),
		TEST(concatenated_files_play_like_a_folder),
		TEST(other_boot_id_is_a_reboot),
		TEST(clock_steps_are_told_and_cost_nothing),
		TEST(writers_keep_their_order_if_the_clock_is_set_back_between_them),
		TEST(event_that_a_part_lacks_is_never_exact),
		TEST(wait_that_a_part_lacks_is_in_doubt_also_for_sleepers),
		TEST(wait_that_a_part_lacks_is_unknown_for_threads_that_did_not_run),
		TEST(hole_at_the_edge_of_a_range_is_shown),
		TEST(selection_from_a_part_of_the_host_is_told),
		TEST(change_of_target_is_told),
		TEST(sleepers_are_not_charged_across_a_hole),
		TEST(stalled_reader_gets_a_hole_and_then_the_rest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
