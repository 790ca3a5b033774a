// SPDX-License-Identifier: MIT
/* An exporter that has dropped its capabilities, and a CPU that comes online (maxcpus=1). */
#include "support/bpfstat.h"
#include "support/guest.h"
#include "support/serve.h"

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"
#define FAULTS 3000

static void check_new_cpu_is_counted(struct serving *serving)
{
	const char *labels = "{process=\"actor\",thread=\"late\",event=\"page-faults\"}";
	const struct metrics *before = serving_settle(serving), *page;

	guest_set_cpu_online(1, true);
	serving_settle(serving);
	process_output("actor cpu=1 thread [ name=late faults=%d ] join", FAULTS);
	page = serving_settle(serving);

	assert_between(metrics_get(page, "bpfstat_thread_events_total%s", labels)->units, FAULTS,
		       FAULTS + 50);
	assert_int_equal(
		metrics_get(page, "bpfstat_thread_event_running_seconds_total%s", labels)->units,
		metrics_get(page, "bpfstat_thread_event_enabled_seconds_total%s", labels)->units);
	assert_int_equal(metrics_get(page, "bpfstat_counted_cpus")->units,
			 metrics_get(before, "bpfstat_counted_cpus")->units + 1);
	metrics_check_growth(before, page);
	serving_stop(serving);
}

static void user_with_two_capabilities_counts_a_cpu_that_comes_online(void)
{
	struct serving *serving;

	guest_set(PARANOID, "2");
	serving = serving_await(serving_spawn_unprivileged(SERVE_TICK));
	serving_check_capabilities(serving, COUNTING_CAPABILITIES);
	check_new_cpu_is_counted(serving);
}

static void root_drops_admin_where_counters_open_without_it(void)
{
	struct serving *serving;

	guest_set(PARANOID, "2");
	serving = serving_start(SERVE_TICK);
	serving_check_capabilities(serving, COUNTING_CAPABILITIES);
	check_new_cpu_is_counted(serving);
}

static void root_keeps_admin_where_debian_demands_it(void)
{
	struct serving *serving;

	guest_set(PARANOID, "3");
	serving = serving_start(SERVE_TICK);
	serving_check_capabilities(serving, COUNTING_CAPABILITIES | CAPABILITY(CAP_SYS_ADMIN));
	check_new_cpu_is_counted(serving);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(user_with_two_capabilities_counts_a_cpu_that_comes_online),
		TEST(root_drops_admin_where_counters_open_without_it),
		TEST(root_keeps_admin_where_debian_demands_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
