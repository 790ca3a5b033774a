// SPDX-License-Identifier: MIT
/* Hardware counts of a process, between whose threads the counters are not read. */
#include "support/bpfstat.h"
#include "support/pmu.h"
#include "support/reading.h"
#include "support/sabotage.h"

#define RALLY "cpu=%d say=ready wait thread=2 [ repeat=%d [ calls=20 yield ] ] join say=done wait"

static const struct cpu_state *state_of(const struct counting *counting)
{
	return sabotage_entry(counting->process, "cpus", (uint32_t)machine_cpu(0));
}

static void process_has_the_instructions_of_its_threads(void)
{
	struct counting *of_threads, *of_process;
	struct process *actor;
	uint64_t truth;

	require_pmu();
	actor = actor_start(RALLY, machine_cpu(0), 1000);
	of_threads = counting_start("-e instructions:u -p %d", actor->pid);
	of_process = counting_start("-e instructions:u --by process -p %d", actor->pid);
	actor_step(actor);
	assert_int_equal(state_of(of_threads)->spared_reads, 0);
	assert_true(state_of(of_process)->spared_reads > 0);
	truth = rows_count(report_total(counting_stop(of_threads)), "instructions:u");

	/* The actor may still be on its way to sleep when the two start, and stop. */
	assert_count_between(report_row(counting_stop(of_process), .pid = actor->pid),
			     "instructions:u", truth - 1000, truth + 1000);
	assert_true(truth > 100000);
}

static void events_that_take_turns_are_read_at_every_switch(void)
{
	const int copies = require_pmu() * 3 / 2;
	struct process *actor = actor_start(RALLY, machine_cpu(0), 20000);
	struct counting *counting =
		counting_start("-e %s --by process -p %d", pmu_copies(copies), actor->pid);
	const json_t *row;

	actor_step(actor);
	assert_int_equal(state_of(counting)->spared_reads, 0);
	row = report_row(counting_stop(counting), .pid = actor->pid);
	assert_reading(row, pmu_copy(0), "scaled", "multiplexed");
	assert_true(json_is_integer(json_object_get(row_reading(row, pmu_copy(0)), "margin")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(process_has_the_instructions_of_its_threads),
		TEST(events_that_take_turns_are_read_at_every_switch),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
