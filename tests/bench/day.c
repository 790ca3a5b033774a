// SPDX-License-Identifier: MIT
#include "bench/day.h"

#include <stdio.h>

#include "events/event_list.h"
#include "model/readings/usage.h"
#include "store/writing/recorder.h"
#include "support/random.h"
#include "support/test.h"

/* Those of serve, on a machine without a PMU. */
#define EVENTS "task-clock,context-switches,cpu-migrations,page-faults,runqueue-wait,throttled-time"
#define EVENT_COUNT 6
#define CPUS 32
#define THREADS_PER_APP (DAY_THREADS / DAY_APPS)
#define BUSIEST_NS (200 * NS_PER_MS)

struct host {
	struct thread_sample threads[DAY_THREADS];
	struct cpu_sample cpus[CPUS];
	struct reading readings[DAY_THREADS + ROWS_PER_CPU * CPUS][EVENT_COUNT];
	struct random random;
	uint64_t switches;
};

static void populate(struct host *host)
{
	struct label_set *labels = NULL;
	const char *cgroup = NULL;

	for (uint32_t i = 0; i < DAY_THREADS; i++) {
		const uint32_t app = i / THREADS_PER_APP, pid = 1000 + app * THREADS_PER_APP;
		struct thread_sample *thread = &host->threads[i];

		if (i % THREADS_PER_APP == 0) {
			cgroup = test_format("/system.slice/app-%u.service", app);
			labels = label_set_new(&(struct label_values){
				.texts = {
					[LABEL_COMMAND] = test_format(
						"/usr/bin/java -Xmx4g -jar /srv/app-%u.jar", app),
					[LABEL_APP] = test_format("app-%u", app),
					[LABEL_USER] = "www-data",
					[LABEL_SERVICE] = test_format("app-%u.service", app),
				} });
		}
		*thread = (struct thread_sample){
			.identity = { i + 1,
				      { pid * NS_PER_MS, pid, 0 },
				      (int32_t)pid,
				      1000 + (int32_t)i,
				      1,
				      .process_comm = "java" },
			.account = i + 1,
			.slot = i,
			.cgroup = cgroup,
			.labels = labels,
			.usage.readings = host->readings[i],
		};
		snprintf(thread->identity.comm, THREAD_NAME_SIZE, "worker-%u", i % THREADS_PER_APP);
	}
	for (int cpu = 0; cpu < CPUS; cpu++) {
		struct reading(*own)[EVENT_COUNT] =
			&host->readings[DAY_THREADS + ROWS_PER_CPU * cpu];

		host->cpus[cpu] =
			(struct cpu_sample){ cpu, .total.readings = own[0], .idle.readings = own[1],
					     .unattributed.readings = own[2] };
	}
}

static void set_usage(struct usage *usage, const uint64_t counts[EVENT_COUNT])
{
	usage->on_cpu_ns = counts[0];
	usage->slices = counts[1];
	for (size_t i = 0; i < EVENT_COUNT; i++)
		usage->readings[i] =
			(struct reading){ counts[i], counts[0], .running_ns = counts[0] };
}

/* Every figure is drawn anew, so nothing compresses better than it would on a real host. */
static void live_one_interval(struct host *host)
{
	struct random *random = &host->random;

	for (int cpu = 0; cpu < CPUS; cpu++)
		usage_clear(&host->cpus[cpu].total, EVENT_COUNT);
	for (size_t i = 0; i < DAY_THREADS; i++) {
		const uint64_t on_cpu_ns = 1 + random_below(random, BUSIEST_NS * (i % 10 + 1) / 10);
		const uint64_t counts[EVENT_COUNT] = {
			on_cpu_ns,
			1 + random_below(random, 400),
			random_below(random, 8),
			random_below(random, 4) ? 0 : random_below(random, 200),
			random_below(random, on_cpu_ns / 10 + 1),
		};

		set_usage(&host->threads[i].usage, counts);
		usage_add(&host->cpus[i % CPUS].total, &host->threads[i].usage, EVENT_COUNT);
		host->switches += counts[1];
	}
	for (int cpu = 0; cpu < CPUS; cpu++) {
		struct cpu_sample *own = &host->cpus[cpu];

		set_usage(&own->idle,
			  (const uint64_t[EVENT_COUNT]){ DAY_INTERVAL_NS - own->total.on_cpu_ns });
		usage_add(&own->total, &own->idle, EVENT_COUNT);
	}
}

static void record_intervals(struct recorder *recorder, struct host *host, uint64_t intervals)
{
	const uint64_t start_ns = DAY_START_S * NS_PER_SECOND;

	for (uint64_t i = 1; i <= intervals; i++) {
		const struct snapshot snapshot = {
			.time_ns = i * DAY_INTERVAL_NS,
			.realtime_ns = start_ns + i * DAY_INTERVAL_NS,
			.period_ns = DAY_INTERVAL_NS,
			.counted_ns = DAY_INTERVAL_NS,
			.is_last = i == intervals,
			.has_idle = true,
			.threads = host->threads,
			.thread_count = DAY_THREADS,
			.cpus = host->cpus,
			.cpu_count = CPUS,
		};

		live_one_interval(host);
		recorder_add(recorder, &snapshot, true, start_ns);
		/* A day does not usually pass faster than the disk. */
		recorder_await(recorder, NS_PER_SECOND);
	}
	recorder_end_run(recorder, &(struct run_end){ .command_status = -1 });
	recorder_await(recorder, DAY_INTERVAL_NS);
}

uint64_t day_record(const char *path, uint64_t intervals)
{
	static struct host host;
	const struct destination_options place = { path, -1, false, UINT64_MAX, UINT64_MAX };
	const struct event_request request = { &(const char *){ EVENTS }, .text_count = 1 };
	struct recorder *recorder;
	struct event_list events;
	struct error error;

	host = (struct host){ .random = random_seeded() };
	populate(&host);
	assert_int_equal(event_list_parse(&events, &request, &error), 0);
	recorder = recorder_open(&place, &error);
	assert_non_null(recorder);
	recorder_describe(
		recorder,
		&(struct description){
			.run = { .events = event_list_set(&events), .target = "the whole host" },
			.needs = NEED_CGROUPS | (LABEL_BIT(LABEL_COUNT) - 1) << NEED_LABELS_SHIFT,
			.interval_ns = DAY_INTERVAL_NS,
			.repeat = 1,
		});
	record_intervals(recorder, &host, intervals);
	assert_int_equal(recorder_check(recorder, &error), 0);
	recorder_close(recorder);
	event_list_free(&events);
	return host.switches;
}
