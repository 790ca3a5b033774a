// SPDX-License-Identifier: MIT
/* What a recording takes of the disk, and of the exporter's CPU. */
#include <unistd.h>

#include "base/clock.h"
#include "bench/bench.h"
#include "bench/fleet.h"

#define BUSY_THREADS 1000
#define SLEEPERS 10000
/* More than lie between two key frames, so that the names weigh as they do in a day. */
#define STORED_INTERVALS 300
#define INTERVAL_MS 100
#define CPU_PERIOD_S 20

/* Each wakes several times in an interval, works for a while, and takes a fault. */
static struct process *busy_start(int nap_ms)
{
	return actor_start(
		"thread=%d [ name=busy-# repeat [ sleep=%d calls=20 faults=1 ] ] say=up wait",
		BUSY_THREADS, nap_ms);
}

/* The whole file, over the threads that ran in each interval, or else over `threads`. */
static double bytes_for_each(pid_t pid, const char *options, int threads)
{
	const char *path = scratch_path("size.rec");
	const char *totals =
		process_output("bpfstat -p %d -e " SOFTWARE_EVENTS
			       " %s -I %d --interval-count %d --record %s --format jsonl --limit 1",
			       pid, options, INTERVAL_MS, STORED_INTERVALS, path);
	const struct report *report = report_parse(totals);
	double ran = 0;

	for (size_t i = 1; i <= report->intervals; i++)
		ran += (double)member_integer(report_row(report, .type = "total", .interval = i),
					      "threads");
	return bytes_in(path) / (threads ? (double)threads * STORED_INTERVALS : ran);
}

void bench_record_size(UNUSED int rounds)
{
	struct process *busy = busy_start(INTERVAL_MS / 3), *crowd;

	print_target("bytes for a thread that ran", bytes_for_each(busy->pid, "", 0), 0, 12);
	print_target("the same with serve's waits",
		     bytes_for_each(busy->pid, "-e runqueue-wait,throttled-time", 0), 0, 12);
	print_target("the same with --states", bytes_for_each(busy->pid, "--states", 0), 0, 24);
	process_release(busy);
	crowd = crowd_start(SLEEPERS);
	print_target("bytes for a sleeper, with --states",
		     bytes_for_each(crowd->pid, "--states", SLEEPERS), 0, 1);
}

/* The two run side by side, so that both have the same load and the same noise. */
void bench_record_cpu(int rounds)
{
	static struct samples without, with, added;
	const char *path = scratch_path("cpu.rec");
	const struct process *plain, *recording;

	busy_start(INTERVAL_MS);
	plain = serving_start("%s", "")->process;
	recording = serving_start("--record %s", path)->process;
	for (int round = 0; round < rounds; round++) {
		const uint64_t plain_ns = reader_cpu_ns(plain),
			       recording_ns = reader_cpu_ns(recording);
		const double percent = 100.0 / (CPU_PERIOD_S * (double)NS_PER_SECOND);
		double plain_percent, recording_percent;

		sleep(CPU_PERIOD_S);
		plain_percent = (double)(reader_cpu_ns(plain) - plain_ns) * percent;
		recording_percent = (double)(reader_cpu_ns(recording) - recording_ns) * percent;
		samples_add(&without, plain_percent);
		samples_add(&with, recording_percent);
		samples_add(&added, recording_percent - plain_percent);
	}
	assert_true(bytes_in(path) > BUSY_THREADS);
	print_heading("% of a CPU, hooks aside");
	print_samples("serve", &without);
	print_samples("serve --record", &with);
	print_target("what recording adds", samples_median(&added), samples_uncertainty(&added),
		     0.2);
}
