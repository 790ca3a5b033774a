// SPDX-License-Identifier: MIT
/* `doctor --verify` on a PMU that works, and on the same one with the faults of fake_pmu. */
#include "support/doctor.h"
#include "support/machine.h"
#include "support/pmu.h"

#define INSTRUCTIONS "instructions:u"

/* The numbers in a fault are the kernel's: 0 cycles, 1 instructions, 4 branches, 5 their misses. */
static struct verified verify_with(const char *faults)
{
	require_pmu();
	return doctor_run_verify(test_format("fake_pmu - real %s --", faults), 1);
}

static void sound_pmu_passes(void)
{
	struct verified verified;

	require_pmu();
	verified = doctor_run_verify("", 0);
	assert_verified(&verified, "known-count", INSTRUCTIONS, "ok");
	assert_verified(&verified, "user-mode", INSTRUCTIONS, "ok");
	assert_verified(&verified, "own-counter", INSTRUCTIONS, "ok");
	assert_verified(&verified, "own-counter", "cycles:u", "ok");
	assert_verified(&verified, "multiplexing", INSTRUCTIONS, "ok");
	assert_verified(&verified, "margins", INSTRUCTIONS, "ok");
	assert_true(member_boolean(verified.verdict, "pmu_verified"));
	assert_contains(member_string(verified.machine, "pmus"), "mux_ms=");
}

static void pmu_that_others_hold_is_neither_failed_nor_verified(void)
{
	struct verified verified;

	competitor_start(require_pmu());
	verified = doctor_run_verify("", 0);
	assert_verified(&verified, "known-count", INSTRUCTIONS, "unknown");
	assert_false(member_boolean(verified.verdict, "pmu_verified"));
}

/* Without instructions there is no multiplexing, which is slow to emulate. */
static void pmu_that_filters_branches_fails_on_those_alone(void)
{
	const struct verified verified = verify_with("filters=4 lacks=1");

	assert_verified(&verified, "known-count", "branches:u", "failed");
	assert_verified(&verified, "own-counter", "cycles:u", "ok");
	assert_int_equal(member_integer(verified.verdict, "failed"), 1);
}

static void pmu_that_counts_other_events_fails(void)
{
	const struct verified verified = verify_with("swaps=4:1 swaps=5:1 lacks=1");
	const json_t *branches = assert_verified(&verified, "known-count", "branches:u", "failed");

	/* The loop has three instructions for each branch. */
	assert_between((double)member_integer(branches, "counted") /
			       (double)member_integer(branches, "expected"),
		       2.99, 3.01);
	assert_verified(&verified, "known-count", "branch-misses:u", "failed");
}

static void pmu_that_ignores_modes_fails(void)
{
	const struct verified verified = verify_with("ignores_modes");

	assert_verified(&verified, "user-mode", INSTRUCTIONS, "failed");
	/* The kernel's instructions would be blamed on the estimates. */
	assert_string_equal(
		member_string(doctor_finding(verified.findings, "multiplexing"), "status"),
		"unknown");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(sound_pmu_passes),
		TEST(pmu_that_others_hold_is_neither_failed_nor_verified),
		TEST(pmu_that_filters_branches_fails_on_those_alone),
		TEST(pmu_that_counts_other_events_fails),
		TEST(pmu_that_ignores_modes_fails),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
