// SPDX-License-Identifier: MIT
/* Memory follows the rows that are shown, not the threads that have ever lived. */
#include "support/machine.h"
#include "support/process.h"

#define FEW 30000
#define MANY 300000
#define KIB 1024.0

static double peak_bytes(const char *options, const char *births, int count)
{
	struct process *bpfstat;

	require_root();
	bpfstat = process_run("bpfstat %s -- actor repeat=%d [ %s=20 [ calls=1 ] join ]", options,
			      count / 20, births);
	assert_status(bpfstat, 0);
	assert_lacks(bpfstat->err.text, "unattributed");
	print_message("%d x %s, %s: %ld KiB\n", count, births, options, bpfstat->usage.ru_maxrss);
	return (double)bpfstat->usage.ru_maxrss * KIB;
}

static void table_of_ten_times_the_threads_takes_a_third_more_at_most(void)
{
	assert_between(peak_bytes("-o /dev/null", "thread", MANY), 0,
		       peak_bytes("-o /dev/null", "thread", FEW) * 4 / 3);
}

static void json_lines_take_200_bytes_for_each_thread_at_most(void)
{
	const char *options = "--format jsonl -o /dev/null";

	/* With all that a run of any size takes. */
	assert_between(peak_bytes(options, "thread", MANY) / MANY, 0, 200);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(table_of_ten_times_the_threads_takes_a_third_more_at_most),
		TEST(json_lines_take_200_bytes_for_each_thread_at_most),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
