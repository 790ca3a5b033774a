// SPDX-License-Identifier: MIT
/* bpfstat and perf stat watch the very same run, and their totals are compared. */
#include <stdlib.h>

#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/procfs.h"

#define EVENTS "task-clock,page-faults," ORACLE

struct comparison {
	const struct report *report;
	const json_t *total;
	double perf_clock_ns;
	uint64_t perf_faults;
	uint64_t perf_calls;
};

/* perf writes a line for each event, in order, that starts with the value. */
static double next_value(struct process *perf, const char *event)
{
	const char *line = process_await(perf, &perf->err, event);
	char *end;
	const double value = strtod(line, &end);

	if (*end != ';')
		test_fail("perf did not count: %s", line);
	return value;
}

static struct comparison compare(const char *work)
{
	struct process *actor, *perf;
	struct counting *counting;
	struct comparison result;

	require_program("perf");
	actor = actor_start("say=ready wait %s say=done wait", work);
	procfs_sleeping_thread(actor->pid);
	counting = counting_start("-e " EVENTS " -p %d", actor->pid);
	/* Contained, since perf mounts tracefs and leaves it mounted. */
	perf = process_start("contain env LC_ALL=C perf stat -x; -e " EVENTS " -p %d" ARMED_COMMAND,
			     actor->pid);
	process_await(perf, &perf->out, "armed");
	actor_step(actor);
	procfs_sleeping_thread(actor->pid);
	process_finish(perf);

	result.report = counting_stop(counting);
	result.total = report_total(result.report);
	result.perf_clock_ns = 1e6 * next_value(perf, "task-clock");
	result.perf_faults = (uint64_t)next_value(perf, "page-faults");
	result.perf_calls = (uint64_t)next_value(perf, ORACLE);
	print_message("task-clock is %.4f of perf's; page-faults differ by %.0f\n",
		      (double)rows_count(result.total, "task-clock") / result.perf_clock_ns,
		      (double)rows_count(result.total, "page-faults") - (double)result.perf_faults);
	return result;
}

/*
 * The two tools read the clock at different points of
 * a switch, some microseconds apart, which 1% covers for slices of a millisecond or more.
 */
static void totals_of_busy_threads_agree(void)
{
	const struct comparison seen =
		compare("thread=3 [ calls=1234 faults=5000 spin=150 ] "
			"fork [ calls=100 faults=1000 spin=50 ] faults=300 join");

	assert_int_equal(seen.perf_calls, 3 * 1234 + 100);
	assert_exact(seen.total, ORACLE, seen.perf_calls);
	/* An exit can fault once more after perf has stopped counting: to clear the thread's id. */
	assert_count_between(seen.total, "page-faults", seen.perf_faults, seen.perf_faults + 4);
	assert_count_between(seen.total, "task-clock", 0.99 * seen.perf_clock_ns,
			     1.01 * seen.perf_clock_ns);
}

/* perf stops counting early in an exit, and bpfstat at its end: that adds to each process. */
#define TEARDOWN_NS 400000

static void totals_of_short_processes_agree_but_for_teardown(void)
{
	const struct comparison seen =
		compare("repeat=1000 [ fork [ name=brief calls=1 spin=1 ] join ]");
	const json_t *children = report_rows(seen.report, .comm = "brief");

	assert_int_equal(seen.perf_calls, 1000);
	assert_row_count(seen.report, children, 1000);
	assert_each_exact(seen.report, children, ORACLE, 1);
	assert_exact_but_for_misses(seen.total, ORACLE, seen.perf_calls,
				    rows_marked(children, ORACLE));
	assert_count_between(seen.total, "task-clock", 0.99 * seen.perf_clock_ns,
			     seen.perf_clock_ns + 1000.0 * TEARDOWN_NS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(totals_of_busy_threads_agree),
		TEST(totals_of_short_processes_agree_but_for_teardown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
