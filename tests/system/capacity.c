// SPDX-License-Identifier: MIT
/* More threads than descriptors, than slots, and than pids. */
#include <sys/syscall.h>

#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/remote.h"
#include "support/scratch.h"
#include "support/stepper.h"

static const char *with_descriptor_limit(const char *ulimit_options)
{
	return test_format("sh -c 'ulimit %s && exec \"$@\"' sh", ulimit_options);
}

static void every_passing_thread_has_its_exact_row(void)
{
	const int rounds = machine_scale(1000, 4), threads = 100 * rounds;
	const struct report *report = bpfstat_report(
		"-e " ORACLE " -I 10 --summary -- actor repeat=%d [ thread=100 [ name=passing "
		"calls=3 ] join ]",
		rounds);
	const json_t *rows = report_rows(report, .comm = "passing", .summary = true);

	assert_true(report->intervals > 1);
	assert_row_count(report, report_rows(report, .type = "unattributed"), 0);
	assert_between(json_array_size(rows), threads - report_misnamed_peers(report, rows),
		       threads);
	assert_each_exact(report, rows, ORACLE, 3);
	assert_int_equal(rows_count(report_rows(report, .comm = "passing"), ORACLE),
			 rows_count(rows, ORACLE));
}

static void thousands_of_threads_need_no_descriptors(void)
{
	const int threads = machine_scale(10000, 300);
	struct process *target = actor_start(
		"thread=%d [ name=worker hold calls=4 hold ] gather=%d say=ready wait release "
		"gather=%d say=done wait",
		threads, threads, threads);
	struct counting *counting =
		counting_spawn(with_descriptor_limit("-n 256"),
			       "-e task-clock,context-switches,cpu-migrations,page-faults," ORACLE
			       " -p %d" ARMED_COMMAND,
			       target->pid);
	const struct report *report;
	const json_t *workers;

	process_await(counting->process, &counting->process->out, "armed");
	actor_step(target);
	report = counting_stop(counting);
	workers = report_rows(report, .comm = "worker");
	assert_row_count(report, workers, (size_t)threads);
	assert_each_exact(report, workers, ORACLE, 4);
}

static void full_table_keeps_the_total_and_names_the_cure(void)
{
	struct counting *counting = counting_spawn(
		"", "--max-threads 64 -e " ORACLE
		    " -- actor thread=500 [ name=worker calls=7 hold ] gather=500 release");
	const struct report *report = counting_stop(counting);
	const json_t *workers = report_rows(report, .comm = "worker");

	assert_exact(report_total(report), ORACLE, 500 * 7);
	assert_between(rows_count(report_row(report, .type = "unattributed"), ORACLE),
		       (500 - 64) * 7, 499 * 7);
	assert_contains(counting->process->err.text, "--max-threads");

	/* One that got a slot late lacks some of its calls, and must say so. */
	for (size_t i = 0; i < json_array_size(workers); i++) {
		const json_t *worker = json_array_get(workers, i);

		if (rows_count(worker, ORACLE) != 7)
			assert_string_equal(row_status(worker, ORACLE), "approximate");
	}
}

#define BATCH(threads) " wait repeat=" #threads " [ thread [ name=passing calls=3 ] join ] say=done"

/* The last batch fits only if the second, which dies during a snapshot, has had its own. */
static void deaths_during_a_snapshot_bring_on_the_next(void)
{
	require_root();
	const struct remote *remote = remote_new();
	struct process *actor = actor_start(
		"cpu=%d say=ready" BATCH(20) BATCH(20) BATCH(55) " wait", machine_cpu(0));
	struct counting counting = { .report_path = scratch_path("report") };
	struct stepper stepper =
		stepper_start(residue_new(), NULL,
			      "bpfstat --format jsonl -o %s --max-threads 64 -e " ORACLE
			      " %s -p %d" ARMED_COMMAND,
			      counting.report_path, remote->option, actor->pid);
	const struct report *report;

	/* To its first sleep, and then to the flush of the actor's CPU. */
	assert_true(stepper_run_to_call(&stepper, SYS_timerfd_settime));
	actor_step(actor);
	assert_true(stepper_run_to_call(&stepper, SYS_bpf));
	actor_step(actor);
	stepper_release(&stepper);
	remote_let_catch_up(remote);
	actor_step(actor);

	counting.process = stepper.process;
	report = counting_stop(&counting);
	assert_row_count(report, report_rows(report, .type = "unattributed"), 0);
	assert_row_count(report, report_rows(report, .comm = "passing"), 20 + 20 + 55);
}

static void children_of_a_thread_without_a_slot_are_still_targets(void)
{
	const struct report *report = bpfstat_report(
		"--max-threads 2 -e " ORACLE " -- actor thread=4 [ hold ] gather=4 "
		"fork [ thread [ calls=5 ] fork [ exec actor calls=60 ] join release ]");

	assert_exact(report_total(report), ORACLE, 65);
}

/* Each has a counter on every CPU. */
static const char *many_events(int count)
{
	const char *events = "-e " ORACLE;

	for (int i = 0; i < count; i++)
		events = test_format("%s -e software/config=2,name=faults%d/", events, i);
	return events;
}

static void soft_descriptor_limit_is_raised_but_not_for_the_command(void)
{
	struct counting *counting =
		counting_spawn(with_descriptor_limit("-S -n 24"),
			       "%s -- sh -c 'ulimit -n; exec once'", many_events(30));
	const struct report *report = counting_stop(counting);

	assert_exact(report_total(report), ORACLE, 1);
	assert_count_between(report_total(report), "faults29", 1, UINT64_MAX);
	assert_string_equal(counting->process->out.text, "24\n");
}

static void hard_descriptor_limit_is_named(void)
{
	struct process *bpfstat;

	require_root();
	bpfstat = process_run("%s bpfstat %s -- actor say=ran", with_descriptor_limit("-n 24"),
			      many_events(30));
	assert_status(bpfstat, 125);
	assert_contains(bpfstat->err.text, "limit on open files is 24");
	assert_contains(bpfstat->err.text, "ulimit");
	assert_string_equal(bpfstat->out.text, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(every_passing_thread_has_its_exact_row),
		TEST(thousands_of_threads_need_no_descriptors),
		TEST(full_table_keeps_the_total_and_names_the_cure),
		TEST(deaths_during_a_snapshot_bring_on_the_next),
		TEST(children_of_a_thread_without_a_slot_are_still_targets),
		TEST(soft_descriptor_limit_is_raised_but_not_for_the_command),
		TEST(hard_descriptor_limit_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
