// SPDX-License-Identifier: MIT
/* Tracepoints that are counted where they fire, on each kernel. */
#include "support/bpfstat.h"

/* More than get counters, and few enough for the reports of a guest. */
#define MANY "syscalls:sys_*_get*"
#define RETURNS "syscalls:sys_exit_getitimer"
#define NEVER "syscalls:sys_enter_getpriority"

static bool has_counter(const struct report *report, const char *event)
{
	const json_t *costs =
		json_object_get(json_object_get(report->run, "overhead"), "event_read_ns");

	return json_integer_value(json_object_get(costs, event));
}

/* Each in braces has a counter, which is the kernel's own word on it. */
static void probes_count_for_each_thread_what_counters_do(void)
{
	static const char *const twins[] = { ORACLE, RETURNS, "sched:sched_switch",
					     "sched:sched_process_fork" };
	const struct report *report;
	const json_t *row;
	size_t index;

	require_root();
	report = bpfstat_report(
		"-e " MANY ",sched:sched_switch,sched:sched_process_fork,{" ORACLE "},{" RETURNS
		"},{sched:sched_switch},{sched:sched_process_fork} "
		"-- actor calls=3 thread=2 [ name=worker calls=50 sleep=1 calls=7 ] join");
	assert_each_exact(report, report_rows(report, .comm = "worker"), ORACLE, 57);
	assert_exact(report_total(report), RETURNS, 117);
	assert_exact(report_total(report), "sched:sched_process_fork", 2);
	assert_exact(report_total(report), NEVER, 0);
	json_array_foreach(report_rows(report, .type = "thread"), index, row)
		for (size_t i = 0; i < ARRAY_SIZE(twins); i++)
			assert_exact(row, twins[i], rows_count(row, test_format("%s#2", twins[i])));
	for (size_t i = 0; i < ARRAY_SIZE(twins); i++)
		assert_false(has_counter(report, twins[i]));
}

static void probes_count_beside_the_waits_too(void)
{
	require_root();
	assert_exact(report_total(bpfstat_report("--states -e " MANY " -- actor calls=9 sleep=1")),
		     ORACLE, 9);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(probes_count_for_each_thread_what_counters_do),
		TEST(probes_count_beside_the_waits_too),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
