// SPDX-License-Identifier: MIT
/* The exporter's series, against workloads that know what they did. */
#include <string.h>

#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/scratch.h"
#include "support/serve.h"

#define CALLS "event=\"" ORACLE "\""
#define HOST_CALLS "bpfstat_host_events_total{scope=\"threads\"," CALLS "}"
#define HOST_FAULTS "bpfstat_host_events_total{scope=\"threads\",event=\"page-faults\"}"

static uint64_t thread_calls(const struct metrics *page, const char *process, const char *thread)
{
	return metrics_get(page,
			   "bpfstat_thread_events_total{process=\"%s\",thread=\"%s\"," CALLS "}",
			   process, thread)
		->units;
}

static void exited_threads_and_a_deleted_cgroup_keep_their_counts(void)
{
	const struct cgroup parent = scratch_cgroup();
	const struct cgroup cgroup = scratch_cgroup_below(parent, "job");
	struct serving *serving = serving_start(SERVE_TICK "-e " ORACLE " -G %s", parent.path);
	struct witness *witness = witness_start("-G %s", parent.path);
	const struct metrics *page;

	process_output(
		"actor name=job cgroup=%s sleep=1 thread=50 [ name=w-# calls=7 ] join calls=3",
		cgroup.folder);
	process_output("rmdir %s", cgroup.folder);
	page = serving_settle(serving);

	assert_witnessed(thread_calls(page, "job", "w-*"), 350, witness, .comm = "w-*");
	assert_witnessed(
		metrics_get(page,
			    "bpfstat_process_events_total{process=\"job\",cgroup=\"%s\"," CALLS "}",
			    cgroup.path)
			->units,
		353, witness, .comm = "*");
	assert_int_equal(metrics_get(page, "bpfstat_host_threads{scope=\"threads\"}")->units, 0);
	metrics_check_levels(page, 0);
	serving_stop(serving);
}

static void clock_has_its_metric_whatever_it_is_named(void)
{
	const struct process *actor = actor_start("say=ready wait");
	struct serving *serving = serving_start(
		SERVE_TICK
		"-e runqueue-wait/name=a/,runqueue-wait/name=b/,cs/name=user_time/ -p %d",
		actor->pid);
	const struct metrics *page = serving_settle(serving);

	metrics_get(page, "bpfstat_host_runqueue_wait_seconds_total{scope=\"threads\"}");
	assert_lacks(page->text, "_user_seconds_total");
}

static void first_burst_of_a_series_is_served_after_a_zero(void)
{
	struct process *actor =
		actor_start("say=ready wait thread [ name=burst calls=500 ] join say=done wait");
	struct serving *serving = serving_start(SERVE_TICK "-e " ORACLE " -p %d", actor->pid);
	struct witness *witness = witness_start("-p %d", actor->pid);
	const struct metrics *page = serving_settle(serving);

	actor_step(actor);
	/* Every page is looked at, since only the first has the zero. */
	for (int left = 10000; !strstr(page->text, "burst"); left--) {
		assert_true(left > 0);
		page = serving_scrape_after(serving, page);
	}
	assert_int_equal(thread_calls(page, "actor", "burst"), 0);
	page = serving_settle(serving);
	assert_witnessed(thread_calls(page, "actor", "burst"), 500, witness, .comm = "burst");
}

static void counters_grow_and_levels_add_up_on_pages_without_new_series_under_churn(void)
{
	struct serving *serving = serving_start(SERVE_TICK "--no-fold --max-series 3000");
	const struct metrics *earlier = serving_scrape(serving);
	const struct metrics *first = earlier;

	actor_start("say=ready repeat [ thread=20 [ name=t-# faults=5 ] "
		    "fork=3 [ name=p-# exec actor faults=3 ] join sleep=20 ]");
	for (int scrapes = 0; scrapes < 25; scrapes++) {
		const struct metrics *page = serving_scrape_after(serving, earlier);

		metrics_check_growth(earlier, page);
		if (!metrics_has_new_series(earlier, page))
			metrics_check_levels(page, 0);
		earlier = page;
	}
	metrics_check_levels(serving_settle(serving), 0);
	assert_true(metrics_get(earlier, HOST_FAULTS)->units >=
		    metrics_get(first, HOST_FAULTS)->units + 100);
	metrics_get(earlier, "bpfstat_host_cpu_seconds_total{scope=\"idle\"}");
	serving_stop(serving);
}

static void run_names(struct process *workload, int count)
{
	process_send(workload, test_format("%d\n", count));
	process_await(workload, &workload->out, "done");
}

static void flood_of_names_keeps_the_page_and_memory_bounded_and_loses_no_count(void)
{
	const int names = machine_scale(100000, 5000);
	struct process *workload = process_start("many_names");
	struct serving *serving;
	struct witness *witness;
	const struct metrics *page;
	uint64_t early_kb;

	process_await(workload, &workload->out, "ready");
	serving = serving_start(SERVE_TICK "--max-series 2000 -e " ORACLE " -p %d", workload->pid);
	witness = witness_start("--max-threads %d -p %d", names + 1, workload->pid);
	run_names(workload, names / 5);
	serving_settle(serving);
	early_kb = status_field(serving->process->pid, "RssAnon", 10);
	run_names(workload, names - names / 5);
	page = serving_settle(serving);

	assert_between(page->count, 1000, 2000);
	/* A switch that the kernel withholds can take one thread's one call with it. */
	assert_between(metrics_sum(page, "bpfstat_host_events_total", CALLS),
		       names - witness_marks(witness, .comm = "n-*"), names);
	metrics_check_levels(page, 0);
	assert_true(thread_calls(page, "[other]", "[other]") > 0);
	/* Keeping even 16 bytes for each name would show. ASan holds on to what is freed. */
	if (!test_setting("BPFSTAT_TEST_SANITIZED", 0))
		assert_between(status_field(serving->process->pid, "RssAnon", 10), 0,
			       early_kb + 1024);
	serving_stop(serving);
}

static uint64_t snapshots_of(const struct metrics *page)
{
	return metrics_get(page, "bpfstat_snapshots_total")->units;
}

static void gauges_tell_one_stuck_thread_among_sleepers_of_the_same_name(void)
{
	const char *labels = "{process=\"actor\",thread=\"pool-*\"}";
	struct process *actor =
		actor_start("thread=15 [ name=pool-# hold ] gather=15 "
			    "thread [ name=pool-15 say=ready repeat [ spin=1000 ] ] wait");
	struct serving *serving = serving_start("-I 500 -p %d", actor->pid);
	const struct metrics *before = serving_settle(serving);
	const struct metrics *after = serving_scrape_after(serving, before);
	double share;

	/* The gauges are of one interval, and a slow scraper can sleep through a page. */
	for (int left = 20; snapshots_of(after) != snapshots_of(before) + 1; left--) {
		assert_true(left > 0);
		before = after;
		after = serving_scrape_after(serving, before);
	}
	share = (metrics_get(after, "bpfstat_thread_cpu_seconds_total%s", labels)->value -
		 metrics_get(before, "bpfstat_thread_cpu_seconds_total%s", labels)->value) /
		(metrics_get(after, "bpfstat_counted_seconds_total")->value -
		 metrics_get(before, "bpfstat_counted_seconds_total")->value);

	assert_int_equal(metrics_get(after, "bpfstat_thread_threads%s", labels)->units, 16);
	/* However much of a CPU it gets on a busy machine, all of the row's time is one thread's.
	 */
	assert_between(metrics_get(after, "bpfstat_thread_busiest_cpu_ratio%s", labels)->value,
		       (share < 1 ? share : 1) - 0.01, share + 0.01);
	assert_true(share > 0);
}

static void tids_label_each_thread_and_levels_picks_the_metrics(void)
{
	struct process *actor =
		actor_start("say=ready wait thread [ name=w7 tid calls=9 ] join wait");
	struct serving *serving = serving_start(
		SERVE_TICK "--levels host, thread --tids -e " ORACLE " -p %d", actor->pid);
	struct witness *witness = witness_start("-p %d", actor->pid);
	const char *tid = test_format("%s", actor_step(actor));
	const char *series = test_format(
		"bpfstat_thread_events_total{process=\"actor\",thread=\"w*\",pid=\"%d\",tid=\"%s\"," CALLS
		"}",
		actor->pid, tid);
	const struct metrics *page = serving_settle(serving);

	for (int left = 100; left && metrics_get(page, HOST_CALLS)->units < 9; left--)
		page = serving_settle(serving);
	assert_witnessed(metrics_get(page, "%s", series)->units, 9, witness, .comm = "w7");
	assert_lacks(page->text, "bpfstat_cgroup_");
	assert_lacks(page->text, "bpfstat_process_");
}

static bool has_expired(void *serving)
{
	return !strstr(serving_scrape(serving)->text, "brief");
}

static void idle_series_expires_and_the_host_keeps_its_count(void)
{
	struct process *actor =
		actor_start("say=ready wait thread [ name=brief calls=5 ] join say=done wait");
	struct serving *serving =
		serving_start(SERVE_TICK "--expire-after 500ms -e " ORACLE " -p %d", actor->pid);
	struct witness *witness = witness_start("-p %d", actor->pid);
	const struct metrics *page = serving_scrape(serving);

	actor_step(actor);
	for (int left = 10000; !strstr(page->text, "brief"); left--) {
		assert_true(left > 0);
		page = serving_scrape_after(serving, page);
	}
	process_await_condition(has_expired, serving, "the series to expire");
	page = serving_scrape(serving);
	assert_witnessed(metrics_get(page, HOST_CALLS)->units, 5, witness, .comm = "brief");
}

static void full_table_shows_as_unattributed_and_as_a_loss(void)
{
	struct process *actor =
		actor_start("say=ready wait thread=40 [ calls=10 hold ] gather=40 say=done wait");
	struct serving *serving =
		serving_start(SERVE_TICK "--max-threads 16 -e " ORACLE " -p %d", actor->pid);
	struct witness *witness = witness_start("-p %d", actor->pid);
	const struct metrics *page;

	actor_step(actor);
	page = serving_settle(serving);
	assert_witnessed(metrics_sum(page, "bpfstat_host_events_total", CALLS), 400, witness,
			 .except_tid = actor->pid);
	assert_true(metrics_sum(page, "bpfstat_host_events_total", "unattributed") >= 240);
	assert_true(metrics_sum(page, "bpfstat_losses_total", "unattributed_slices") >= 24);
	assert_int_equal(metrics_get(page, "bpfstat_table_slots")->units, 16);
	assert_int_equal(metrics_get(page, "bpfstat_table_used_slots")->units, 16);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(exited_threads_and_a_deleted_cgroup_keep_their_counts),
		TEST(clock_has_its_metric_whatever_it_is_named),
		TEST(first_burst_of_a_series_is_served_after_a_zero),
		TEST(counters_grow_and_levels_add_up_on_pages_without_new_series_under_churn),
		TEST(flood_of_names_keeps_the_page_and_memory_bounded_and_loses_no_count),
		TEST(gauges_tell_one_stuck_thread_among_sleepers_of_the_same_name),
		TEST(tids_label_each_thread_and_levels_picks_the_metrics),
		TEST(idle_series_expires_and_the_host_keeps_its_count),
		TEST(full_table_shows_as_unattributed_and_as_a_loss),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
