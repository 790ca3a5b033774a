// SPDX-License-Identifier: MIT
/* `doctor --verify` on the machine as it is. */
#include "support/doctor.h"
#include "support/machine.h"

static void software_events_are_verified(void)
{
	struct verified verified;
	const json_t *faults;

	require_root();
	verified = doctor_run_verify("", 0);
	faults = assert_verified(&verified, "known-count", "page-faults", "ok");
	assert_between(member_integer(faults, "expected"), 2048, 8192);
	assert_between(member_integer(faults, "counted") - member_integer(faults, "expected"), 0,
		       16);
	assert_verified(&verified, "own-counter", "page-faults", "ok");
	assert_verified(&verified, "own-counter", "context-switches", "ok");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(software_events_are_verified),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
