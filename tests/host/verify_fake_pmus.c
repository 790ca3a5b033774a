// SPDX-License-Identifier: MIT
/* `doctor --verify` on the machines of fake_pmu, whose hardware events count time or nothing. */
#include <errno.h>
#include <string.h>
#include <sys/utsname.h>

#include "support/doctor.h"
#include "support/machine.h"
#include "support/sysfs.h"

static const char *machine(const char *sysfs, const char *faults)
{
	require_root();
	return test_format("fake_pmu %s %s --", sysfs, faults);
}

static void without_a_pmu_it_says_what_it_could_not_try(void)
{
	const char *text, *block;
	struct utsname system;

	assert_ok(uname(&system));
	text = process_output("%s bpfstat doctor --verify", machine(sysfs_without_core(), ""));
	assert_contains(text, "```\n\nNo count was wrong, but the PMU is not verified: "
			      "3 passed, 0 failed, 1 unknown.\n");
	assert_contains(text, "For a bug report:\n\n```\nbpfstat: ");
	block = strstr(text, "```");
	assert_contains(block, test_format("\nkernel: %s ", system.release));
	assert_contains(block, "\nok own-counter context-switches: ");
	assert_contains(block,
			"\nunknown hardware not tried without a PMU: instructions, branches");
}

/* Plain doctor is content with it, since the counters move. */
static void pmu_that_counts_something_else_fails(void)
{
	const struct verified verified = doctor_run_verify(machine(sysfs_with_core(), ""), 1);

	assert_string_equal(member_string(doctor_finding(verified.findings, "pmu"), "status"),
			    "ok");
	assert_verified(&verified, "known-count", "page-faults", "ok");
	assert_verified(&verified, "known-count", "instructions:u", "failed");
	assert_string_equal(
		member_string(doctor_finding(verified.findings, "multiplexing"), "status"),
		"unknown");
}

static void stuck_pmu_fails_on_each_event(void)
{
	const struct verified verified =
		doctor_run_verify(machine(sysfs_with_core(), "stuck=cpu"), 1);

	assert_verified(&verified, "known-count", "instructions:u", "failed");
	assert_verified(&verified, "known-count", "branches:u", "failed");
	assert_verified(&verified, "known-count", "branch-misses:u", "failed");
	assert_verified(&verified, "own-counter", "cycles:u", "failed");
}

static void filtered_cache_events_fail(void)
{
	const char *faults = "lacks=1 lacks=4 lacks=5 lacks=2 filters=3 mutes=0x10002";
	const struct verified verified = doctor_run_verify(machine(sysfs_with_core(), faults), 1);

	assert_verified(&verified, "not-zero", "cache-misses", "failed");
	assert_verified(&verified, "not-zero", "LLC-load-misses", "failed");
	assert_verified(&verified, "not-zero", "LLC-loads", "ok");
	assert_lacks(test_show_json(verified.findings), "cache-references");
}

static void each_core_type_is_tried_and_then_both(void)
{
	struct process *doctor;
	const char *block;

	require_cpus(2);
	doctor = process_run("%s bpfstat doctor --verify",
			     machine(sysfs_hybrid(machine_cpu(1)), "stuck=cpu_atom lacks=5"));
	assert_status(doctor, 1);
	assert_contains(doctor->out.text, "\nSome counts are wrong here: ");
	block = strstr(doctor->out.text, "```");
	assert_contains(block, "\nfailed known-count cpu_core: instructions:u: counted ");
	assert_contains(block, "\nfailed known-count cpu_atom: instructions:u: it opens, but ");
	assert_contains(block, "\nunknown known-count cpu_core: branch-misses:u: not tried");
	assert_contains(block, "\nfailed core-types instructions:u: ");
}

static void core_type_that_is_out_of_reach_is_not_judged(void)
{
	struct process *doctor;

	require_cpus(2);
	doctor = process_run("taskset -c %d %s bpfstat doctor --verify", machine_cpu(0),
			     machine(sysfs_hybrid(machine_cpu(1)), "lacks=1 lacks=0"));
	assert_status(doctor, 0);
	assert_contains(doctor->out.text, "cpu_atom: not tried, since none of its CPUs is open");
	assert_contains(doctor->out.text, "the PMU is not verified");
}

static void nothing_is_tried_where_counting_cannot_work(void)
{
	struct process *doctor =
		process_run("%s bpfstat doctor --verify",
			    machine(sysfs_with_core(), test_format("errno=%d", EACCES)));

	assert_status(doctor, 1);
	assert_contains(doctor->out.text, "\nunknown verify not tried\n");
	assert_contains(doctor->out.text, "bpfstat cannot count here");
	assert_lacks(doctor->out.text, "known-count");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(without_a_pmu_it_says_what_it_could_not_try),
		TEST(pmu_that_counts_something_else_fails),
		TEST(stuck_pmu_fails_on_each_event),
		TEST(filtered_cache_events_fail),
		TEST(each_core_type_is_tried_and_then_both),
		TEST(core_type_that_is_out_of_reach_is_not_judged),
		TEST(nothing_is_tried_where_counting_cannot_work),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
