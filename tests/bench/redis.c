// SPDX-License-Identifier: MIT
/*
 * A real server: Redis and redis-benchmark over loopback, on the guest's one CPU. A request's
 * instructions are the CPU time of both, so they include the kernel's work and the hooks. The
 * client is stopped between batches, since its start varies by more than the hooks cost.
 */
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/fleet.h"
#include "bench/paired.h"
#include "support/always_on.h"

#define CLIENTS 50
#define BATCH_US 150000
/* For the server to answer what the client sent before it stopped. */
#define DRAIN_US 10000
#define BLINK_US 5000
#define US_PER_SECOND 1000000

struct redis {
	struct process *server;
	struct process *client;
	int port;
	struct samples switches; /* for each request */
};

static double switches_of(const struct process *process)
{
	return (double)(status_field(process->pid, "voluntary_ctxt_switches", 10) +
			status_field(process->pid, "nonvoluntary_ctxt_switches", 10));
}

static double server_figure(const struct redis *redis, const char *section, const char *name)
{
	const char *info =
		process_output("redis-cli -h 127.0.0.1 -p %d info %s", redis->port, section);

	assert_contains(info, name);
	return strtod(strstr(info, name) + strlen(name), NULL);
}

static double requests_so_far(const struct redis *redis)
{
	return server_figure(redis, "commandstats", "cmdstat_get:calls=");
}

static double cpu_ns_so_far(const struct redis *redis)
{
	return (double)(reader_cpu_ns(redis->server) + reader_cpu_ns(redis->client));
}

static void run_load(const struct redis *redis, useconds_t us)
{
	process_signal(redis->client, SIGCONT);
	usleep(us);
	process_signal(redis->client, SIGSTOP);
	usleep(DRAIN_US);
}

static struct batch run_requests(const struct workload *workload)
{
	struct redis *redis = workload->context;
	double requests = -requests_so_far(redis), ns = -cpu_ns_so_far(redis);
	double of_server = -switches_of(redis->server), of_client = -switches_of(redis->client);

	run_load(redis, BATCH_US);
	ns += cpu_ns_so_far(redis);
	of_server += switches_of(redis->server);
	of_client += switches_of(redis->client);
	requests += requests_so_far(redis);
	samples_add(&redis->switches, (of_server + of_client) / requests);
	return (struct batch){ ns / requests, of_server };
}

static bool has_all_clients(void *redis)
{
	return server_figure(redis, "clients", "connected_clients:") > CLIENTS;
}

static struct redis *redis_start(void)
{
	struct redis *redis = test_own(calloc(1, sizeof(*redis)));

	redis->port = free_port();
	redis->server =
		process_start("redis-server --bind 127.0.0.1 --port %d --dir '%s' --save '' "
			      "--appendonly no",
			      redis->port, scratch_folder());
	process_await(redis->server, &redis->server->out, "Ready to accept connections");
	redis->client = process_start("redis-benchmark -h 127.0.0.1 -p %d -t get -c %d -n %d --csv",
				      redis->port, CLIENTS, INT_MAX);
	process_await_condition(has_all_clients, redis, "redis-benchmark to connect");
	run_load(redis, BATCH_US);
	return redis;
}

/*
 * The reader's share of the CPU, from one scrape to the next. Its work depends on which threads
 * ran and not on how long, so the load only blinks in each second: an idle guest runs fast.
 */
static void measure_reader(const struct redis *redis, struct samples *percent, int rounds)
{
	struct serving *serving = always_on_start(scratch_folder(), "");

	/* The first period makes the series. */
	for (int round = 0; round <= rounds; round++) {
		const uint64_t cpu_ns = reader_cpu_ns(serving->process);
		const uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);

		for (int second = 0; second < ALWAYS_ON_SCRAPE_PERIOD_S; second++) {
			run_load(redis, BLINK_US);
			usleep(US_PER_SECOND - BLINK_US - DRAIN_US);
		}
		assert_int_equal(http_get(serving, "/metrics", "Accept-Encoding: gzip\r\n").status,
				 200);
		if (round)
			samples_add(percent,
				    100.0 * (double)(reader_cpu_ns(serving->process) - cpu_ns) /
					    (double)(clock_ns(CLOCK_MONOTONIC) - start_ns));
	}
	assert_contains(serving_scrape(serving)->text, "process=\"redis-benchmark\"");
	serving_stop(serving);
}

static void measure(const char *how, int rounds)
{
	struct observer observers[] = {
		{ "bpfstat serve, always on, in its hooks", .watch = WATCH_ALWAYS_ON },
		{ "bpfstat -a, per thread", "bpfstat --per-thread -e " SOFTWARE_EVENTS,
		  .watch = WATCH_HOST },
		{ "perf stat -a", "perf stat -e " SOFTWARE_EVENTS, .watch = WATCH_HOST },
		{ "perf stat -p, on the server", "perf stat -e " SOFTWARE_EVENTS,
		  .watch = WATCH_PROCESS },
	};
	struct redis *redis = redis_start();
	struct workload workload = {
		.operation = test_format("GET, %s", how),
		.pid = redis->server->pid,
		.run_batch = run_requests,
		.context = redis,
	};
	const struct samples *hooks = &observers[0].added;
	struct samples reader = { 0 };

	measure_paired(&workload, observers, ARRAY_SIZE(observers), rounds);
	print_samples("switches for each request", &redis->switches);
	if (hooks->count) {
		const double scale = 100 / samples_median(&workload.unobserved);

		measure_reader(redis, &reader, rounds);
		print_samples("the always-on reader, % of the CPU", &reader);
		print_target("the always-on setup, hooks and reader, % more",
			     scale * samples_median(hooks) + samples_median(&reader),
			     scale * samples_uncertainty(hooks) + samples_uncertainty(&reader), 1);
	}
	process_release(redis->client);
	process_release(redis->server);
}

/*
 * The cost follows the switches, so there are two runs. Sharing a CPU, server and client preempt
 * each other at most requests. Under SCHED_BATCH each works off all that is ready, as when
 * saturated.
 */
void bench_redis(int rounds)
{
	measure("wakeups preempt", rounds);
	assert_ok(sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 }));
	measure("wakeups do not preempt", rounds);
}
