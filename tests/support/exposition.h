/* SPDX-License-Identifier: MIT */
/* From made-up snapshots to the exporter's page, with scrapers that go by the snapshots' clock. */
#ifndef BPFSTAT_SUPPORT_EXPOSITION_H
#define BPFSTAT_SUPPORT_EXPOSITION_H

#include "report/prometheus/prometheus.h"
#include "support/metrics.h"

#define EXPIRY_SECONDS 600
#define MOST_THREADS 1000
#define EVENT_COUNT 5
#define MS NS_PER_MS
#define FAULTS "bpfstat_thread_events_total{process=\"app\",thread=\"%s\",event=\"page-faults\"}"
#define THREADS "bpfstat_thread_threads{process=\"app\",thread=\"%s\"}"
#define HOST_FAULTS "bpfstat_host_events_total{scope=\"threads\",event=\"page-faults\"}"

/* page-faults, task-clock, runqueue-wait, context-switches, and cycles, which do not count. */
extern const struct event_set fixture_events;

struct fixture {
	struct series *series;
	struct scrapers scrapers;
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
	const struct label_values *labels;
};

/* With the default levels, unless the options have some. */
struct fixture *fixture_start(struct series_options options, size_t max_series);
#define START(...) fixture_start((struct series_options){ __VA_ARGS__ }, 10000)

/* Adds to the next snapshot. */
struct thread_sample *fixture_act(struct fixture *fixture, struct deed deed);
#define ACT(fixture, ...) fixture_act(fixture, (struct deed){ .number = __VA_ARGS__ })

void fixture_snapshot(struct fixture *fixture, uint64_t period_ns, bool ends_interval);
/* A snapshot that ends an interval. */
void fixture_tick(struct fixture *fixture, uint64_t seconds);

const struct metrics *fixture_scrape_as(struct fixture *fixture, const char *scraper);
/* By the one scraper that most tests need. */
const struct metrics *fixture_scrape(struct fixture *fixture);
/* Ends the interval, and gets past the page on which new series are 0. */
const struct metrics *fixture_settle(struct fixture *fixture);

/* A name for each number, without the digits that would be folded. */
const char *letters(char name[THREAD_NAME_SIZE], size_t number);

#endif
