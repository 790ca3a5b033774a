// SPDX-License-Identifier: MIT
/* Attaching to a process whose threads come and go meanwhile. */
#include "support/bpfstat.h"
#include "support/machine.h"

#define CHURN "repeat [ thread=8 [ nap=200 ] join ]"

static void attaching_never_fails_while_threads_exit(void)
{
	const struct process *target = actor_start("say=ready " CHURN);

	for (int i = 0; i < machine_scale(100, 2); i++)
		bpfstat_report("-e task-clock,page-faults %s -p %d -- actor", i % 2 ? "--tree" : "",
			       target->pid);
}

/* The births take about as long as bpfstat takes to start, and the calls come afterwards. */
static void thread_born_during_the_attach_is_not_overlooked(void)
{
	for (int i = 0; i < machine_scale(10, 1); i++) {
		struct process *target =
			actor_start("say=ready repeat=300 [ thread [ hold calls=1 ] nap=300 ] "
				    "gather=300 wait release join say=done wait");
		struct counting *counting = counting_start("-e " ORACLE " -p %d", target->pid);

		actor_step(target);
		assert_exact(report_total(counting_stop(counting)), ORACLE, 300);
		process_release(target);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(attaching_never_fails_while_threads_exit),
		TEST(thread_born_during_the_attach_is_not_overlooked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
