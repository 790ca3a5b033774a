// SPDX-License-Identifier: MIT
/* Groups of CPUs as the kernel found them in QEMU's machine of tests/vm/run --topology. */
#include <string.h>

#include "support/bpfstat.h"
#include "support/guest.h"
#include "support/scratch.h"

/* A digit for each CPU, so a sum says which CPUs are in it. */
#define ON_SOME_CPUS "cpu=0 calls=1 cpu=3 calls=20 cpu=4 calls=300 cpu=7 calls=4000"

static void assert_rows(const char *recording, const char *view, const char *expected)
{
	char *rest = test_format(
		"%s", process_output("bpfstat --replay %s -x, -o - %s", recording, view));
	const char *rows = "";

	for (const char *line; *(line = strsep(&rest, "\n"));)
		if (!strstr(line, "<not counted>"))
			rows = test_format("%s%.*s ", rows, (int)(strstr(line, ",," ORACLE) - line),
					   line);
	assert_string_equal(rows, expected);
}

static void counts_go_to_the_die_node_cluster_and_cache_of_their_cpu(void)
{
	const char *recording = scratch_path("recording");

	process_output("actor cpu=0 exec bpfstat --record %s -e " ORACLE " -- actor " ON_SOME_CPUS,
		       recording);
	assert_rows(recording, "--per-socket", "S0,4,21 S1,4,4300 ");
	assert_rows(recording, "--per-node", "N0,4,21 N1,2,300 N2,2,4000 ");
	assert_rows(recording, "--per-die", "S0-D0,2,1 S0-D1,2,20 S1-D0,2,300 S1-D1,2,4000 ");
	assert_rows(recording, "--per-cache",
		    "S0-D0-L3-ID0,2,1 S0-D1-L3-ID2,2,20 S1-D0-L3-ID4,2,300 S1-D1-L3-ID6,2,4000 ");
	/* On x86, a cluster is the cores that share a second cache. */
	assert_rows(recording, "--per-cluster",
		    "S0-D0-CLS0,1,1 S0-D1-CLS3,1,20 S1-D0-CLS4,1,300 S1-D1-CLS7,1,4000 ");
	assert_rows(recording, "--per-cache=L2",
		    "S0-D0-L2-ID0,1,1 S0-D1-L2-ID3,1,20 S1-D0-L2-ID4,1,300 S1-D1-L2-ID7,1,4000 ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(counts_go_to_the_die_node_cluster_and_cache_of_their_cpu),
	};

	guest_require();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
