// SPDX-License-Identifier: MIT
/* What happened at 03:00? An operator has a folder, a time of day, and no privilege. */
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "support/replays.h"
#include "support/serve.h"

/* Another test's may run at the same time. */
#define SPIKE test_format("actor spin=2000 calls=4321 say=%d", getpid())
#define LABEL test_format("command=*%s", SPIKE)

static const char *time_of_day(time_t time)
{
	struct tm local;

	localtime_r(&time, &local);
	return test_format("%02d:%02d:%02d", local.tm_hour, local.tm_min, local.tm_sec);
}

static time_t seconds_now(void)
{
	return (time_t)(clock_ns(CLOCK_REALTIME) / NS_PER_SECOND);
}

static bool has_come(void *second)
{
	return seconds_now() >= *(const time_t *)second;
}

/* With an interval on either side of it in which nothing happens. */
static time_t pass_a_quiet_second(const struct serving *serving)
{
	time_t second;

	serving_settle(serving);
	second = seconds_now() + 1;
	process_await_condition(has_come, &second, "the next second");
	serving_settle(serving);
	return second;
}

static const struct report *commands_at(const char *folder, const char *range)
{
	return bpfstat_replay_by(stranger_bpfstat(),
				 test_format("%s --by command --sort task-clock %s", folder, range))
		.report;
}

static void a_brief_program_is_found_by_its_command_line_from_a_time_of_day(void)
{
	const char *folder = shared_folder();
	struct serving *serving =
		serving_start(SERVE_TICK "-e task-clock," ORACLE " --record %s", folder);
	const char *from = time_of_day(pass_a_quiet_second(serving)), *to;
	const struct process *spike = process_run("%s", SPIKE);
	const struct report *report;
	const json_t *row;

	assert_int_equal(spike->status, 0);
	to = time_of_day(pass_a_quiet_second(serving));
	serving_stop(serving);

	report = commands_at(folder, test_format("--from %s --to %s", from, to));
	row = report_row(report, .label = LABEL);
	assert_exact(row, ORACLE, 4321);
	/* Its own clock leaves out what a hypervisor steals, and task-clock does not. */
	assert_true(rows_count(row, "task-clock") > 1.9e9);
	report = commands_at(folder, test_format("--to %s", from));
	assert_int_equal(json_array_size(report_rows(report, .label = LABEL)), 0);
	report = commands_at(folder, test_format("--from %s", to));
	assert_int_equal(json_array_size(report_rows(report, .label = LABEL)), 0);
	assert_contains(
		process_output("bpfstat --replay %s --from %s --to %s --by process --limit 0",
			       folder, from, to),
		"spin=2000");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_brief_program_is_found_by_its_command_line_from_a_time_of_day),
	};

	/* Neither UTC nor whole hours from it. */
	if (setenv("TZ", "NPT-5:45", 1))
		return EXIT_FAILURE;
	tzset();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
