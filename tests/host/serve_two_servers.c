// SPDX-License-Identifier: MIT
/* Two real Prometheus servers with plain settings, and a stray curl, on one bpfstat. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "support/bpfstat.h"
#include "support/serve_prometheus.h"

#define BURST_SECONDS 2
#define BURST_CALLS 777
/* The CPUs are flushed before the clock is read, and bpfstat can be preempted in between. */
#define FLUSH_SECONDS 0.1

struct stray {
	const struct serving *serving;
	const char *wanted;
};

static bool curl_finds(void *context)
{
	const struct stray *stray = context;

	return strstr(process_output(CURL "%s", stray->serving->url), stray->wanted);
}

/* Up to the last sample, so that nothing is extrapolated. */
static double increase_of(const struct prometheus *server, const char *series)
{
	const double end = prometheus_await_value(server, test_format("timestamp(%s)", series));

	return prometheus_await_value(server, test_format("increase(%s[10m] @ %.3f)", series, end));
}

static void check_burst(const struct prometheus *server, const char *name, struct witness *witness)
{
	static const char *const levels[] = { "process", "thread" };

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++) {
		const double seconds = increase_of(
			server, test_format("bpfstat_%s_cpu_seconds_total{process=\"%s\"}",
					    levels[i], name));
		const double calls = increase_of(
			server,
			test_format("bpfstat_%s_events_total{process=\"%s\",event=\"" ORACLE "\"}",
				    levels[i], name));

		print_message("%s: %.3f s, %.0f calls\n", levels[i], seconds, calls);
		if (calls != BURST_CALLS || seconds < 0.99 * BURST_SECONDS)
			repeat_if_marked(witness, .comm = name);
		assert_between(calls, BURST_CALLS, BURST_CALLS);
		assert_true(seconds >= 0.99 * BURST_SECONDS);
	}
}

static double sample_at(const json_t *series, size_t scrape)
{
	const json_t *pair = json_array_get(json_object_get(series, "values"), scrape);

	assert_non_null(pair);
	return strtod(json_string_value(json_array_get(pair, 1)), NULL);
}

static double growth_at(const json_t *all_series, size_t scrape)
{
	const json_t *series;
	double sum = 0;
	size_t i;

	json_array_foreach(all_series, i, series)
		sum += sample_at(series, scrape) - sample_at(series, scrape - 1);
	return sum;
}

/* With the idle task, the host is always at its limit, so any count that comes late shows. */
static void check_host(const struct prometheus *server)
{
	const double cpus = prometheus_await_value(server, "bpfstat_counted_cpus");
	const json_t *counted = prometheus_ask(server, "bpfstat_counted_seconds_total[10m]");
	const json_t *scopes = prometheus_ask(server, "bpfstat_host_cpu_seconds_total[10m]");
	const size_t scrapes =
		json_array_size(json_object_get(json_array_get(counted, 0), "values"));
	double most = 0;

	assert_int_equal(json_array_size(scopes), 3);
	assert_true(scrapes >= 4);
	for (size_t i = 1; i < scrapes; i++) {
		const double used = growth_at(scopes, i), seconds = growth_at(counted, i);

		assert_between(used, 0, cpus * (seconds + FLUSH_SECONDS));
		most = seconds ? MAX(most, used / seconds) : most;
	}
	print_message("at most %.5f of %.0f CPUs, in %zu scrapes\n", most, cpus, scrapes);
}

/* On a busy machine the burst gets less than a CPU, but some interval has at least its mean. */
static void check_peak(const struct prometheus *server, const char *name, double wall_seconds)
{
	const double peak = prometheus_await_value(
		server, test_format("bpfstat_thread_peak_cpu_ratio{process=\"%s\"}", name));
	const char *busiest = test_format("bpfstat_thread_busiest_cpu_ratio{process=\"%s\"}", name);

	print_message("peak: %.3f\n", peak);
	assert_between(peak, BURST_SECONDS / (2 * wall_seconds + 1), 1);
	assert_between(prometheus_await_value(server, busiest), 0, 0);
}

/* A page on which an interval has passed without it, and which is not the one of its 0. */
static void await_end_of_burst(const struct prometheus *server, const char *name, uint64_t done_ns)
{
	prometheus_await_value(server,
			       test_format("bpfstat_thread_cpu_seconds_total{process=\"%s\"} > 0 "
					   "and bpfstat_thread_busiest_cpu_ratio == 0 "
					   "and on () bpfstat_snapshot_timestamp_seconds > %.3f",
					   name, (double)done_ns / NS_PER_SECOND));
}

static void both_servers_get_a_whole_burst_and_the_host_stays_within_its_cpus(void)
{
	const struct serving *serving = serving_start("-I 250 -e " ORACLE);
	const char *name = test_format("burst%d", serving->port);
	struct process *actor =
		actor_start("say=ready wait fork [ name=%s calls=%d spin=%d ] join say=done wait",
			    name, BURST_CALLS, BURST_SECONDS * 1000);
	struct witness *witness = witness_start("--tree -p %d", actor->pid);
	const struct prometheus servers[] = { prometheus_start(serving, 1, ""),
					      prometheus_start(serving, 2, "") };
	uint64_t start_ns, wall_ns, done_ns;

	for (size_t i = 0; i < ARRAY_SIZE(servers); i++)
		prometheus_await_value(&servers[i], "count_over_time(up[10m]) >= 2");
	start_ns = clock_ns(CLOCK_MONOTONIC);
	process_send(actor, "\n");
	process_await_condition(curl_finds, &(struct stray){ serving, name },
				"curl to see the burst");
	process_await(actor, &actor->out, "done");
	wall_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
	done_ns = clock_ns(CLOCK_REALTIME);

	for (size_t i = 0; i < ARRAY_SIZE(servers); i++) {
		await_end_of_burst(&servers[i], name, done_ns);
		check_burst(&servers[i], name, witness);
		check_host(&servers[i]);
		check_peak(&servers[i], name, (double)wall_ns / NS_PER_SECOND);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(both_servers_get_a_whole_burst_and_the_host_stays_within_its_cpus),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
