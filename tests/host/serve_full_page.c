// SPDX-License-Identifier: MIT
/* A busy new service on a page that is full, with the default --max-series and interval. */
#include <inttypes.h>
#include <string.h>

#include "support/bpfstat.h"
#include "support/scratch.h"
#include "support/serve.h"

#define BATCHES 5
#define BATCH_SIZE 500
#define FULL_PAGE "the page is full"

/* One bpfstat for each, all of which watch the same churn. */
enum company {
	NOBODY,
	ONE_CURL,
	REGULAR_SCRAPER,
	COMPANY_COUNT,
};

struct watchers {
	struct serving *servings[COMPANY_COUNT];
};

static struct watchers start_watchers(void)
{
	struct watchers watchers;

	for (enum company company = 0; company < COMPANY_COUNT; company++)
		watchers.servings[company] = serving_start("%s", "");
	return watchers;
}

static void visit(const struct watchers *watchers, int batch)
{
	serving_scrape(watchers->servings[REGULAR_SCRAPER]);
	if (batch == BATCHES / 2)
		http_get(watchers->servings[ONE_CURL], "/metrics", "User-Agent: curl\r\n");
}

static void check_page(struct serving *serving, const char *cgroup)
{
	const struct metrics *page = serving_scrape(serving);
	const uint64_t evictions = metrics_get(page, "bpfstat_page_evictions_total")->units;

	print_message("%zu series, %" PRIu64 " evictions\n", page->count, evictions);
	metrics_get(page, "bpfstat_cgroup_cpu_seconds_total{cgroup=\"%s\"}", cgroup);
	metrics_get(page,
		    "bpfstat_process_cpu_seconds_total{process=\"busy-service\",cgroup=\"%s\"}",
		    cgroup);
	metrics_get(
		page,
		"bpfstat_thread_cpu_seconds_total{process=\"busy-service\",thread=\"busy-service\"}");
	assert_contains(page->text, "bpfstat_app_cpu_seconds_total{app=\"actor\"");
	assert_true(evictions > 0);
	/* Two levels may leave their eighths all but empty. */
	assert_between(page->count, 7500, 10000);
}

static void check_service(const struct watchers *watchers, struct cgroup parent)
{
	const struct cgroup cgroup = scratch_cgroup_below(parent, "service");
	struct serving *const *servings = watchers->servings;
	struct process *service;

	for (enum company company = 0; company < COMPANY_COUNT; company++)
		process_await(servings[company]->process, &servings[company]->process->err,
			      FULL_PAGE);
	/* Each scrape comes more than an interval after the last. */
	service = actor_start("cgroup=%s name=busy-service repeat [ spin=1100 say=scrape ]",
			      cgroup.folder);
	for (enum company company = 0; company < COMPANY_COUNT; company++)
		serving_scrape(servings[company]);
	process_read_line(service, &service->out);
	for (enum company company = 0; company < COMPANY_COUNT; company++)
		check_page(servings[company], cgroup.path);
	process_release(service);

	for (enum company company = 0; company < COMPANY_COUNT; company++) {
		const char *log;

		metrics_check_levels(serving_scrape_past_zeros(servings[company]), 0);
		serving_stop(servings[company]);
		log = strstr(servings[company]->process->err.text, FULL_PAGE);
		assert_contains(log, "--max-series");
		assert_lacks(log + 1, FULL_PAGE);
	}
}

static void busy_service_has_every_level_within_two_scrapes_after_2500_cgroups(void)
{
	const struct cgroup parent = scratch_cgroup();
	const struct watchers watchers = start_watchers();

	for (int batch = 0; batch < BATCHES; batch++) {
		const struct cgroup jobs = scratch_cgroup_below(parent, test_format("%d", batch));

		for (int job = 0; job < BATCH_SIZE; job++)
			scratch_cgroup_below(jobs, test_format("%d", job));
		process_output("actor fork=%d [ cgroup=%s/# nap=100 ] join", BATCH_SIZE,
			       jobs.folder);
		scratch_cgroup_remove(jobs);
		visit(&watchers, batch);
	}
	check_service(&watchers, parent);
}

static void busy_service_has_every_level_within_two_scrapes_among_2500_sleeping_programs(void)
{
	const struct cgroup parent = scratch_cgroup();
	const struct watchers watchers = start_watchers();

	for (int batch = 0; batch < BATCHES; batch++) {
		actor_start("fork=%d [ name=s%d-# hold ] gather=%d say=ready wait", BATCH_SIZE,
			    batch, BATCH_SIZE);
		visit(&watchers, batch);
	}
	check_service(&watchers, parent);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(busy_service_has_every_level_within_two_scrapes_after_2500_cgroups),
		TEST(busy_service_has_every_level_within_two_scrapes_among_2500_sleeping_programs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
