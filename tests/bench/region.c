// SPDX-License-Identifier: MIT
/* An empty region of one thread, against the two read(2) calls that would wrap it otherwise. */
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/bench.h"
#include "lib/bpfstat.h"

#define PAIRS_PER_BATCH 20000
#define GROUP_SIZE 4

struct contest {
	const char *label;
	const char *events;
	size_t read_count; /* of counters that a read(2) gives */
	double limit;      /* of the ratio */
};

/* The calling thread's, as PAPI and its like open them. Returns the leader. */
static int open_group(size_t count, int fds[GROUP_SIZE])
{
	static const uint64_t configs[GROUP_SIZE] = { PERF_COUNT_SW_PAGE_FAULTS,
						      PERF_COUNT_SW_PAGE_FAULTS_MIN,
						      PERF_COUNT_SW_PAGE_FAULTS_MAJ,
						      PERF_COUNT_SW_ALIGNMENT_FAULTS };

	for (size_t i = 0; i < count; i++) {
		const struct perf_event_attr attributes = {
			.type = PERF_TYPE_SOFTWARE,
			.size = sizeof(attributes),
			.config = configs[i],
			.read_format = count > 1 ? PERF_FORMAT_GROUP : 0,
		};

		fds[i] = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, i ? fds[0] : -1,
				      PERF_FLAG_FD_CLOEXEC);
		assert_ok(fds[i]);
	}
	return fds[0];
}

static double time_reads(int fd)
{
	const uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	uint64_t values[1 + GROUP_SIZE];

	for (int i = 0; i < 2 * PAIRS_PER_BATCH; i++)
		if (read(fd, values, sizeof(values)) <= 0)
			test_fail("cannot read a perf event");
	return (double)(clock_ns(CLOCK_MONOTONIC) - start_ns) / PAIRS_PER_BATCH;
}

static double time_pairs(struct bpfstat_region *region, int pairs)
{
	const uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);

	for (int i = 0; i < pairs; i++)
		if (bpfstat_region_begin(region) || bpfstat_region_end(region))
			test_fail("%s", bpfstat_error());
	return (double)(clock_ns(CLOCK_MONOTONIC) - start_ns) / pairs;
}

static struct bpfstat_region *open_region(const char *events, enum bpfstat_scope scope,
					  struct bpfstat **handle)
{
	struct bpfstat_region *region = NULL;

	*handle = bpfstat_open(&(struct bpfstat_options){ .size = sizeof(struct bpfstat_options),
							  .events = events });
	if (*handle)
		region = bpfstat_region_new(*handle, scope);
	if (!region)
		test_fail("%s", bpfstat_error());
	return region;
}

static void close_region(struct bpfstat_region *region, struct bpfstat *handle)
{
	struct bpfstat_reading reading;

	assert_int_equal(bpfstat_region_reading(region, 0, &reading), 0);
	assert_true(reading.running_ns > 0);
	bpfstat_region_free(region);
	bpfstat_close(handle);
}

static void hold(const struct contest *contest, int rounds)
{
	static struct samples pairs, reads, ratios;
	struct bpfstat *handle;
	struct bpfstat_region *region = open_region(contest->events, BPFSTAT_THREAD, &handle);
	int fds[GROUP_SIZE];
	const int leader = open_group(contest->read_count, fds);

	pairs.count = reads.count = ratios.count = 0;
	for (int round = 0; round < rounds; round++) {
		const double pair_ns = time_pairs(region, PAIRS_PER_BATCH);
		const double read_ns = time_reads(leader);

		samples_add(&pairs, pair_ns);
		samples_add(&reads, read_ns);
		samples_add(&ratios, pair_ns / read_ns);
	}
	print_samples(contest->label, &pairs);
	print_samples(test_format("two reads of %zu", contest->read_count), &reads);
	print_target(test_format("%s, against those", contest->label), samples_median(&ratios),
		     samples_uncertainty(&ratios), contest->limit);
	for (size_t i = 0; i < contest->read_count; i++)
		close(fds[i]);
	close_region(region, handle);
}

static void time_all_threads(int rounds)
{
	static struct samples pairs;
	struct bpfstat *handle;
	struct bpfstat_region *region = open_region(SOFTWARE_EVENTS, BPFSTAT_ALL, &handle);

	for (int round = 0; round < rounds; round++)
		samples_add(&pairs, time_pairs(region, PAIRS_PER_BATCH / 100));
	print_samples("all threads", &pairs);
	close_region(region, handle);
}

void bench_region(int rounds)
{
	static const struct contest contests[] = {
		{ "no counter", SWITCH_EVENTS ",runqueue-wait,futex-wait", 1, 0.2 },
		{ "four counters", "{page-faults,minor-faults,major-faults,alignment-faults}",
		  GROUP_SIZE, 1.5 },
	};

	print_heading("ns per pair");
	for (size_t i = 0; i < ARRAY_SIZE(contests); i++)
		hold(&contests[i], rounds);
	time_all_threads(rounds);
}
