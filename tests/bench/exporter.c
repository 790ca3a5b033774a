// SPDX-License-Identifier: MIT
/* What `bpfstat serve` costs, as /proc has it. A round is one period between scrapes. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "bench/bench.h"
#include "support/machine.h"
#include "support/scratch.h"

#define THREADS 10000
#define SCRAPE_PERIOD_S 15
#define BYTES_PER_MB 1e6

struct exporter {
	struct process *process;
	const char *scrape; /* a command line */
};

struct cost {
	struct samples cpu_percent;
	struct samples memory_mb;
};

static double number_after(const char *text, const char *label)
{
	const char *at = text ? strstr(text, label) : NULL;

	return at ? strtod(at + strlen(label), NULL) : 0;
}

static double map_bytes(pid_t pid)
{
	double bytes = 0;
	glob_t found;

	assert_int_equal(glob(test_format("/proc/%d/fdinfo/*", pid), 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *info = file_read("%s", found.gl_pathv[i]);

		if (info && strstr(info, "\nmap_type:"))
			bytes += number_after(info, "\nmemlock:");
		free(info);
	}
	globfree(&found);
	return bytes;
}

/* Without the mapped parts of BPF maps, which map_bytes() has. Shared libraries count in full. */
static double resident_bytes(pid_t pid)
{
	const char *smaps = scratch_read(test_format("/proc/%d/smaps", pid));
	double kib = 0;

	for (const char *at = smaps; (at = strstr(at, "\nRss:")); at++)
		kib += number_after(at, "\nRss:");
	for (const char *at = smaps; (at = strstr(at, "anon_inode:bpf-map")); at++)
		kib -= number_after(at, "\nRss:");
	return kib * 1024;
}

static bool is_serving(void *subject)
{
	const struct exporter *exporter = subject;

	if (exporter->process->has_exited)
		test_fail("bpfstat serve has exited: %s", exporter->process->err.text);
	return !process_run("%s", exporter->scrape)->status;
}

static void measure_period(struct exporter *exporter, struct process *crowd, struct cost *cost)
{
	const pid_t pid = exporter->process->pid;
	const uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	uint64_t cpu_start_ns;
	clockid_t cpu_clock;

	assert_int_equal(clock_getcpuclockid(pid, &cpu_clock), 0);
	cpu_start_ns = clock_ns(cpu_clock);
	for (uint64_t second = 1; second <= SCRAPE_PERIOD_S; second++) {
		const uint64_t due_ns = start_ns + second * NS_PER_SECOND;
		const struct timespec due = { (time_t)(due_ns / NS_PER_SECOND),
					      (long)(due_ns % NS_PER_SECOND) };

		if (crowd)
			crowd_wake(crowd);
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
	}
	assert_contains(process_output("%s", exporter->scrape), "thread=\"crowd\"");
	samples_add(&cost->cpu_percent, 100.0 * (double)(clock_ns(cpu_clock) - cpu_start_ns) /
						(double)(clock_ns(CLOCK_MONOTONIC) - start_ns));
	samples_add(&cost->memory_mb, (resident_bytes(pid) + map_bytes(pid)) / BYTES_PER_MB);
}

/* A limit of 0 is none. */
static void print_cost(const char *what, const struct samples *sleeping,
		       const struct samples *waking, double sleeping_limit, double waking_limit)
{
	print_heading(what);
	print_samples("the threads sleep", sleeping);
	print_samples("each wakes every second", waking);
	if (sleeping_limit)
		print_target("the threads sleep", samples_median(sleeping),
			     samples_uncertainty(sleeping), sleeping_limit);
	if (waking_limit)
		print_target("each wakes every second", samples_median(waking),
			     samples_uncertainty(waking), waking_limit);
}

static void measure_serve(bool has_states, int rounds)
{
	const double limit_mb = has_states ? 0 : 32;
	static struct cost sleeping, waking;
	struct process *crowd = crowd_start(THREADS);
	const int port = free_port();
	struct exporter exporter = {
		process_start("bpfstat serve -e " SOFTWARE_EVENTS " %s --listen 127.0.0.1:%d",
			      has_states ? "--states" : "", port),
		test_format("curl -sf --noproxy * --compressed -m 10 http://127.0.0.1:%d/metrics",
			    port),
	};

	require_program("curl");
	process_await_condition(is_serving, &exporter, "bpfstat serve to answer");
	/* So that every thread is in the table, and has been through a snapshot. */
	crowd_wake(crowd);
	sleep(2);
	for (int round = 0; round < rounds; round++) {
		measure_period(&exporter, crowd, &waking);
		sleep(1);
		measure_period(&exporter, NULL, &sleeping);
	}
	print_cost("% of a CPU, hooks aside", &sleeping.cpu_percent, &waking.cpu_percent, 0.5,
		   has_states ? 0 : 0.5);
	print_cost("MB resident, with the maps", &sleeping.memory_mb, &waking.memory_mb, limit_mb,
		   limit_mb);
}

void bench_serve(int rounds)
{
	measure_serve(false, rounds);
}

void bench_serve_states(int rounds)
{
	measure_serve(true, rounds);
}
