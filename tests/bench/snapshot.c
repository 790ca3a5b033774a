// SPDX-License-Identifier: MIT
/* The collector alone: one snapshot of threads that have all run, and of the same asleep. */
#include "base/clock.h"
#include "base/file.h"
#include "bench/bench.h"
#include "collect/collector.h"

#define MOST_THREADS 100000

struct snapshot_times {
	int threads;
	struct samples running_us;
	struct samples sleeping_us;
};

/* Three quarters of the ids, so that the rest of the machine can go on. THREADS overrides it. */
static int most_threads(void)
{
	static const char *const limits[] = { "pid_max", "threads-max" };
	long most = MOST_THREADS, limit;

	for (size_t i = 0; i < ARRAY_SIZE(limits); i++)
		if (file_read_long(&limit, "/proc/sys/kernel/%s", limits[i]) &&
		    limit * 3 / 4 < most)
			most = limit * 3 / 4 / 1000 * 1000;
	return (int)test_setting("THREADS", most);
}

/* Returns how many threads ran. */
static int time_snapshot(struct source *collector, struct samples *us)
{
	struct error error;
	const uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	const struct snapshot *snapshot = collector->ops->snapshot(collector, false, &error);
	int ran = 0;

	samples_add(us, (double)(clock_ns(CLOCK_MONOTONIC) - start_ns) / NS_PER_US);
	if (!snapshot)
		test_fail("%s", error.cause);
	for (size_t i = 0; i < snapshot->thread_count; i++)
		ran += snapshot->threads[i].usage.slices > 0;
	return ran;
}

static void measure(struct snapshot_times *times, int rounds)
{
	struct process *crowd = crowd_start(times->threads);
	const struct event_request request = { .texts = (const char *[]){ SOFTWARE_EVENTS },
					       .text_count = 1 };
	const struct collector_options options = {
		.target = { .kind = TARGET_TASKS, .pids = &crowd->pid, .pid_count = 1 },
	};
	struct source *collector = NULL;
	struct event_list events = { 0 };
	struct error error;

	if (!event_list_parse(&events, &request, &error))
		collector = collector_open(&options, &events, &error);
	if (!collector || collector->ops->start(collector, false, 0, &error))
		test_fail("%s", error.cause);

	for (int round = 0; round < rounds; round++) {
		crowd_wake(crowd);
		assert_between(time_snapshot(collector, &times->running_us), 0.99 * times->threads,
			       times->threads + 1);
		assert_between(time_snapshot(collector, &times->sleeping_us), 0,
			       0.01 * times->threads + 2);
	}
	collector->ops->close(collector);
	event_list_free(&events);
	process_release(crowd);
}

void bench_snapshot(int rounds)
{
	static struct snapshot_times sizes[] = { { .threads = 1000 }, { .threads = 10000 }, { 0 } };
	struct snapshot_times *largest = &sizes[ARRAY_SIZE(sizes) - 1];

	largest->threads = most_threads();
	print_heading("us per snapshot");
	for (struct snapshot_times *size = sizes; size <= largest; size++) {
		measure(size, rounds);
		print_samples(test_format("%d threads that all ran", size->threads),
			      &size->running_us);
		print_samples(test_format("%d threads that slept", size->threads),
			      &size->sleeping_us);
	}
	print_ratio_target("10,000 threads that ran, against 1,000", 1, &sizes[1].running_us,
			   &sizes[0].running_us, 10);
	print_ratio_target("threads that slept, against threads that ran", 1, &largest->sleeping_us,
			   &largest->running_us, 0.1);
}
