// SPDX-License-Identifier: MIT
/* The race at a COMMAND's start and end. SHORTEST_RUNS=1000 makes the test ten times as long. */
#include "support/bpfstat.h"
#include "support/machine.h"

/* A run that a missed switch has spoiled is made up for; too many of them fail the test. */
static void count_once_repeatedly(const char *target)
{
	const long wanted = test_setting("SHORTEST_RUNS", machine_scale(100, 3));
	const long most_spoiled = 2 + wanted / 20;
	long exact = 0, spoiled = 0;

	while (exact < wanted) {
		struct counting *counting = counting_spawn("", "-e " ORACLE " %s -- once", target);
		const struct report *report = counting_stop(counting);
		const json_t *rows =
			report_rows(report, .comm = "once", .ppid = counting->process->pid);

		assert_int_equal(json_array_size(rows), 1);
		if (rows_count(rows, ORACLE) != 1 && rows_marked(rows, ORACLE)) {
			assert_between(++spoiled, 0, most_spoiled);
			test_count_repeat("one run's count is wrong, and marked missed-switch");
			continue;
		}
		assert_exact(rows, ORACLE, 1);
		exact++;
	}
}

static void only_event_of_a_command_is_counted_once(void)
{
	count_once_repeatedly("");
}

static void only_event_of_a_command_is_counted_once_on_the_whole_host(void)
{
	count_once_repeatedly("-a");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(only_event_of_a_command_is_counted_once),
		TEST(only_event_of_a_command_is_counted_once_on_the_whole_host),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
