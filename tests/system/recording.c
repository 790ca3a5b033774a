// SPDX-License-Identifier: MIT
/* Recording and replaying on each kernel. The many other cases are in tests/host. */
#include "support/replays.h"
#include "support/scratch.h"
#include "support/serve.h"

static void a_replay_has_the_calls_of_each_thread(void)
{
	const struct report *report = report_parse(check_replay(
		"-e " ORACLE, "--format jsonl --states --show command,user",
		"-- actor thread=3 [ name=worker-# calls=700 sleep=5 ] fork [ exec once ] join"));

	assert_exact(report_rows(report, .comm = "worker-*"), ORACLE, 2100);
	assert_exact(report_row(report, .comm = "once"), ORACLE, 1);
}

static void a_replay_has_the_intervals_of_the_host(void)
{
	check_replay("-a", "--format jsonl --by cgroup,comm --blame -I 100 --summary",
		     "-- actor thread=3 [ spin=30 sleep=150 ] join");
}

static void serve_stores_what_it_exports_without_more_privilege(void)
{
	const char *folder = scratch_folder();
	struct process *actor = actor_start("say=ready wait calls=900 say=done wait");
	struct serving *serving =
		serving_start(SERVE_TICK "-e " ORACLE " -p %d --record %s", actor->pid, folder);
	const struct metrics *page;

	actor_step(actor);
	await_recorded_calls(folder, 900);
	assert_recorder_keeps(serving, COUNTING_CAPABILITIES);
	page = serving_settle(serving);
	serving_stop(serving);
	assert_exact(report_total(bpfstat_replay("%s", folder).report), ORACLE, 900);
	assert_int_equal(metrics_sum(page, "bpfstat_host_events_total", "scope=\"threads\""), 900);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_replay_has_the_calls_of_each_thread),
		TEST(a_replay_has_the_intervals_of_the_host),
		TEST(serve_stores_what_it_exports_without_more_privilege),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
