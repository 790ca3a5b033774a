// SPDX-License-Identifier: MIT
/* The system tests lean on these checks, so each must be able to fail. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/report.h"

#define EXACT "\"status\":\"exact\""
#define MISSED "\"status\":\"approximate\",\"reason\":\"missed-switch\""
#define SCALED "\"status\":\"scaled\",\"reason\":\"multiplexed\""

static const char *row(const char *type, const char *status, int count, int enabled, int running)
{
	return test_format("{\"type\":\"%s\",\"events\":{\"e\":{%s,\"value\":%d,\"count\":%d,"
			   "\"enabled_ns\":%d,\"running_ns\":%d}}}\n",
			   type, status, count, count, enabled, running);
}

/* Whether a report of these rows parses, and shows its thread to have counted exactly 5. */
static bool passes(const char *thread, const char *total, int missed_switches)
{
	const char *text =
		test_format("%s%s{\"type\":\"run\",\"losses\":{\"missed_switches\":%d}}\n", thread,
			    total, missed_switches);
	const pid_t child = fork();
	int status;

	if (!child) {
		const struct report *report;

		/* So that a failure ends the child, and does not go on to the next test. */
		setenv("CMOCKA_TEST_ABORT", "1", 1);
		close(STDOUT_FILENO);
		close(STDERR_FILENO);
		report = report_parse(text);
		assert_each_exact(report, report_rows(report, .type = "thread"), "e", 5);
		_exit(0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	return !status;
}

static void right_report_passes(void)
{
	assert_true(passes(row("thread", EXACT, 5, 9, 9), row("total", EXACT, 5, 9, 9), 0));
}

static void wrong_count_fails(void)
{
	assert_false(passes(row("thread", EXACT, 6, 9, 9), row("total", EXACT, 6, 9, 9), 0));
	assert_false(passes(row("thread", EXACT, 4, 9, 9), row("total", EXACT, 4, 9, 9), 1));
}

static void imbalance_in_any_field_fails(void)
{
	const char *thread = row("thread", EXACT, 5, 9, 9);

	assert_false(passes(thread, row("total", EXACT, 6, 9, 9), 0));
	assert_false(passes(thread, row("total", SCALED, 5, 10, 9), 0));
	assert_false(passes(thread, row("total", SCALED, 5, 9, 8), 0));
	assert_false(passes(thread, "", 0));
}

static void status_other_than_exact_fails(void)
{
	assert_false(passes(row("thread", SCALED, 5, 9, 8), row("total", SCALED, 5, 9, 8), 0));
	assert_false(passes(row("thread", EXACT, 5, 9, 8), row("total", EXACT, 5, 9, 8), 0));
}

static void mark_excuses_a_row_only_if_a_loss_is_reported(void)
{
	const char *threads =
		test_format("%s%s", row("thread", EXACT, 5, 9, 9), row("thread", MISSED, 2, 1, 1));

	assert_true(passes(threads, row("total", MISSED, 7, 10, 10), 1));
	assert_false(passes(threads, row("total", MISSED, 7, 10, 10), 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(right_report_passes),
		TEST(wrong_count_fails),
		TEST(imbalance_in_any_field_fails),
		TEST(status_other_than_exact_fails),
		TEST(mark_excuses_a_row_only_if_a_loss_is_reported),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
