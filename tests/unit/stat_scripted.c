// SPDX-License-Identifier: MIT
/* The whole of stat, from its command line to its output, on a source that is no kernel. */
#include "base/clock.h"
#include "support/report.h"
#include "support/script.h"

#define RAN(count) .ns = NS_PER_MS, .readings = { WHOLE(count, NS_PER_MS) }

/* In second N, from 1, a worker on CPU N % 2 counts N. */
static struct script *counting_up(uint64_t seconds)
{
	struct script *script = script_new();

	for (uint64_t second = 1; second <= seconds; second++)
		scene_slice(script_scene(script), .serial = 7, .comm = "worker", .cgroup = "/a/b",
			    .cpu = second % 2, RAN(second));
	return script;
}

static const struct report *report_of(const struct script *script, const char *arguments)
{
	return report_parse(
		script_output(script, command_stat, "-e faults --format jsonl %s", arguments));
}

static void intervals_go_by_the_sources_time(void)
{
	const struct report *report = report_of(counting_up(50), "-a -I 20s --summary");

	assert_int_equal(report->intervals, 3);
	assert_exact(report_row(report, .tid = 7, .interval = 1), "faults", 210);
	assert_exact(report_row(report, .tid = 7, .interval = 2), "faults", 610);
	assert_exact(report_row(report, .tid = 7, .interval = 3), "faults", 455);
	assert_exact(report_row(report, .tid = 7, .summary = true), "faults", 1275);
	assert_int_equal(member_integer(report->run, "elapsed_ns"), 50 * NS_PER_SECOND);
}

static void duration_ends_the_run_before_the_source_does(void)
{
	assert_exact(report_total(report_of(counting_up(50), "-a --duration 4s")), "faults", 10);
}

/* None of it is true of this machine. */
static void report_describes_the_sources_run_and_not_this_machine(void)
{
	static const struct cpu_place places[] = { { .socket = 70 }, { .cpu = 1, .socket = 71 } };
	struct script *script = counting_up(3);
	const struct report *report;

	script->run = (struct run_info){
		.event_note = "a note",
		.target = "process 1 (elsewhere)",
		.uncounted_descendants = 5,
		.cgroups = &(struct subtree){ "/a", "a" },
		.cgroup_count = 1,
		.places = places,
		.place_count = ARRAY_SIZE(places),
	};
	assert_contains(script_output(script, command_stat, "-p 1 -e faults"),
			"Counted process 1 (elsewhere) for 3.00s");
	assert_contains(script_output(script, command_stat, "-a -e faults -x, -o - --per-socket"),
			"S71,1,4,,faults");
	report = report_of(script, "--for-each-cgroup a");
	assert_exact(report_row(report, .cgroup = "/a"), "faults", 6);
	assert_string_equal(member_string(report->run, "started"), "2001-09-09T01:46:40.000000Z");
	assert_string_equal(member_string(report->run, "note"), "a note");
	assert_int_equal(member_integer(report->run, "uncounted_descendants"), 5);
}

static void low_coverage_is_the_exit_status(void)
{
	struct script *script = script_new();
	struct script_result result;

	scene_slice(script_scene(script), .serial = 1, .ns = 100, .readings = { PART(5, 100, 40) });
	result = script_run(script, command_stat, "-a -e faults --min-coverage 50");
	assert_int_equal(result.status, EXIT_UNTRUSTED);
	assert_contains(result.err, "40.00%");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(intervals_go_by_the_sources_time),
		TEST(duration_ends_the_run_before_the_source_does),
		TEST(report_describes_the_sources_run_and_not_this_machine),
		TEST(low_coverage_is_the_exit_status),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
