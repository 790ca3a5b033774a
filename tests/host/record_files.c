// SPDX-License-Identifier: MIT
/* What stat leaves in a recording's file, and who gets to see it. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "support/fields.h"
#include "support/machine.h"
#include "support/random.h"
#include "support/replays.h"
#include "support/scratch.h"

#define KILLS 8
#define INTERVALS "--format jsonl -I 250"
#define MOST_US_BETWEEN_KILLS 70000
#define SECRET "hunter2"
#define BUSY "say=ready repeat [ calls=10 sleep=2 ]"

/* Of the whole lines in JSON Lines that may end anywhere. */
static json_t *totals_in(const char *text)
{
	const json_t *lines =
		fields_lines(test_format("%.*s", (int)(strrchr(text, '\n') + 1 - text), text));
	json_t *totals = test_parse_json("[]");

	for (size_t i = 0; i < json_array_size(lines); i++)
		if (strstr(fields_at(lines, i), "\"type\":\"total\""))
			json_array_append(totals, json_array_get(lines, i));
	return totals;
}

static void check_killed(struct process *live, const char *path)
{
	const json_t *printed, *stored;
	struct process *replay;

	assert_status(live, 128 + SIGKILL);
	replay = process_run("bpfstat " INTERVALS " --replay %s", path);
	assert_status(replay, 0);
	assert_contains(replay->err.text, "its writer was killed");
	printed = totals_in(live->out.text);
	stored = totals_in(replay->out.text);
	assert_between(json_array_size(stored), json_array_size(printed) - 1,
		       json_array_size(printed) + 1);
	for (size_t i = 0; i < json_array_size(printed) && i < json_array_size(stored); i++)
		assert_string_equal(fields_at(stored, i), fields_at(printed, i));
}

static void sigkill_loses_at_most_the_last_interval(void)
{
	const struct process *actor = actor_start(BUSY);
	struct random random = random_seeded();
	struct process *lives[KILLS];
	const char *paths[KILLS];

	require_root();
	for (int i = 0; i < KILLS; i++) {
		paths[i] = scratch_path("recording");
		lives[i] = process_start("bpfstat " INTERVALS " -p %d --record %s", actor->pid,
					 paths[i]);
	}
	for (int i = 0; i < KILLS; i++) {
		for (int interval = 0; interval < 2; interval++)
			process_await(lives[i], &lives[i]->out, "\"type\":\"total\"");
		usleep((useconds_t)random_below(&random, MOST_US_BETWEEN_KILLS));
		process_signal(lives[i], SIGKILL);
	}
	for (int i = 0; i < KILLS; i++)
		check_killed(lives[i], paths[i]);
}

static void no_file_is_for_the_world(void)
{
	const char *folder = scratch_folder();

	require_root();
	/* An empty one, as a shell or mktemp leaves it, is taken over. */
	process_output("sh -ec 'umask 0; cd %s; : >empty; mkdir folder;"
		       " for place in new empty folder; do bpfstat --record $place once; done'",
		       folder);
	assert_int_equal(
		json_array_size(fields_lines(process_output("find %s -type f -size +0", folder))),
		3);
	assert_string_equal(process_output("find %s -type f -perm /o=rwx", folder), "");
}

/* As `zstd -d` would, which skips the frames' headers. */
static bool expands_to(const char *path, const char *word)
{
	const size_t room = 16 << 20;
	const char *bytes = scratch_read(path);
	char *expanded = test_own(malloc(room));
	struct stat status;
	size_t size;

	assert_ok(stat(path, &status));
	size = ZSTD_decompress(expanded, room, bytes, (size_t)status.st_size);
	assert_false(ZSTD_isError(size));
	return memmem(expanded, size, word, strlen(word)) ||
	       memmem(bytes, (size_t)status.st_size, word, strlen(word));
}

static void no_commands_keeps_every_argument_out_of_the_file(void)
{
	static const char *const targets[] = { "", "-a --blame" };
	const char *path = scratch_path("recording");

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		for (int hides = 0; hides < 2; hides++) {
			bpfstat_report("--record %s %s %s -- actor fork [ exec once --" SECRET
				       " ] join say=" SECRET,
				       path, targets[i], hides ? "--no-commands" : "");
			assert_int_equal(expands_to(path, SECRET), !hides);
		}
	}
}

static void no_commands_also_hides_them_in_a_replay(void)
{
	const char *path = scratch_path("recording");

	bpfstat_report("--record %s -- once --" SECRET, path);
	assert_contains(process_output("bpfstat --replay %s", path), SECRET);
	assert_lacks(process_output("bpfstat --replay %s --no-commands --by process", path),
		     SECRET);
}

static void a_second_writer_is_refused_and_harms_nothing(void)
{
	const char *const places[] = { scratch_path("recording"), scratch_folder() };
	struct process *actor = actor_start("say=ready repeat [ wait calls=40 say=done ]");

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		struct counting *first = counting_start("-e " ORACLE " -I 20 -p %d --record %s",
							actor->pid, places[i]);
		struct process *second;

		actor_step(actor);
		await_recorded_calls(places[i], 40);
		second = process_run("bpfstat -a --duration 1ms --record %s", places[i]);
		assert_status(second, 1);
		assert_contains(second->err.text, "another bpfstat is recording");
		second = process_run("bpfstat serve --listen 127.0.0.1:0 --record %s", places[i]);
		assert_status(second, 1);
		assert_contains(second->err.text, "another bpfstat is recording");
		counting_stop(first);
		assert_exact(report_total(bpfstat_replay("%s", places[i]).report), ORACLE, 40);
	}
}

static void a_file_is_replaced_and_a_folder_added_to(void)
{
	const char *file = scratch_path("recording"), *folder = scratch_folder();
	struct replayed both;

	for (int calls = 10; calls <= 20; calls += 10) {
		bpfstat_report("-e " ORACLE " --record %s -- actor calls=%d", file, calls);
		bpfstat_report("-e " ORACLE " --record %s -- actor calls=%d", folder, calls);
	}
	assert_status(process_run("bpfstat --record %s -- no-such-program", file), 127);
	assert_exact(report_total(bpfstat_replay("%s", file).report), ORACLE, 20);
	both = bpfstat_replay("%s", folder);
	assert_exact(report_total(both.report), ORACLE, 30);
	only_hole(&both, "stopped");
}

static void a_failed_write_ends_the_report_and_then_fails(void)
{
	static const char *const wrappers[] = { "bpfstat --record /dev/full",
						"prlimit --fsize=100 bpfstat --record" };

	require_root();
	for (size_t i = 0; i < ARRAY_SIZE(wrappers); i++) {
		struct process *live =
			process_run("%s %s --format jsonl -o - -e " ORACLE " -- actor calls=30",
				    wrappers[i], i ? scratch_path("recording") : "");

		assert_status(live, 125);
		assert_contains(live->err.text, "lacks 1 of 1 intervals");
		assert_exact(report_total(report_parse(live->out.text)), ORACLE, 30);
	}
}

static void a_reader_that_leaves_does_not_end_the_count(void)
{
	const char *live = scratch_path("live");
	const struct process *shell;

	require_root();
	shell = process_run("sh -c '{ bpfstat --record - --format jsonl -o %s -e " ORACLE
			    " -- actor sleep=50 calls=30; echo status $? >&2; } | :'",
			    live);
	assert_exact(report_total(report_parse(scratch_read(live))), ORACLE, 30);
	/* The pipe takes it all if the reader is slow to leave. */
	if (strstr(shell->err.text, "status 0"))
		test_repeat("the reader was still there");
	assert_contains(shell->err.text, "status 125");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(sigkill_loses_at_most_the_last_interval),
		TEST(no_file_is_for_the_world),
		TEST(no_commands_keeps_every_argument_out_of_the_file),
		TEST(no_commands_also_hides_them_in_a_replay),
		TEST(a_second_writer_is_refused_and_harms_nothing),
		TEST(a_file_is_replaced_and_a_folder_added_to),
		TEST(a_failed_write_ends_the_report_and_then_fails),
		TEST(a_reader_that_leaves_does_not_end_the_count),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
