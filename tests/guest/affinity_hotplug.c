// SPDX-License-Identifier: MIT
/* The kernel tells a thread only the online part of its affinity, so that cannot be put back. */
#include "support/bpfstat.h"
#include "support/guest.h"

#define ALLOWED "grep Cpus_allowed_list /proc/self/status"

static void command_may_use_a_cpu_that_is_offline_when_the_pmu_is_tried(void)
{
	const char *allowed;

	guest_set_cpu_online(1, false);
	allowed = process_output(ALLOWED);
	assert_contains(allowed, "0-");
	assert_string_equal(process_output("bpfstat -e cycles -- " ALLOWED), allowed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(command_may_use_a_cpu_that_is_offline_when_the_pmu_is_tried),
	};

	guest_require();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
