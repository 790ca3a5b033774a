// SPDX-License-Identifier: MIT
/* How fast a day is read. The files are in the page cache. */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "bench/bench.h"
#include "bench/day.h"
#include "bench/fleet.h"
#include "support/random.h"
#include "support/scratch.h"

#define MINUTES_PER_ROUND 20
#define MINUTE_S 60
#define DAY_MINUTES 1440

struct timed_run {
	const char *output;
	double seconds;
	double resident_mb;
};

static struct timed_run replay(const char *path, const char *options)
{
	const uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	struct process *process = process_run("bpfstat --replay %s %s", path, options);

	assert_status(process, 0);
	return (struct timed_run){ process->out.text,
				   (double)(clock_ns(CLOCK_MONOTONIC) - start_ns) / NS_PER_SECOND,
				   (double)process->usage.ru_maxrss * 1024 / BYTES_PER_MB };
}

static void time_minutes(const char *path, int rounds)
{
	struct random random = random_seeded();
	double slowest = 0;

	for (int i = 0; i < rounds * MINUTES_PER_ROUND; i++) {
		const uint64_t minute = i ? random_below(&random, DAY_MINUTES) : DAY_MINUTES - 1;
		const unsigned long from_s = DAY_START_S + minute * MINUTE_S;
		const struct timed_run run = replay(
			path, test_format("--from @%lu --to @%lu", from_s, from_s + MINUTE_S));

		assert_contains(run.output, "1,000 threads");
		slowest = MAX(slowest, run.seconds);
	}
	print_target("the slowest minute by thread, s", slowest, 0, 0.2);
}

static void time_day(const char *path, uint64_t switches, int rounds)
{
	static struct samples seconds;
	double resident_mb = 0;

	seconds.count = 0;
	for (int round = 0; round < rounds; round++) {
		const struct timed_run run = replay(path, "--by app --format jsonl");

		assert_exact(report_total(report_parse(run.output)), "context-switches", switches);
		samples_add(&seconds, run.seconds);
		resident_mb = MAX(resident_mb, run.resident_mb);
	}
	print_target("the day by app, s", samples_median(&seconds), samples_uncertainty(&seconds),
		     10);
	print_target("the day by app, MB resident", resident_mb, 0, 100);
}

void bench_replay(int rounds)
{
	const char *file = test_format("%s/day.rec", scratch_folder_on_disk()),
		   *folder = scratch_folder_on_disk();
	const uint64_t switches = day_record(file, DAY_INTERVALS);

	print_target("bytes for a thread and interval",
		     bytes_in(file) / DAY_THREADS / DAY_INTERVALS, 0, 12);
	puts("from a file:");
	time_minutes(file, rounds);
	time_day(file, switches, rounds);
	print_target("the day's page by thread, MB",
		     (double)strlen(replay(file, "--format html").output) / BYTES_PER_MB, 0, 3);
	print_target("the day's page by app, MB",
		     (double)strlen(replay(file, "--format html --by app").output) / BYTES_PER_MB,
		     0, 3);
	day_record(folder, DAY_INTERVALS);
	puts("from a folder:");
	time_minutes(folder, rounds);
	time_day(folder, switches, rounds);
}
