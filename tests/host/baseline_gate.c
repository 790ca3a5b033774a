// SPDX-License-Identifier: MIT
/* --baseline, --fail-above and --warmup as a CI job uses them, on a known number of faults. */
#include <signal.h>

#include "support/fields.h"
#include "support/replays.h"
#include "support/scratch.h"

#define TRIALS 20
#define GATE "-e page-faults -r 3 --fail-above page-faults=5"
#define EXIT_GATE_FAILED 4
#define EXIT_UNJUDGED 3

static const char *record_baseline(const char *arguments)
{
	const char *path = scratch_path("baseline");

	if (rows_missed_switch(bpfstat_report("--record %s %s", path, arguments)->lines))
		test_repeat("a switch was missed in the baseline");
	return path;
}

/* A missed switch can widen a margin, and so rightly keep the gate from judging. */
static bool is_excused(const struct counting *counting, int status)
{
	return process_wait(counting->process) != status &&
	       rows_missed_switch(report_parse(scratch_read(counting->report_path))->lines);
}

static void assert_verdict(const struct counting *counting, int status)
{
	if (is_excused(counting, status))
		test_repeat("a switch was missed");
	assert_status(counting->process, status);
	process_release(counting->process);
}

/* Among so many runs, one that is excused is repeated by itself. */
static const struct process *run_trial(const char *baseline, int faults, int status)
{
	const char *arguments =
		test_format(GATE " --baseline %s -- actor faults=%d", baseline, faults);
	const struct counting *counting = counting_spawn("", "%s", arguments);

	if (is_excused(counting, status)) {
		test_count_repeat(counting->process->err.text);
		counting = counting_spawn("", "%s", arguments);
	}
	assert_verdict(counting, status);
	return counting->process;
}

static void the_gate_passes_equal_runs_and_fails_a_tenth_more_work(void)
{
	const char *path = record_baseline("-e page-faults -r 3 -- actor faults=3000");

	for (int i = 0; i < TRIALS; i++) {
		run_trial(path, 3000, 0);
		assert_contains(run_trial(path, 3300, EXIT_GATE_FAILED)->err.text,
				"'page-faults' grew by");
	}
}

static void warmup_runs_the_command_and_leaves_no_trace(void)
{
	const char *path = scratch_path("recording"), *log = scratch_path("log");
	/* Each run makes a hundred calls for every line of the log, its own included. */
	const struct report *live = bpfstat_report(
		"-e " ORACLE " --by comm --warmup 2 -r 3 --record %s -- sh -c 'echo >>%s;"
		" exec actor calls=$(wc -l <%s)00'",
		path, log, log);

	assert_int_equal(json_array_size(fields_lines(scratch_read(log))), 5);
	assert_int_equal(member_integer(live->run, "runs"), 3);
	assert_exact(report_total(live), ORACLE, 300 + 400 + 500);
	assert_exact(report_total(bpfstat_replay("%s", path).report), ORACLE, 300 + 400 + 500);
}

static void assert_change(const char *text, const char *comm, const char *presence, double before,
			  double after)
{
	const json_t *row = report_row(report_parse(text), .comm = comm);
	const json_t *change = json_object_get(row_reading(row, ORACLE), "baseline");

	if (rows_marked(row, ORACLE) || json_number_value(json_object_get(change, "noise")) > 0)
		test_repeat("a switch was missed");
	assert_string_equal(member_string(row, "presence"), presence);
	assert_between(json_number_value(json_object_get(change, "before")), before, before);
	assert_between(json_number_value(json_object_get(change, "after")), after, after);
}

static void rows_come_and_go_alike_live_and_between_two_recordings(void)
{
	const char *before = record_baseline(
		"-e " ORACLE " -r 2 -- actor calls=100 thread [ name=old calls=30 ] join");
	const char *after = scratch_path("after");
	const char *live = process_output("bpfstat -e " ORACLE " --format jsonl -o - --record %s"
					  " --baseline %s -- actor calls=150"
					  " thread [ name=new calls=7 ] join",
					  after, before);

	assert_change(live, "actor", "both", 100, 150);
	assert_change(live, "old", "went", 30, 0);
	assert_change(live, "new", "came", 0, 7);
	assert_same_report(live, process_output("bpfstat --format jsonl --replay %s --baseline %s",
						after, before));
	assert_status(process_run("bpfstat --replay %s --baseline %s --fail-above " ORACLE "=10",
				  after, before),
		      EXIT_GATE_FAILED);
	assert_status(process_run("sh -c 'bpfstat --replay %s --baseline - --fail-above " ORACLE
				  "=0 <%s'",
				  before, after),
		      0);
}

static void the_status_of_a_failed_command_goes_before_the_verdict(void)
{
	const char *path = record_baseline("-e page-faults -- actor faults=100");

	assert_verdict(counting_spawn("", GATE " --baseline %s -- actor faults=900 exit=9", path),
		       9);
	assert_verdict(counting_spawn("", GATE " --baseline %s --comm misspelt -- once", path),
		       EXIT_UNJUDGED);
	assert_verdict(counting_spawn("", "--baseline %s -- actor faults=900", path), 0);
}

/* A job that keeps the last run as the next one's baseline. */
static void a_baseline_is_read_before_it_is_recorded_over(void)
{
	const char *path = record_baseline("-e " ORACLE " -- actor calls=10");

	for (int calls = 20; calls <= 30; calls += 10)
		assert_change(
			process_output(
				"bpfstat -e " ORACLE
				" --format jsonl -o - --baseline %s --record %s -- actor calls=%d",
				path, path, calls),
			"actor", "both", calls - 10, calls);
}

static void a_part_of_a_run_is_not_judged(void)
{
	const char *whole = record_baseline("-e page-faults -- actor faults=100");
	const char *part = scratch_path("part");
	struct counting *counting = counting_start("-e page-faults --record %s", part);
	struct process *gate;

	process_signal(counting->process, SIGTERM);
	assert_status(counting->process, 128 + SIGTERM);
	gate = process_run("bpfstat --replay %s --baseline %s --fail-above page-faults=50", part,
			   whole);
	assert_status(gate, EXIT_UNJUDGED);
	assert_contains(gate->err.text, "the replay has no whole run");
	gate = process_run("bpfstat --replay %s --baseline %s --fail-above page-faults=0", whole,
			   part);
	assert_status(gate, EXIT_UNJUDGED);
	assert_contains(gate->err.text, "the baseline has no whole run");
	assert_contains(gate->err.text, "ended with status 143");
	assert_contains(process_run("bpfstat -a --baseline %s once", whole)->err.text,
			"another kind of target");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(the_gate_passes_equal_runs_and_fails_a_tenth_more_work),
		TEST(warmup_runs_the_command_and_leaves_no_trace),
		TEST(rows_come_and_go_alike_live_and_between_two_recordings),
		TEST(the_status_of_a_failed_command_goes_before_the_verdict),
		TEST(a_baseline_is_read_before_it_is_recorded_over),
		TEST(a_part_of_a_run_is_not_judged),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
