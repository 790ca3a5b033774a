// SPDX-License-Identifier: MIT
/* Four CPUs online of 128 possible, with holes between them. The guest boots with seven. */
#include "support/bpfstat.h"
#include "support/guest.h"
#include "support/scratch.h"

static const int online[] = { 0, 2, 5, 6 };

#define ON_EACH_CPU "cpu=0 calls=1 cpu=2 calls=20 cpu=5 calls=300 cpu=6 calls=4000"
static const uint64_t calls[] = { 1, 20, 300, 4000 };

static void make_holes(void)
{
	guest_set_cpu_online(1, false);
	guest_set_cpu_online(3, false);
	guest_set_cpu_online(4, false);
	assert_string_equal(scratch_read("/sys/devices/system/cpu/possible"), "0-127\n");
	assert_string_equal(scratch_read("/sys/devices/system/cpu/online"), "0,2,5-6\n");
}

static void thread_is_counted_on_every_online_cpu(void)
{
	const struct report *report;

	make_holes();
	report = bpfstat_report("-e " ORACLE " -- actor " ON_EACH_CPU);
	assert_exact(report_row(report, .comm = "actor"), ORACLE, 4321);
	assert_int_equal(member_integer(report->run, "cpus"), ARRAY_SIZE(online));
}

static void each_online_cpu_has_a_row_under_its_own_number(void)
{
	const json_t *rows;

	make_holes();
	rows = report_rows(bpfstat_report("--by cpu -e " ORACLE " -- actor " ON_EACH_CPU),
			   .type = "cpu");
	assert_int_equal(json_array_size(rows), ARRAY_SIZE(online));
	/* The busiest comes first. */
	for (size_t i = 0; i < ARRAY_SIZE(online); i++) {
		const json_t *row = json_array_get(rows, ARRAY_SIZE(online) - 1 - i);

		assert_int_equal(member_integer(row, "cpu"), online[i]);
		assert_exact(row, ORACLE, calls[i]);
	}
}

static void whole_host_has_the_time_of_the_online_cpus(void)
{
	const struct report *report;

	make_holes();
	report = bpfstat_report("-a -e task-clock --duration 2s");
	assert_between((double)rows_count(report_total(report), "task-clock") /
			       (double)member_integer(report->run, "elapsed_ns"),
		       3.8, 4.2);
}

static void chosen_range_may_span_holes(void)
{
	make_holes();
	assert_exact(report_total(bpfstat_report("-C 1-5 -e " ORACLE " -- actor " ON_EACH_CPU)),
		     ORACLE, 320);
}

static void choosing_only_an_offline_cpu_names_the_online_ones(void)
{
	struct process *bpfstat;

	make_holes();
	bpfstat = process_run("bpfstat -C 3 --duration 1ms");
	assert_status(bpfstat, 2);
	assert_contains(bpfstat->err.text, "CPU 3 is offline");
	assert_contains(bpfstat->err.text, "0,2,5-6");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(thread_is_counted_on_every_online_cpu),
		TEST(each_online_cpu_has_a_row_under_its_own_number),
		TEST(whole_host_has_the_time_of_the_online_cpus),
		TEST(chosen_range_may_span_holes),
		TEST(choosing_only_an_offline_cpu_names_the_online_ones),
	};

	guest_require();
	return run_tests_with_and_without_helper(tests);
}
