// SPDX-License-Identifier: MIT
/*
 * The installed perf and bpfstat --perf on a simulated hybrid CPU: both must print the same lines,
 * for the same CPUs and events. perf 6.1 takes the core types in the order of their folder, so
 * lines are sorted; and the simulation makes it take every event for a clock, so metrics differ.
 */
#include "support/perf_comparison.h"
#include "support/scratch.h"
#include "support/sysfs.h"

/* Takes out the count, and all that follows the event. */
#define NAMES_ONLY "sed -E \"/^#|^$/d; s/[0-9.]+;(msec)?;([^;]*);.*/\\2/\""

static const char *lines_of(const char *sysfs, const char *tool, const char *options)
{
	const char *path = scratch_path("output");

	process_output("fake_pmu %s -- %s -x; -o %s %s true", sysfs, tool, path, options);
	return process_output("sh -c '" NAMES_ONLY " %s | sort'", path);
}

static void compare(const char *options)
{
	const char *sysfs, *perfs;

	require_root();
	require_program("perf");
	require_cpus(2);
	sysfs = sysfs_hybrid(machine_cpu(1));
	perfs = lines_of(sysfs, PERF_STAT, options);
	assert_contains(perfs, "cycles");
	assert_string_equal(lines_of(sysfs, "bpfstat --perf", options), perfs);
}

static void each_core_type_has_a_line_unless_they_are_merged(void)
{
	compare("-a");
	compare("-a -e cycles:u,r3c,branches/name=jumps/,cs");
	compare("-a -e cycles --hybrid-merge");
	compare("-a -e cycles --hybrid-merge --no-merge");
}

static void one_core_type_is_chosen_by_name_or_by_its_cpus(void)
{
	compare("-a --cputype atom -e cycles,cpu_core/branches/");
	compare("-a --cputype core --hybrid-merge -e cycles");
	compare(test_format("-C %d -e cycles", machine_cpu(0)));
}

static void splits_have_only_the_cpus_of_an_events_type(void)
{
	compare("-a -e cycles,cs -A");
	compare("-a -e cycles,cs --per-core");
	compare("-a -e cycles,cs --per-socket");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_core_type_has_a_line_unless_they_are_merged),
		TEST(one_core_type_is_chosen_by_name_or_by_its_cpus),
		TEST(splits_have_only_the_cpus_of_an_events_type),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
