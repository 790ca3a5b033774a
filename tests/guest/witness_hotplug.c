// SPDX-License-Identifier: MIT
/* Counters are dead exactly when their CPU has been offline, whatever the guest's clock does. */
#include "events/open/counters.h"
#include "support/events.h"
#include "support/guest.h"

#define CHECKS 20000

static void close_counters(void *counters)
{
	counters_close(counters);
}

static struct counters *open_on_two_cpus(const char *events)
{
	struct counters *counters;
	struct cpu_list cpus;
	struct error error;

	cpu_list_parse(&cpus, "0-1");
	counters = counters_open(events_parse(NULL, events), &cpus, &error);
	if (!counters)
		test_fail("%s", error.cause);
	test_defer(close_counters, counters);
	return counters;
}

static void cpu_that_stays_online_is_never_dead(void)
{
	struct counters *counters;

	guest_set_cpu_online(1, true);
	counters = open_on_two_cpus("faults");
	for (int i = 0; i < CHECKS; i++) {
		const struct counters_health health = counters_check(counters, i % 2);

		assert_false(health.dead || health.with_gap);
	}
}

static void cpu_that_has_been_offline_is_dead_until_reopened(void)
{
	struct counters *counters;
	struct error error;

	guest_set_cpu_online(1, true);
	counters = open_on_two_cpus("faults:D,instructions:D");
	for (int round = 0; round < 2; round++) {
		guest_set_cpu_online(1, false);
		guest_set_cpu_online(1, true);
		assert_true(counters_check(counters, 1).dead);
		assert_true(counters_check(counters, 1).dead);
		assert_false(counters_check(counters, 0).dead);
		assert_int_equal(counters_reopen(counters, 1, &error), 0);
		assert_false(counters_check(counters, 1).dead);
	}
}

static void cpu_that_is_gone_before_opening_stays_closed(void)
{
	struct counters *counters;
	struct error error;

	guest_set_cpu_online(1, false);
	counters = open_on_two_cpus("faults");
	assert_true(counters_fd(counters, 0, 0) >= 0);
	assert_int_equal(counters_fd(counters, 1, 0), -1);
	assert_int_equal(counters_reopen(counters, 1, &error), -1);
	assert_contains(error.cause, "offline");

	guest_set_cpu_online(1, true);
	assert_true(counters_check(counters, 1).dead);
	assert_int_equal(counters_reopen(counters, 1, &error), 0);
	assert_true(counters_fd(counters, 1, 0) >= 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(cpu_that_stays_online_is_never_dead),
		TEST(cpu_that_has_been_offline_is_dead_until_reopened),
		TEST(cpu_that_is_gone_before_opening_stays_closed),
	};

	guest_require();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
