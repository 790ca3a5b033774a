// SPDX-License-Identifier: MIT
/* Memory follows the rows that are shown, not the threads that have ever lived. */
#include <inttypes.h>

#include "support/bpfstat.h"
#if HAVE_SERVE
#include "support/serve.h"
#endif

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

#if HAVE_SERVE
#define COMMANDS 100000
#define ROUNDS 10
#define BATCHES 2

/* No two command lines are alike: each has its round, its batch and its number. */
static void run_commands(int round)
{
	struct process *batches[BATCHES];

	for (int i = 0; i < BATCHES; i++)
		batches[i] = process_start(
			"actor repeat=%d [ fork [ exec=text actor exit=0 %d-%d-# ] join ]",
			COMMANDS / ROUNDS / BATCHES, round, i);
	for (int i = 0; i < BATCHES; i++)
		process_finish(batches[i]);
}

static void exporter_stays_flat_over_100000_distinct_command_lines(void)
{
	const struct serving *serving = serving_start(
		SERVE_TICK
		"-e context-switches --name 'numbered=^actor exit=0 [0-9]+-[0-9]+-[0-9]+$'");
	uint64_t kib[ROUNDS];
	const struct metrics *page;

	for (int round = 0; round < ROUNDS; round++) {
		run_commands(round);
		page = serving_settle(serving);
		kib[round] = status_field(serving->process->pid, "VmRSS", 10);
		print_message("%d command lines: %" PRIu64 " KiB\n",
			      (round + 1) * COMMANDS / ROUNDS, kib[round]);
	}
	/* It has seen them: each left its CPU at least once, unless the kernel withheld that. */
	assert_true(metrics_sum(page, "bpfstat_app_events_total", "app=\"numbered\"") >=
		    COMMANDS * 9 / 10);
	/* One allocation for each line, however small, would come to 2,500 KiB. */
	assert_between(kib[ROUNDS - 1], 0, kib[1] + 1024);
}
#endif

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(table_of_ten_times_the_threads_takes_a_third_more_at_most),
		TEST(json_lines_take_200_bytes_for_each_thread_at_most),
#if HAVE_SERVE
		TEST(exporter_stays_flat_over_100000_distinct_command_lines),
#endif
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
