// SPDX-License-Identifier: MIT
/*
 * bench [NAME...]: runs those benchmarks, or all. ROUNDS sets how often each repeats, and
 * OBSERVERS is a pattern for the rows of paired runs, such as 'bpfstat*'. A missed target is a
 * finding and not a failure: the exit status says only whether all could be measured.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/bench.h"
#include "support/machine.h"

static const struct benchmark {
	const char *name;
	void (*run)(int rounds);
	int rounds;
	const char *subject;
} benchmarks[] = {
	{ "switch", bench_switch, 10, "two threads in a pipe ping-pong on one CPU" },
	{ "tracepoints", bench_tracepoints, 10, "the same with every system call counted" },
	{ "create", bench_create, 8, "creating and joining threads and processes" },
	{ "labels", bench_labels, 150, "forking and running a program, with and without labels" },
	{ "startup", bench_startup, 40, "a whole run on `true`" },
	{ "attach", bench_attach, 10, "a whole run on a process of 4,000 threads" },
	{ "snapshot", bench_snapshot, 15, "one snapshot of many threads" },
	{ "region", bench_region, 60, "an empty region of libbpfstat" },
	{ "scaling", bench_scaling, 3, "ten times the threads, events and cgroups" },
	{ "scaling-hours", bench_scaling_hours, 3, "ten times the recorded hours" },
	{ "serve", bench_serve, 2, "the exporter with 10,000 threads, scraped every 15 s" },
	{ "always-on", bench_always_on, 3, "the same with states and a history; 1,000 are busy" },
	{ "record-size", bench_record_size, 1,
	  "a recording of 1,000 busy threads, and of 10,000 sleepers" },
	{ "record-cpu", bench_record_cpu, 3,
	  "the exporter with 1,000 busy threads, with and without --record" },
	{ "replay", bench_replay, 3, "a synthetic day of 1,000 busy threads, stored every 5 s" },
	{ "x86-switch", bench_guest_switch, 2, "the ping-pong, in instructions" },
	{ "x86-create", bench_guest_create, 3, "creating and joining threads, in instructions" },
	{ "x86-redis", bench_redis, 3, "Redis with 50 clients, in instructions" },
	{ "arm64-switch", bench_hardware_events, 2,
	  "the ping-pong with hardware events, in instructions" },
	{ "arm64-tracepoints", bench_tracepoints, 2,
	  "the ping-pong with every system call counted, in instructions" },
};

/* A benchmark whose name starts so runs in that guest, where a nanosecond is one instruction. */
static const struct guest {
	const char *prefix;
	const char *arguments; /* of tests/vm/run */
} guests[] = {
	{ "x86-", "--perf --bperf --add /usr/bin/redis-server --add /usr/bin/redis-benchmark "
		  "--add /usr/bin/redis-cli x86-icount" },
	{ "arm64-", "--perf arm64-pmu" },
};

static void clean_up(void)
{
	test_cleanup(NULL);
}

/* Boots the benchmark's guest, and runs this program there. Returns if it has none. */
static void move_to_guest(const char *name, long rounds)
{
	for (const struct guest *guest = guests; guest < guests + ARRAY_SIZE(guests); guest++) {
		if (strncmp(name, guest->prefix, strlen(guest->prefix)))
			continue;
		execl("/bin/sh", "sh", "-c",
		      test_format("exec tests/vm/run --add \"$0\" %s "
				  "\"ROUNDS=%ld OBSERVERS='$OBSERVERS' bench %s\"",
				  guest->arguments, rounds, name),
		      program_invocation_name, NULL);
		test_fail("cannot run sh: %s", strerror(errno));
	}
}

/* In a process of its own, so that a failure ends this benchmark alone. */
static bool run(const struct benchmark *benchmark)
{
	const long rounds = test_setting("ROUNDS", benchmark->rounds);
	pid_t child;
	int status;

	if (!machine_is_guest())
		printf("\n== %s: %s\n", benchmark->name, benchmark->subject);
	child = fork();
	if (!child) {
		atexit(clean_up);
		assert_between(rounds, 1, MAX_SAMPLES);
		if (!machine_is_guest())
			move_to_guest(benchmark->name, rounds);
		benchmark->run((int)rounds);
		exit(0);
	}
	if (child > 0 && waitpid(child, &status, 0) == child && !status)
		return true;
	fprintf(stderr, "bench: %s failed\n", benchmark->name);
	return false;
}

static const struct benchmark *find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(benchmarks); i++)
		if (!strcmp(benchmarks[i].name, name))
			return &benchmarks[i];
	fprintf(stderr, "bench: there is no benchmark '%s', but there are:\n", name);
	for (size_t i = 0; i < ARRAY_SIZE(benchmarks); i++)
		fprintf(stderr, "  %-18s %s\n", benchmarks[i].name, benchmarks[i].subject);
	exit(2);
}

static void describe_machine(void)
{
	struct utsname system;
	double load = 0;

	uname(&system);
	getloadavg(&load, 1);
	printf("Linux %s on %s, %d CPUs, load %.1f; +- is a 95%% confidence interval\n",
	       system.release, system.machine, machine_online_cpus(), load);
}

int main(int argc, char **argv)
{
	bool all_ran = true;

	for (int i = 1; i < argc; i++)
		find(argv[i]);
	if (geteuid()) {
		fputs("bench: counting needs root; run `sudo make bench`\n", stderr);
		return 1;
	}
	/* perf's numbers follow the locale. */
	setenv("LC_ALL", "C", 1);
	describe_machine();
	for (int i = 1; i < argc; i++)
		all_ran &= run(find(argv[i]));
	for (size_t i = 0; argc == 1 && i < ARRAY_SIZE(benchmarks); i++)
		all_ran &= run(&benchmarks[i]);
	return !all_ran;
}
