// SPDX-License-Identifier: MIT
/* The reads that are timed at the start. In the guest a nanosecond is an instruction: no noise. */
#include "support/bpfstat.h"
#include "support/doctor.h"
#include "support/pmu.h"

static int require_steady_pmu(void)
{
	if (!machine_is_guest())
		test_skip("only the guest's clock is free of noise");
	return require_pmu();
}

static const json_t *overhead_with(const char *events)
{
	return json_object_get(bpfstat_report("-e %s -- loop 1000", events)->run, "overhead");
}

static double cost_of(const json_t *overhead, const char *event)
{
	return (double)member_integer(json_object_get(overhead, "event_read_ns"), event);
}

static void each_event_has_its_own_cost(void)
{
	const json_t *overhead;
	double hardware_ns;

	require_steady_pmu();
	overhead = overhead_with("cs,faults,instructions,{cycles,instructions:u}");
	hardware_ns = cost_of(overhead, "instructions");
	assert_between(cost_of(overhead, "cs"), 0, 0);
	assert_between(cost_of(overhead, "faults"), 1, hardware_ns * 0.8);
	assert_between(cost_of(overhead, "instructions:u"), hardware_ns * 0.3, hardware_ns * 0.95);
	assert_between(member_integer(overhead, "read_ns"), hardware_ns * 2.5, hardware_ns * 4);
}

static void event_that_waits_for_its_turn_is_not_taken_for_cheap(void)
{
	const int copies = require_steady_pmu() + 3;
	const double alone_ns = cost_of(overhead_with(pmu_copies(1)), pmu_copy(0));
	const json_t *overhead = overhead_with(pmu_copies(copies));

	for (int i = 0; i < copies; i++)
		assert_between(cost_of(overhead, pmu_copy(i)), alone_ns * 0.9, alone_ns * 2);
}

static void doctor_names_the_dearest_events(void)
{
	const json_t *finding;

	require_steady_pmu();
	finding = doctor_finding(doctor_run("", 0), "read-cost");
	assert_contains(member_string(finding, "detail"), "instructions");
	assert_between(member_integer(finding, "read_ns"), 100, 10000);
}

static void many_switches_bring_the_warning(void)
{
	struct process *run;

	require_steady_pmu();
	run = process_run("bpfstat -e cs,instructions,cycles -- actor thread=4 "
			  "[ repeat=6000 [ nap=50 ] ]");
	assert_status(run, 0);
	assert_contains(run->err.text, "warning: the hooks took up to ");
	assert_contains(run->err.text,
			"drop the events that cost most at each switch (instructions ");
	assert_contains(run->err.text, "Reading the counters takes ");
}

/* Enough of them for the share to be judged. */
static void few_switches_bring_none(void)
{
	struct counting *counting;
	const json_t *overhead;

	require_steady_pmu();
	counting = counting_spawn("", "-e instructions,cycles -- actor repeat=3000 [ nap=500 ]");
	overhead = json_object_get(counting_stop(counting)->run, "overhead");
	assert_between(json_number_value(json_object_get(overhead, "peak_hook_share")), 0.001,
		       0.015);
	assert_lacks(counting->process->err.text, "hooks");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_event_has_its_own_cost),
		TEST(event_that_waits_for_its_turn_is_not_taken_for_cheap),
		TEST(doctor_names_the_dearest_events),
		TEST(many_switches_bring_the_warning),
		TEST(few_switches_bring_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
