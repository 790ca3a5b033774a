// SPDX-License-Identifier: MIT
/* Tracepoints that are counted where they fire, on each kernel, and what can be lost of them. */
#include <sys/time.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/reading.h"
#include "support/sabotage.h"

/* More than get counters, and few enough for the reports of a guest. */
#define MANY "syscalls:sys_*_get*"
#define RETURNS "syscalls:sys_exit_getitimer"
#define NEVER "syscalls:sys_enter_getpriority"
#define THREE_STEPS \
	"cpu=%d say=ready wait calls=5 say=1 wait calls=70 say=2 wait calls=900 say=3 wait"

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

static void make_calls(int count)
{
	struct itimerval timer;

	while (count--)
		getitimer(ITIMER_REAL, &timer);
}

/* The actor's second step is not seen, and the test makes 3 calls beside it. */
static const struct report *hide_second_step(struct process *actor, const char *target)
{
	struct counting *counting = counting_start("-e " MANY " %s", target);
	struct cpu_state *state;

	sabotage_stay_on(machine_cpu(0));
	state = sabotage_entry(counting->process, "cpus", (uint32_t)machine_cpu(0));
	actor_step(actor);
	sabotage_stall_hook(state);
	actor_step(actor);
	make_calls(3);
	sabotage_resume_hook(state);
	actor_step(actor);
	return counting_stop(counting);
}

static void firings_of_an_unseen_slice_are_in_the_margins(void)
{
	struct process *actor = actor_start(THREE_STEPS, machine_cpu(0));
	const struct report *report = hide_second_step(actor, test_format("-p %d", actor->pid));

	assert_string_equal(row_status(report_total(report), ORACLE), "approximate");
	assert_exact(report_total(report), ORACLE, 905);
	assert_margin_holds(report_row(report, .tid = actor->pid), ORACLE, 975);
	assert_margin_holds(report_total(report), ORACLE, 975);
}

static void firings_of_an_unseen_slice_stay_in_the_total_of_the_host(void)
{
	struct process *actor = actor_start(THREE_STEPS, machine_cpu(0));
	const struct report *report = hide_second_step(actor, "-a");

	assert_exact(report_row(report, .tid = getpid()), ORACLE, 73);
	assert_margin_holds(report_row(report, .tid = getpid()), ORACLE, 3);
	assert_margin_holds(report_row(report, .tid = actor->pid), ORACLE, 975);
	assert_string_equal(row_status(report_total(report), ORACLE), "exact");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(probes_count_for_each_thread_what_counters_do),
		TEST(firings_of_an_unseen_slice_are_in_the_margins),
		TEST(firings_of_an_unseen_slice_stay_in_the_total_of_the_host),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
