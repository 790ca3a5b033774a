// SPDX-License-Identifier: MIT
/* The whole program's CPU time and memory, when it reports every thread in JSON Lines. */
#include "bench/bench.h"

#define BYTES_PER_MB 1e6

struct size {
	int threads;
	int events;
	struct samples cpu_ms;
	struct samples memory_mb;
};

/* Each needs a counter of its own. */
static const char *event_options(int count)
{
	const char *options = "";

	for (int i = 0; i < count; i++)
		options = test_format("%s -e software/config=2,name=faults%d/", options, i);
	return options;
}

static double milliseconds(struct timeval time)
{
	return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3;
}

static void measure(struct size *size, struct process *crowd)
{
	/* Through a small parent: a child of this program would start with its peak memory. */
	struct counting *counting =
		counting_spawn("sh -c '\"$@\"; exit' sh", "%s -p %d" ARMED_COMMAND,
			       event_options(size->events), crowd->pid);
	const struct rusage *usage = &counting->process->usage;
	const struct report *report;
	const json_t *overhead;

	process_await(counting->process, &counting->process->out, "armed");
	crowd_wake(crowd);
	report = counting_stop(counting);
	assert_between(json_array_size(report_rows(report, .comm = "crowd")), 0.99 * size->threads,
		       size->threads);

	overhead = json_object_get(report->run, "overhead");
	samples_add(&size->cpu_ms, milliseconds(usage->ru_utime) + milliseconds(usage->ru_stime));
	samples_add(&size->memory_mb, (double)(member_integer(overhead, "max_rss_bytes") +
					       member_integer(overhead, "map_bytes")) /
					      BYTES_PER_MB);
}

static const char *label(const struct size *size)
{
	return test_format("%d threads, %d events", size->threads, size->events);
}

void bench_scaling(int rounds)
{
	enum {
		BASE,
		MORE_THREADS,
		MORE_EVENTS
	};
	static struct size sizes[] = {
		[BASE] = { .threads = 1000, .events = 3 },
		[MORE_THREADS] = { .threads = 10000, .events = 3 },
		[MORE_EVENTS] = { .threads = 1000, .events = 30 },
	};
	struct process *crowds[ARRAY_SIZE(sizes)];

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		crowds[i] = crowd_start(sizes[i].threads);
	for (int round = 0; round < rounds; round++)
		for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
			measure(&sizes[i], crowds[i]);

	print_heading("ms of CPU time per run");
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		print_samples(label(&sizes[i]), &sizes[i].cpu_ms);
	print_ratio_target("ten times the threads", 1, &sizes[MORE_THREADS].cpu_ms,
			   &sizes[BASE].cpu_ms, 10);
	print_ratio_target("ten times the events", 1, &sizes[MORE_EVENTS].cpu_ms,
			   &sizes[BASE].cpu_ms, 10);

	print_heading("MB at the peak, plus all maps");
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		print_samples(label(&sizes[i]), &sizes[i].memory_mb);
	print_ratio_target("ten times the threads", 1, &sizes[MORE_THREADS].memory_mb,
			   &sizes[BASE].memory_mb, 10);
	print_ratio_target("ten times the events", 1, &sizes[MORE_EVENTS].memory_mb,
			   &sizes[BASE].memory_mb, 10);
}
