// SPDX-License-Identifier: MIT
/* bpfstat in perf stat's company, and in its place. */
#include <string.h>

#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/residue.h"

#define WORKER "say=ready repeat [ wait calls=100 say=worked ]"

static struct process *start_perf(const struct process *target)
{
	struct process *perf = process_start(
		"contain perf stat -x, -e " ORACLE " -p %d" ARMED_COMMAND, target->pid);

	process_await(perf, &perf->out, "armed");
	return perf;
}

static void each_counts_on_while_the_other_comes_and_goes(void)
{
	require_program("perf");
	struct process *worker = actor_start(WORKER);
	struct counting *earlier = counting_start("-e " ORACLE " -p %d", worker->pid);
	struct residue *residue = residue_of(earlier->process);
	struct counting *later;
	struct process *perf;

	actor_step(worker);
	perf = start_perf(worker);
	actor_step(worker);
	assert_exact(report_total(counting_stop(earlier)), ORACLE, 200);
	assert_gone(residue);
	actor_step(worker);

	later = counting_start("-e " ORACLE " -p %d", worker->pid);
	actor_step(worker);
	process_finish(perf);
	assert_contains(perf->err.text, "300,," ORACLE);
	actor_step(worker);
	assert_exact(report_total(counting_stop(later)), ORACLE, 200);
}

/* A trailing option that nobody has keeps an accepted one from counting. */
static void assert_taken_or_refused_by_name(const char *option)
{
	const struct process *bpfstat = process_run("bpfstat %s --nonsense --nonsense", option);

	assert_int_equal(bpfstat->status, 2);
	assert_lacks(bpfstat->err.text, test_format("unknown option '%s'", option));
}

static void every_option_of_perf_is_taken_or_refused_by_name(void)
{
	size_t count = 0;
	char *help;

	require_program("perf");
	help = test_format("%s", process_run("perf stat -h")->err.text);
	for (char *line; (line = strsep(&help, "\n"));) {
		const char *word = line + strspn(line, " ");

		for (; *word == '-'; word += strspn(word, ", "), count++) {
			const int length = (int)strcspn(word, ",[ ");

			assert_taken_or_refused_by_name(test_format("%.*s", length, word));
			word += length;
		}
	}
	assert_true(count > 50);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_counts_on_while_the_other_comes_and_goes),
		TEST(every_option_of_perf_is_taken_or_refused_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
