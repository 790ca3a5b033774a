// SPDX-License-Identifier: MIT
#include "support/exposition.h"

#include <stdio.h>

#include "base/memory.h"

#define NAMED(name) .key = (name), .canonical = (name), .scale = 1
static const struct event_info infos[EVENT_COUNT] = {
	{ NAMED("page-faults"), .has_counter = true },
	{ NAMED("task-clock"), .role = ROLE_TASK_CLOCK, .is_time = true, .group = 1 },
	{ NAMED("runqueue-wait"), .metric = "runqueue_wait_seconds", .metric_help = "Waiting.",
	  .is_time = true, .group = 2 },
	{ NAMED("context-switches"), .group = 3 },
	{ NAMED("cycles"), .has_counter = true, .support = SUPPORT_NONE, .group = 4 },
};
const struct event_set fixture_events = { infos, EVENT_COUNT, NULL };

static void free_series(void *series)
{
	series_free(series);
}

struct fixture *fixture_start(struct series_options options, size_t max_series)
{
	struct fixture *fixture = test_own(xcalloc(1, sizeof(*fixture)));

	levels_default(&options);
	if (!options.expiry_ns)
		options.expiry_ns = EXPIRY_SECONDS * NS_PER_SECOND;
	assert_true(prometheus_plan(&options, &fixture_events, max_series) <= max_series);
	fixture->series = series_new(&options, &fixture_events);
	fixture->facts.max_series = max_series;
	test_defer(free_series, fixture->series);
	return fixture;
}

static void release_labels(void *set)
{
	label_set_release(set);
}

struct thread_sample *fixture_act(struct fixture *fixture, struct deed deed)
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
		.usage = { .on_cpu_ns = deed.ns, .slices = deed.ns > 0, .readings = readings },
	};
	if (deed.labels) {
		sample->labels = label_set_new(deed.labels);
		test_defer(release_labels, sample->labels);
	}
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

void fixture_snapshot(struct fixture *fixture, uint64_t period_ns, bool ends_interval)
{
	static struct reading nothing[EVENT_COUNT];
	const struct usage none = { .readings = nothing };
	const struct cpu_sample cpu = { 0, none, none, none };
	const struct audience audience =
		scrapers_audience(&fixture->scrapers, fixture->now_ns + period_ns);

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
		   ends_interval, &audience);
	fixture->count = 0;
}

void fixture_tick(struct fixture *fixture, uint64_t seconds)
{
	fixture_snapshot(fixture, seconds * NS_PER_SECOND, true);
}

const struct metrics *fixture_scrape_as(struct fixture *fixture, const char *scraper)
{
	struct scraper_id id = { 0 };
	struct page_version version;
	const struct metrics *page;
	char *text = NULL;
	size_t size;
	FILE *out = memory_check(open_memstream(&text, &size));

	snprintf(id.key, sizeof(id.key), "%s", scraper);
	version = scrapers_visit(&fixture->scrapers, &id, series_edition(fixture->series),
				 fixture->now_ns);
	prometheus_write(out, fixture->dialect, fixture->series, &fixture->facts,
			 series_last_birth(fixture->series, version.born_by));
	fclose(out);
	page = metrics_parse(test_own(text));
	assert_int_equal(metrics_get(page, "bpfstat_page_series")->units, page->count);
	assert_between(page->count, 1, fixture->facts.max_series);
	return page;
}

const struct metrics *fixture_scrape(struct fixture *fixture)
{
	return fixture_scrape_as(fixture, "usual");
}

const struct metrics *fixture_settle(struct fixture *fixture)
{
	fixture_tick(fixture, 1);
	fixture_scrape(fixture);
	return fixture_scrape(fixture);
}

const char *letters(char name[THREAD_NAME_SIZE], size_t number)
{
	snprintf(name, THREAD_NAME_SIZE, "%zu", number);
	for (char *at = name; *at; at++)
		*at += 'a' - '0';
	return name;
}
