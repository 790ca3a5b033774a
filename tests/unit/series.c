// SPDX-License-Identifier: MIT
/* From made-up snapshots to the exporter's page. */
#include <string.h>

#include "support/exposition.h"

static void digits_are_folded_in_threads_and_in_kernel_processes(void)
{
	struct fixture *fixture = START();
	const struct metrics *page;

	ACT(fixture, 0, "pool-2-thread-1", .ns = MS, .faults = 1);
	ACT(fixture, 1, "pool-3-thread-7", .ns = MS, .faults = 2, .state = ACCOUNT_EXITED);
	ACT(fixture, 2, "python3", "python3", .ns = MS);
	ACT(fixture, 3, "kworker/7:1", "kworker/7:1", "/", .ns = MS, .is_kernel_thread = true);
	ACT(fixture, 4, "pool-2-thread-2", .ns = MS, .faults = 4);
	page = fixture_settle(fixture);

	assert_int_equal(metrics_get(page, FAULTS, "pool-*-thread-*")->units, 7);
	metrics_get(page, "bpfstat_thread_threads{process=\"python3\",thread=\"python*\"}");
	metrics_get(page, "bpfstat_process_threads{process=\"kworker/*:*\",cgroup=\"/\"}");
}

static void tids_and_no_fold_keep_threads_apart(void)
{
	struct fixture *fixture =
		START(.levels[LEVEL_THREAD] = true, .with_tids = true, .no_fold = true);
	const char *name = "bpfstat_thread_cpu_seconds_total{process=\"app\",thread=\"w1\"";
	const struct metrics *page;

	ACT(fixture, 1, "w1", .ns = 1500 * MS);
	ACT(fixture, 2, "w1", .ns = 7);
	ACT(fixture, 3, "w1", .ns = 9)->identity =
		(struct thread_identity){ .pid = ID_HIDDEN, ID_HIDDEN, .comm = "w1", "app" };
	page = fixture_settle(fixture);

	assert_between(metrics_get(page, "%s,pid=\"100\",tid=\"101\"}", name)->value, 1.5, 1.5);
	assert_int_equal(metrics_get(page, "%s,pid=\"100\",tid=\"102\"}", name)->units, 7);
	assert_int_equal(metrics_get(page, "%s,pid=\"\",tid=\"\"}", name)->units, 9);
	assert_lacks(page->text, "bpfstat_host_");
	assert_lacks(page->text, "bpfstat_process_");
}

static void threads_gauge_follows_sleepers_renames_and_exits(void)
{
	struct fixture *fixture = START();
	const struct metrics *page;

	for (uint32_t account = 0; account < 16; account++)
		ACT(fixture, account, "worker");
	assert_int_equal(metrics_get(fixture_settle(fixture), THREADS, "worker")->units, 16);

	ACT(fixture, 0, "renamed", .ns = MS, .faults = 3);
	ACT(fixture, 1, "worker", .ns = MS, .faults = 5, .state = ACCOUNT_EXITED);
	ACT(fixture, 2, "worker", .state = ACCOUNT_MOVED);
	ACT(fixture, 20, "worker", .cgroup = "/elsewhere", .ns = MS);
	page = fixture_settle(fixture);
	assert_int_equal(metrics_get(page, THREADS, "worker")->units, 14);
	assert_int_equal(metrics_get(page, THREADS, "renamed")->units, 1);
	assert_int_equal(metrics_get(page, FAULTS, "worker")->units, 5);
	assert_int_equal(metrics_get(page, "bpfstat_cgroup_threads{cgroup=\"/app\"}")->units, 14);
	metrics_check_levels(page, 0);
}

static void busiest_ratio_tells_one_stuck_thread_from_many_light_ones(void)
{
	const char *busiest = "bpfstat_thread_busiest_cpu_ratio{process=\"app\",thread=";
	struct fixture *fixture = START();
	const struct metrics *page;

	for (int quarter = 0; quarter < 4; quarter++) {
		for (uint32_t account = 0; account < 10; account++)
			ACT(fixture, account, "light", .ns = 25 * MS);
		ACT(fixture, 10, "stuck", .ns = 251 * MS);
		fixture_snapshot(fixture, 250 * MS, quarter == 3);
	}
	page = fixture_scrape(fixture);
	assert_between(metrics_get(page, "%s\"light\"}", busiest)->value, 0.1, 0.1);
	assert_between(metrics_get(page, "%s\"stuck\"}", busiest)->value, 1, 1);
	assert_between(metrics_get(fixture_settle(fixture), "%s\"stuck\"}", busiest)->value, 0, 0);
}

static double peak_of(const struct metrics *page)
{
	return metrics_get(page, "bpfstat_thread_peak_cpu_ratio{process=\"app\",thread=\"w\"}")
		->value;
}

static void peak_shows_a_burst_for_more_than_a_minute_whenever_it_comes(void)
{
	for (uint64_t start = 1; start <= PEAK_STEP_NS / NS_PER_SECOND; start++) {
		struct fixture *fixture = START();

		fixture_tick(fixture, start);
		ACT(fixture, 0, "w", .ns = 1000 * MS);
		fixture_tick(fixture, 1);
		for (int second = 1; second <= 90; second++) {
			ACT(fixture, 0, "w", .ns = 250 * MS);
			fixture_tick(fixture, 1);
			if (second == 75)
				assert_between(peak_of(fixture_scrape(fixture)), 1, 1);
		}
		assert_between(peak_of(fixture_scrape(fixture)), 0.25, 0.25);
	}
}

static void each_interval_is_scaled_alone_and_an_uncounted_one_adds_nothing(void)
{
	const char *labels = "{process=\"app\",thread=\"w\",event=\"page-faults\"}";
	struct fixture *fixture = START();
	const struct metrics *page;

	ACT(fixture, 0, "w", .ns = 100 * MS, .gap_ns = 75 * MS, .faults = 1000);
	assert_int_equal(metrics_get(fixture_settle(fixture), FAULTS, "w")->units, 4000);
	/* Rescaling the total would now give 1000 * 200 / 125. */
	ACT(fixture, 0, "w", .ns = 100 * MS);
	assert_int_equal(metrics_get(fixture_settle(fixture), FAULTS, "w")->units, 4000);
	ACT(fixture, 0, "w", .ns = 100 * MS, .gap_ns = 100 * MS);
	assert_int_equal(metrics_get(fixture_settle(fixture), FAULTS, "w")->units, 4000);
	/* A thread that was never counted is filled in at the rate of its row. */
	ACT(fixture, 0, "w", .ns = 100 * MS, .faults = 10);
	ACT(fixture, 1, "w", .ns = 200 * MS, .gap_ns = 200 * MS);
	page = fixture_settle(fixture);
	assert_int_equal(metrics_get(page, FAULTS, "w")->units, 4030);
	assert_int_equal(
		metrics_get(page, "bpfstat_thread_event_enabled_seconds_total%s", labels)->units,
		600 * MS);
	assert_int_equal(
		metrics_get(page, "bpfstat_thread_event_running_seconds_total%s", labels)->units,
		225 * MS);
}

static void counter_grows_past_64_bits(void)
{
	struct fixture *fixture = START();

	for (int i = 0; i < 3; i++) {
		ACT(fixture, 0, "w", .ns = MS, .faults = UINT64_C(10000000000000000001));
		fixture_tick(fixture, 1);
	}
	assert_contains(fixture_settle(fixture)->text, HOST_FAULTS " 30000000000000000003\n");
}

static void each_kind_of_event_has_its_own_metrics(void)
{
	struct fixture *fixture = START();
	const struct metrics *page;

	ACT(fixture, 0, "w", .ns = 3 * NS_PER_SECOND);
	page = fixture_settle(fixture);
	metrics_get(page, "bpfstat_event_status{event=\"cycles\",status=\"not-supported\"}");
	assert_lacks(page->text, ",event=\"cycles\"");
	assert_lacks(page->text, ",event=\"task-clock\"");
	assert_lacks(page->text, ",event=\"runqueue-wait\"");
	assert_contains(
		page->text,
		"bpfstat_cgroup_runqueue_wait_seconds_total{cgroup=\"/app\"} 1.500000000\n");
	assert_contains(page->text, "events_total{cgroup=\"/app\",event=\"context-switches\"}");
	assert_lacks(page->text, "seconds_total{cgroup=\"/app\",event=\"context-switches\"}");
}

static void openmetrics_names_a_counter_without_its_suffix_and_ends_the_page(void)
{
	struct fixture *fixture = START();
	const char *plain = fixture_scrape(fixture)->text, *open;

	fixture->dialect = DIALECT_OPENMETRICS;
	open = fixture_scrape(fixture)->text;
	assert_contains(plain, "# TYPE bpfstat_host_cpu_seconds_total counter\n");
	assert_lacks(plain, "# EOF");
	assert_contains(open, "# TYPE bpfstat_host_cpu_seconds counter\n"
			      "bpfstat_host_cpu_seconds_total{");
	assert_string_equal(open + strlen(open) - strlen("\n# EOF\n"), "\n# EOF\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(digits_are_folded_in_threads_and_in_kernel_processes),
		TEST(tids_and_no_fold_keep_threads_apart),
		TEST(threads_gauge_follows_sleepers_renames_and_exits),
		TEST(busiest_ratio_tells_one_stuck_thread_from_many_light_ones),
		TEST(peak_shows_a_burst_for_more_than_a_minute_whenever_it_comes),
		TEST(each_interval_is_scaled_alone_and_an_uncounted_one_adds_nothing),
		TEST(counter_grows_past_64_bits),
		TEST(each_kind_of_event_has_its_own_metrics),
		TEST(openmetrics_names_a_counter_without_its_suffix_and_ends_the_page),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
