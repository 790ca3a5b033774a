// SPDX-License-Identifier: MIT
/* What `bpfstat serve` costs. A round is one period between scrapes. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/bench.h"
#include "bench/fleet.h"
#include "support/always_on.h"

#define THREADS 10000
/* The first stored interval has a row for each sleeper, and the first two have all names. */
#define WARM_UP_S 11

struct cost {
	struct samples cpu_percent;
	struct samples memory_mb;
};

/* Wakes `crowd`, unless it is NULL, every second. Returns the page. */
static const char *measure_period(const struct serving *serving, struct process *crowd,
				  struct cost *cost)
{
	const uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	const uint64_t cpu_start_ns = reader_cpu_ns(serving->process);
	const char *page;

	for (uint64_t second = 1; second <= ALWAYS_ON_SCRAPE_PERIOD_S; second++) {
		const struct timespec due = timespec_of(start_ns + second * NS_PER_SECOND);

		if (crowd)
			crowd_wake(crowd);
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
	}
	page = reader_scrape(serving);
	samples_add(&cost->cpu_percent,
		    100.0 * (double)(reader_cpu_ns(serving->process) - cpu_start_ns) /
			    (double)(clock_ns(CLOCK_MONOTONIC) - start_ns));
	samples_add(&cost->memory_mb, reader_mb(serving->process));
	return page;
}

static void print_median(const char *what, const struct samples *samples, double limit)
{
	print_target(what, samples_median(samples), samples_uncertainty(samples), limit);
}

static void print_cost(const char *load, const struct cost *cost, double percent_limit,
		       double mb_limit)
{
	printf("%s:\n", load);
	print_median("% of a CPU, hooks aside", &cost->cpu_percent, percent_limit);
	print_median("MB resident, with the maps", &cost->memory_mb, mb_limit);
}

void bench_serve(int rounds)
{
	static struct cost sleeping, waking;
	struct process *crowd = crowd_start(THREADS);
	const struct serving *serving = serving_start("-e " SOFTWARE_EVENTS);

	/* So that every thread is in the table, and has been through a snapshot. */
	crowd_wake(crowd);
	sleep(2);
	for (int round = 0; round < rounds; round++) {
		assert_contains(measure_period(serving, crowd, &waking), "thread=\"crowd\"");
		sleep(1);
		measure_period(serving, NULL, &sleeping);
	}
	print_cost("the threads sleep", &sleeping, 0.5, 32);
	print_cost("each wakes every second", &waking, 0.5, 32);
}

static void measure_always_on(int services, int rounds)
{
	struct cost *cost = test_own(calloc(1, sizeof(*cost)));
	const int threads = THREADS / services;
	const struct fleet fleet =
		fleet_start((struct fleet_shape){ services, threads, .busy = threads / 10 });
	struct serving *serving = always_on_start(scratch_folder_on_disk(), "");

	reader_scrape(serving);
	sleep(WARM_UP_S);
	for (int round = 0; round < rounds; round++) {
		const struct metrics *page = metrics_parse(measure_period(serving, NULL, cost));

		assert_true(metrics_get(page, "bpfstat_table_used_slots")->units >= THREADS);
	}
	print_cost(test_format("%d services of %d threads", services, threads), cost, 1, 64);
	print_target("MB at the peak, with the maps", reader_peak_mb(serving->process), 0, 64);
	serving_stop(serving);
	fleet_stop(fleet);
}

void bench_always_on(int rounds)
{
	measure_always_on(100, rounds);
	measure_always_on(1000, rounds);
}
