// SPDX-License-Identifier: MIT
/* A real server: Redis on one CPU, and redis-benchmark on another, over loopback. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "bench/paired.h"
#include "support/machine.h"
#include "support/scratch.h"

/* Each request of a lone client puts both sides to sleep, which is the worst case. */
static const struct load {
	int clients;
	int requests; /* about a quarter of a second's worth */
} loads[] = { { 50, 20000 }, { 1, 4000 } };

struct redis {
	int port;
	const struct load *load;
};

static struct batch run_requests(const struct workload *workload)
{
	static const char row_start[] = "\"GET\",\"";
	const struct redis *redis = workload->context;
	const char *output = process_output(
		"actor cpu=%d exec redis-benchmark -h 127.0.0.1 -p %d -t get -c %d -n %d --csv",
		machine_cpu(0), redis->port, redis->load->clients, redis->load->requests);
	const char *row = strstr(output, row_start);

	if (!row)
		test_fail("no rate in the output of redis-benchmark: %s", output);
	return (struct batch){ NS_PER_SECOND / strtod(row + strlen(row_start), NULL), 1 };
}

static void measure(pid_t server, struct redis *redis, int rounds)
{
	struct observer observers[] = {
		{ "bpfstat -a", "bpfstat -e " SOFTWARE_EVENTS, .watch = WATCH_HOST },
		{ "perf stat -a", "perf stat -e " SOFTWARE_EVENTS, .watch = WATCH_HOST },
		{ "perf stat -p", "perf stat -e " SOFTWARE_EVENTS, .watch = WATCH_PROCESS },
	};
	struct workload workload = {
		.operation = test_format("GET with -c %d", redis->load->clients),
		.pid = server,
		.run_batch = run_requests,
		.context = redis,
	};
	double observed_ns;

	measure_paired(&workload, observers, ARRAY_SIZE(observers), rounds);
	observed_ns = samples_median(&workload.unobserved) + samples_median(&observers[0].added);
	print_target("throughput lost under bpfstat -a, %",
		     100 * samples_median(&observers[0].added) / observed_ns,
		     100 * samples_uncertainty(&observers[0].added) / observed_ns, 2);
}

void bench_redis(int rounds)
{
	const int port = free_port();
	struct process *server;

	require_program("redis-server");
	require_program("redis-benchmark");
	server = process_start(
		"actor cpu=%d exec redis-server --bind 127.0.0.1 --port %d --dir '%s' "
		"--save '' --appendonly no",
		machine_cpu(machine_online_cpus() > 1), port, scratch_folder());
	process_await(server, &server->out, "Ready to accept connections");
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++)
		measure(server->pid, &(struct redis){ port, &loads[i] }, rounds);
}
