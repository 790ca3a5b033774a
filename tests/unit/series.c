// SPDX-License-Identifier: MIT
/* From made-up snapshots to the exporter's page. */
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "report/prometheus/prometheus.h"
#include "report/prometheus/series.h"
#include "support/metrics.h"
#include "support/random.h"

#define EXPIRY_SECONDS 600
#define MOST_THREADS 1000
#define MS NS_PER_MS
#define FAULTS "bpfstat_thread_events_total{process=\"app\",thread=\"%s\",event=\"page-faults\"}"
#define THREADS "bpfstat_thread_threads{process=\"app\",thread=\"%s\"}"
#define HOST_FAULTS "bpfstat_host_events_total{scope=\"threads\",event=\"page-faults\"}"

/* ASan has it, but gcc has no header for it. */
size_t __sanitizer_get_current_allocated_bytes(void);

#define NAMED(name) .key = (name), .canonical = (name), .scale = 1
static const struct event_info infos[] = {
	{ NAMED("page-faults"), .has_counter = true },
	{ NAMED("task-clock"), .role = ROLE_TASK_CLOCK, .is_time = true, .group = 1 },
	{ NAMED("runqueue-wait"), .metric = "runqueue_wait_seconds", .metric_help = "Waiting.",
	  .is_time = true, .group = 2 },
	{ NAMED("context-switches"), .group = 3 },
	{ NAMED("cycles"), .has_counter = true, .support = SUPPORT_NONE, .group = 4 },
};
#define EVENT_COUNT ARRAY_SIZE(infos)
static const struct event_set events = { infos, EVENT_COUNT };

struct fixture {
	struct series *series;
	struct page_facts facts;
	enum dialect dialect;
	uint64_t now_ns;
	struct thread_sample threads[MOST_THREADS];
	struct reading readings[MOST_THREADS][EVENT_COUNT];
	size_t count;
	uint64_t serials[MOST_THREADS]; /* of the thread that has each number; 0 if none has */
	uint64_t last_serial;
};

/* What one thread did. Without `ns` it slept; without `gap_ns`, the count is exact. */
struct deed {
	uint32_t number;
	const char *comm, *process, *cgroup;
	uint64_t ns, gap_ns, faults;
	enum account_state state;
	bool is_kernel_thread;
};

static void free_series(void *series)
{
	series_free(series);
}

static struct fixture *start(struct series_options options, size_t max_series)
{
	struct fixture *fixture = test_own(xcalloc(1, sizeof(*fixture)));

	if (!memchr(options.levels, true, sizeof(options.levels)))
		memset(options.levels, true, sizeof(options.levels));
	options.expiry_ns = EXPIRY_SECONDS * NS_PER_SECOND;
	assert_true(prometheus_plan(&options, &events, max_series) <= max_series);
	fixture->series = series_new(&options, &events);
	fixture->facts.max_series = max_series;
	test_defer(free_series, fixture->series);
	return fixture;
}

#define START(...) start((struct series_options){ __VA_ARGS__ }, 10000)
#define ACT(fixture, ...) act(fixture, (struct deed){ .number = __VA_ARGS__ })

static struct thread_sample *act(struct fixture *fixture, struct deed deed)
{
	struct reading *readings = fixture->readings[fixture->count];
	struct thread_sample *sample = &fixture->threads[fixture->count++];
	uint64_t *serial = &fixture->serials[deed.number];

	if (!*serial)
		*serial = ++fixture->last_serial;
	*sample = (struct thread_sample){
		.identity = { .serial = *serial,
			      .process.start_ns = *serial,
			      .pid = 100,
			      .tid = 100 + (int32_t)deed.number,
			      .is_kernel_thread = deed.is_kernel_thread },
		.state = deed.state,
		.cgroup = deed.cgroup ? deed.cgroup : "/app",
		.usage = { deed.ns, deed.ns > 0, readings },
	};
	if (deed.state != ACCOUNT_ALIVE)
		*serial = 0;
	snprintf(sample->identity.comm, THREAD_NAME_SIZE, "%s", deed.comm);
	snprintf(sample->identity.process_comm, THREAD_NAME_SIZE, "%s",
		 deed.process ? deed.process : "app");
	for (size_t i = 1; i < EVENT_COUNT; i++)
		readings[i] = (struct reading){ .count = deed.ns / 2, deed.ns, deed.ns };
	readings[0] = (struct reading){ .count = deed.faults, deed.ns, deed.ns - deed.gap_ns };
	return sample;
}

static void snapshot(struct fixture *fixture, uint64_t period_ns, bool ends_interval)
{
	static struct reading nothing[EVENT_COUNT];
	const struct usage none = { .readings = nothing };
	const struct cpu_sample cpu = { 0, none, none, none };

	fixture->now_ns += period_ns;
	series_add(fixture->series,
		   &(struct snapshot){ .time_ns = fixture->now_ns,
				       .period_ns = period_ns,
				       .has_idle = true,
				       .threads = fixture->threads,
				       .thread_count = fixture->count,
				       .cpus = &cpu,
				       .cpu_count = 1,
				       .overhead.has_hook_estimate = true },
		   ends_interval);
	fixture->count = 0;
}

static void tick(struct fixture *fixture, uint64_t seconds)
{
	snapshot(fixture, seconds * NS_PER_SECOND, true);
}

static const struct metrics *scrape(struct fixture *fixture)
{
	const struct metrics *page;
	char *text = NULL;
	size_t size;
	FILE *out = memory_check(open_memstream(&text, &size));

	prometheus_write(out, fixture->dialect, fixture->series, &fixture->facts);
	fclose(out);
	series_mark_served(fixture->series);
	page = metrics_parse(test_own(text));
	assert_int_equal(metrics_get(page, "bpfstat_page_series")->units, page->count);
	assert_between(page->count, 1, fixture->facts.max_series);
	return page;
}

/* Ends the interval, and gets past the page on which new series are 0. */
static const struct metrics *settle(struct fixture *fixture)
{
	tick(fixture, 1);
	scrape(fixture);
	return scrape(fixture);
}

static const char *letters(char name[THREAD_NAME_SIZE], size_t number)
{
	snprintf(name, THREAD_NAME_SIZE, "%zu", number);
	for (char *at = name; *at; at++)
		*at += 'a' - '0';
	return name;
}

static void new_series_is_first_served_as_zero_and_levels_still_add_up(void)
{
	struct fixture *fixture = START();
	const struct metrics *page;

	ACT(fixture, 0, "old", .ns = MS, .faults = 1);
	settle(fixture);
	ACT(fixture, 0, "old", .ns = MS, .faults = 10);
	ACT(fixture, 1, "burst", .ns = MS, .faults = 500, .state = ACCOUNT_EXITED);
	tick(fixture, 1);
	tick(fixture, 1);

	page = scrape(fixture);
	assert_int_equal(metrics_get(page, FAULTS, "burst")->units, 0);
	assert_int_equal(metrics_get(page, FAULTS, "old")->units, 11);
	metrics_check_levels(page, 0);

	page = scrape(fixture);
	assert_int_equal(metrics_get(page, FAULTS, "burst")->units, 500);
	assert_int_equal(metrics_get(page, HOST_FAULTS)->units, 511);
	metrics_check_levels(page, 0);
}

static void digits_are_folded_in_threads_and_in_kernel_processes(void)
{
	struct fixture *fixture = START();
	const struct metrics *page;

	ACT(fixture, 0, "pool-2-thread-1", .ns = MS, .faults = 1);
	ACT(fixture, 1, "pool-3-thread-7", .ns = MS, .faults = 2, .state = ACCOUNT_EXITED);
	ACT(fixture, 2, "python3", "python3", .ns = MS);
	ACT(fixture, 3, "kworker/7:1", "kworker/7:1", "/", .ns = MS, .is_kernel_thread = true);
	ACT(fixture, 4, "pool-2-thread-2", .ns = MS, .faults = 4);
	page = settle(fixture);

	assert_int_equal(metrics_get(page, FAULTS, "pool-*-thread-*")->units, 7);
	metrics_get(page, "bpfstat_thread_threads{process=\"python3\",thread=\"python*\"}");
	metrics_get(page, "bpfstat_process_threads{process=\"kworker/*:*\",cgroup=\"/\"}");
}

static void tids_and_no_fold_keep_threads_apart(void)
{
	struct fixture *fixture = START(.levels[LEVEL_THREAD] = true, true, true);
	const char *name = "bpfstat_thread_cpu_seconds_total{process=\"app\",thread=\"w1\"";
	const struct metrics *page;

	ACT(fixture, 1, "w1", .ns = 1500 * MS);
	ACT(fixture, 2, "w1", .ns = 7);
	ACT(fixture, 3, "w1", .ns = 9)->identity =
		(struct thread_identity){ .pid = ID_HIDDEN, ID_HIDDEN, .comm = "w1", "app" };
	page = settle(fixture);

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
	assert_int_equal(metrics_get(settle(fixture), THREADS, "worker")->units, 16);

	ACT(fixture, 0, "renamed", .ns = MS, .faults = 3);
	ACT(fixture, 1, "worker", .ns = MS, .faults = 5, .state = ACCOUNT_EXITED);
	ACT(fixture, 2, "worker", .state = ACCOUNT_MOVED);
	ACT(fixture, 20, "worker", .cgroup = "/elsewhere", .ns = MS);
	page = settle(fixture);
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
		snapshot(fixture, 250 * MS, quarter == 3);
	}
	page = scrape(fixture);
	assert_between(metrics_get(page, "%s\"light\"}", busiest)->value, 0.1, 0.1);
	assert_between(metrics_get(page, "%s\"stuck\"}", busiest)->value, 1, 1);
	assert_between(metrics_get(settle(fixture), "%s\"stuck\"}", busiest)->value, 0, 0);
}

static void idle_series_expires_and_returns_from_zero_with_its_threads(void)
{
	struct fixture *fixture = START();
	const struct metrics *page;

	ACT(fixture, 0, "rare", .ns = MS, .faults = 5);
	ACT(fixture, 1, "rare");
	settle(fixture);
	tick(fixture, EXPIRY_SECONDS - 1);
	assert_non_null(metrics_find(scrape(fixture), FAULTS, "rare"));

	tick(fixture, 1);
	page = scrape(fixture);
	assert_lacks(page->text, "rare");
	assert_int_equal(metrics_get(page, HOST_FAULTS)->units, 5);
	assert_int_equal(metrics_sum(page, "bpfstat_thread_threads", "[other]"), 2);

	ACT(fixture, 0, "rare", .ns = MS, .faults = 2);
	page = settle(fixture);
	assert_int_equal(metrics_get(page, FAULTS, "rare")->units, 2);
	assert_int_equal(metrics_get(page, THREADS, "rare")->units, 2);
	assert_int_equal(metrics_sum(page, "bpfstat_thread_threads", "[other]"), 0);
}

static void series_does_not_expire_before_its_counts_are_served(void)
{
	struct fixture *fixture = START();

	ACT(fixture, 0, "gone", .ns = MS, .faults = 5, .state = ACCOUNT_EXITED);
	tick(fixture, 1);
	for (uint64_t expected = 0; expected <= 5; expected += 5) {
		tick(fixture, 10 * EXPIRY_SECONDS);
		assert_int_equal(metrics_get(scrape(fixture), FAULTS, "gone")->units, expected);
	}
	tick(fixture, 1);
	assert_lacks(scrape(fixture)->text, "gone");
}

static void flood(struct fixture *fixture, size_t first, size_t end)
{
	char name[THREAD_NAME_SIZE];

	for (size_t number = first; number < end; number++) {
		ACT(fixture, number % MOST_THREADS, letters(name, number), name, .ns = 1000,
		    .faults = 1, .state = ACCOUNT_EXITED);
		if (fixture->count == MOST_THREADS)
			tick(fixture, 1);
	}
}

static void flood_of_names_is_bounded_loses_nothing_and_leaves_room_for_cgroups(void)
{
	struct fixture *fixture = START();
	const struct metrics *page;
	size_t allocated;

	flood(fixture, 0, 5000);
	allocated = __sanitizer_get_current_allocated_bytes();
	flood(fixture, 5000, 100000);
	assert_int_equal(__sanitizer_get_current_allocated_bytes(), allocated);

	ACT(fixture, 0, "late", .cgroup = "/late", .ns = MS);
	page = settle(fixture);
	assert_between(page->count, 8000, 10000);
	assert_int_equal(metrics_get(page, HOST_FAULTS)->units, 100000);
	metrics_check_levels(page, 0);
	metrics_get(page, "bpfstat_cgroup_threads{cgroup=\"/late\"}");
	metrics_get(page, "bpfstat_process_threads{process=\"[other]\",cgroup=\"[other]\"}");

	/* What expires makes room. */
	tick(fixture, EXPIRY_SECONDS);
	ACT(fixture, 1, "newcomer", .ns = MS, .faults = 9);
	assert_int_equal(metrics_get(settle(fixture), FAULTS, "newcomer")->units, 9);
}

static void flood_within_a_long_interval_is_bounded_and_leaves_room_for_the_living(void)
{
	struct fixture *fixture = start((struct series_options){ 0 }, 1000);
	char name[THREAD_NAME_SIZE];
	const struct metrics *page;
	size_t allocated = 0;

	for (size_t second = 0; second < 100; second++) {
		if (second == 10)
			allocated = __sanitizer_get_current_allocated_bytes();
		ACT(fixture, 0, "daemon", .ns = MS, .faults = 1);
		for (uint32_t i = 1; i < MOST_THREADS; i++)
			ACT(fixture, i, letters(name, second * MOST_THREADS + i), .ns = 1000,
			    .faults = 1, .state = ACCOUNT_EXITED);
		snapshot(fixture, NS_PER_SECOND, false);
	}
	assert_true(__sanitizer_get_current_allocated_bytes() < 2 * allocated);
	page = settle(fixture);
	assert_int_equal(metrics_get(page, FAULTS, "daemon")->units, 100);
	assert_int_equal(metrics_get(page, HOST_FAULTS)->units, 100 * MOST_THREADS);
	metrics_check_levels(page, 0);
}

static void sleepers_leave_room_for_threads_that_run(void)
{
	struct fixture *fixture = start((struct series_options){ 0 }, 1000);
	char name[THREAD_NAME_SIZE];

	for (uint32_t account = 1; account < MOST_THREADS; account++)
		ACT(fixture, account, letters(name, account));
	ACT(fixture, 0, "runner", .ns = MS, .faults = 4);
	assert_int_equal(metrics_get(settle(fixture), FAULTS, "runner")->units, 4);
	metrics_check_levels(scrape(fixture), 0);
}

static void least_max_series_holds_the_fixed_part_of_the_page(void)
{
	struct series_options options = { .levels = { true, true, true, true } };
	const size_t least = prometheus_plan(&options, &events, 0);
	struct fixture *fixture = start(options, least);

	ACT(fixture, 0, "any", .ns = MS);
	/* Idle and unattributed have no threads to count. */
	assert_int_equal(settle(fixture)->count, least - 2);
}

static void odd_names_stay_distinct_series(void)
{
	const char *const names[] = { "a\"b", "a\\b",  "a\nb",    "a\\x0ab", "\xc3",
				      "\xc4", "\\xc3", "\033[2J", "",        "[other]" };
	struct fixture *fixture = start((struct series_options){ .no_fold = true }, 300);
	const struct metrics *page;

	for (uint32_t i = 0; i < ARRAY_SIZE(names); i++)
		ACT(fixture, i, names[i], names[i], .ns = MS, .faults = 1);
	tick(fixture, 1);
	flood(fixture, 0, 100);
	page = settle(fixture);
	metrics_check_levels(page, 0);
	assert_lacks(page->text, "\033");
	metrics_get(page, "bpfstat_thread_threads{process=\"a\\\"b\",thread=\"a\\\"b\"}");
}

static void each_interval_is_scaled_alone_and_an_uncounted_one_adds_nothing(void)
{
	const char *labels = "{process=\"app\",thread=\"w\",event=\"page-faults\"}";
	struct fixture *fixture = START();
	const struct metrics *page;

	ACT(fixture, 0, "w", .ns = 100 * MS, .gap_ns = 75 * MS, .faults = 1000);
	assert_int_equal(metrics_get(settle(fixture), FAULTS, "w")->units, 4000);
	/* Rescaling the total would now give 1000 * 200 / 125. */
	ACT(fixture, 0, "w", .ns = 100 * MS);
	assert_int_equal(metrics_get(settle(fixture), FAULTS, "w")->units, 4000);
	ACT(fixture, 0, "w", .ns = 100 * MS, .gap_ns = 100 * MS);
	assert_int_equal(metrics_get(settle(fixture), FAULTS, "w")->units, 4000);
	/* A thread that was never counted is filled in at the rate of its row. */
	ACT(fixture, 0, "w", .ns = 100 * MS, .faults = 10);
	ACT(fixture, 1, "w", .ns = 200 * MS, .gap_ns = 200 * MS);
	page = settle(fixture);
	assert_int_equal(metrics_get(page, FAULTS, "w")->units, 4030);
	assert_int_equal(
		metrics_get(page, "bpfstat_thread_event_enabled_seconds_total%s", labels)->units,
		600 * MS);
	assert_int_equal(
		metrics_get(page, "bpfstat_thread_event_running_seconds_total%s", labels)->units,
		225 * MS);
}

static void act_at_random(struct fixture *fixture, struct random *random, bool with_gaps)
{
	char name[THREAD_NAME_SIZE], process[THREAD_NAME_SIZE];

	for (uint32_t account = 0; account < 40; account++) {
		const uint64_t ns = random_below(random, 3) * random_below(random, 20 * MS);
		const uint64_t gap_ns = with_gaps ? ns * random_below(random, 4) / 3 : 0;

		ACT(fixture, account, letters(name, random_below(random, 60)),
		    letters(process, random_below(random, 5)), account % 2 ? "/a" : "/b", ns,
		    gap_ns, ns > gap_ns ? random_below(random, 1000) : 0,
		    random_below(random, 3) ? ACCOUNT_ALIVE : ACCOUNT_EXITED);
	}
}

static void counters_never_decrease_whenever_the_scrapes_come(void)
{
	struct random random = random_seeded();

	for (int with_gaps = 0; with_gaps <= 1; with_gaps++) {
		struct fixture *fixture = start((struct series_options){ 0 }, 1500);
		const struct metrics *earlier = scrape(fixture);

		for (int step = 0; step < 300; step++) {
			const struct metrics *page;

			act_at_random(fixture, &random, with_gaps);
			snapshot(fixture, 100 * MS, random_below(&random, 2));
			if (random_below(&random, 4))
				continue;
			page = scrape(fixture);
			metrics_check_growth(earlier, page);
			if (!with_gaps)
				metrics_check_levels(page, 0);
			earlier = page;
		}
	}
}

static void counter_grows_past_64_bits(void)
{
	struct fixture *fixture = START();

	for (int i = 0; i < 3; i++) {
		ACT(fixture, 0, "w", .ns = MS, .faults = UINT64_C(10000000000000000001));
		tick(fixture, 1);
	}
	assert_contains(settle(fixture)->text, HOST_FAULTS " 30000000000000000003\n");
}

static void each_kind_of_event_has_its_own_metrics(void)
{
	struct fixture *fixture = START();
	const struct metrics *page;

	ACT(fixture, 0, "w", .ns = 3 * NS_PER_SECOND);
	page = settle(fixture);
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
	const char *plain = scrape(fixture)->text, *open;

	fixture->dialect = DIALECT_OPENMETRICS;
	open = scrape(fixture)->text;
	assert_contains(plain, "# TYPE bpfstat_host_cpu_seconds_total counter\n");
	assert_lacks(plain, "# EOF");
	assert_contains(open, "# TYPE bpfstat_host_cpu_seconds counter\n"
			      "bpfstat_host_cpu_seconds_total{");
	assert_string_equal(open + strlen(open) - strlen("\n# EOF\n"), "\n# EOF\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(new_series_is_first_served_as_zero_and_levels_still_add_up),
		TEST(digits_are_folded_in_threads_and_in_kernel_processes),
		TEST(tids_and_no_fold_keep_threads_apart),
		TEST(threads_gauge_follows_sleepers_renames_and_exits),
		TEST(busiest_ratio_tells_one_stuck_thread_from_many_light_ones),
		TEST(idle_series_expires_and_returns_from_zero_with_its_threads),
		TEST(series_does_not_expire_before_its_counts_are_served),
		TEST(flood_of_names_is_bounded_loses_nothing_and_leaves_room_for_cgroups),
		TEST(flood_within_a_long_interval_is_bounded_and_leaves_room_for_the_living),
		TEST(sleepers_leave_room_for_threads_that_run),
		TEST(least_max_series_holds_the_fixed_part_of_the_page),
		TEST(odd_names_stay_distinct_series),
		TEST(each_interval_is_scaled_alone_and_an_uncounted_one_adds_nothing),
		TEST(counters_never_decrease_whenever_the_scrapes_come),
		TEST(counter_grows_past_64_bits),
		TEST(each_kind_of_event_has_its_own_metrics),
		TEST(openmetrics_names_a_counter_without_its_suffix_and_ends_the_page),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
