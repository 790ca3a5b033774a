// SPDX-License-Identifier: MIT
/* bpfstat where it may start no thread, as at a limit on tasks. Guests lack such a chrt. */
#include "support/bpfstat.h"
#include "support/reading.h"
#include "support/sysfs.h"

/* A deadline task may start no other. */
#define ALONE "chrt --deadline --sched-runtime 50000000 --sched-period 100000000 0"

static const json_t *total_on(const char *faults)
{
	const char *wrapper = test_format("fake_pmu %s %s -- " ALONE, sysfs_with_core(), faults);

	return report_total(counting_stop(counting_spawn(wrapper, "-e r1a8 -a --duration 10ms")));
}

static void pmu_is_tried_all_the_same(void)
{
	require_root();
	require_program("chrt");
	assert_reading(total_on("stuck=cpu"), "r1a8", "suspect", "pmu-stuck");
	assert_reading(total_on(""), "r1a8", "exact", NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(pmu_is_tried_all_the_same),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
