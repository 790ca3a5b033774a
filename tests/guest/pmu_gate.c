// SPDX-License-Identifier: MIT
/* --fail-above on instructions, against a loop of known length. */
#include "support/bpfstat.h"
#include "support/pmu.h"
#include "support/scratch.h"

#define LOOP 10000000
#define EXIT_GATE_FAILED 4

static void check_gate(const char *baseline, long instructions, int status)
{
	assert_status(process_run("bpfstat -e instructions:u -r 2 --baseline %s"
				  " --fail-above instructions:u=2 -- loop %ld",
				  baseline, instructions),
		      status);
}

static void the_gate_tells_equal_work_from_a_tenth_more(void)
{
	const char *baseline = scratch_path("baseline");

	require_pmu();
	bpfstat_report("-e instructions:u -r 2 --record %s -- loop %d", baseline, LOOP);
	check_gate(baseline, LOOP, 0);
	check_gate(baseline, LOOP + LOOP / 10, EXIT_GATE_FAILED);
}

int main(void)
{
	const struct CMUnitTest tests[] = { TEST(the_gate_tells_equal_work_from_a_tenth_more) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
