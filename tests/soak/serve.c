// SPDX-License-Identifier: MIT
/*
 * The always-on setup for ten minutes, or SOAK_SECONDS, while threads, command lines and cgroups
 * come and go, and the history outgrows its folder. The host should be otherwise quiet.
 */
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/always_on.h"
#include "support/replays.h"
#include "support/scratch.h"

#define CALLS_OF_CGROUP "bpfstat_cgroup_events_total{cgroup=\"%s\",event=\"" ORACLE "\"}"

#define FEWEST_ROUNDS 60
#define ROUNDS_PER_LINE 30
#define ROUNDS_PER_SCRAPE 5
#define THREADS_PER_ROUND 200
#define COMMANDS_PER_ROUND 50
#define CALLS_PER_ROUND (THREADS_PER_ROUND + COMMANDS_PER_ROUND)
/* The folder has room for about a third of what the rounds write. */
#define KEPT_BYTES_PER_ROUND 4000
/* Less than 16 bytes for each thread and process of the second half of ten minutes. */
#define GROWTH_LIMIT_KB 1024

struct footprint {
	uint64_t heap_kb;
	size_t descriptors;
	uint64_t history_bytes;
	uint64_t oldest_file; /* its number; 0 if there is none yet */
};

struct soak {
	long rounds;
	struct cgroup cgroup;
	const char *folder;
	struct process *names;
	struct serving *serving;
	struct witness *witness;
};

/* Threads of new names, programs of new command lines in a new cgroup, and a rude client. */
static void churn(const struct soak *soak, long round)
{
	const struct cgroup job =
		scratch_cgroup_below(soak->cgroup, test_format("job-%ld.service", round));
	const int rude = http_connect(soak->serving);

	process_send(soak->names, test_format("%d\n", THREADS_PER_ROUND));
	process_await(soak->names, &soak->names->out, "done");
	process_output("actor cgroup=%s sleep=1 fork=%d [ exec=text actor calls=1 say=%ld-# ] join",
		       job.folder, COMMANDS_PER_ROUND, round);
	assert_ok(rmdir(job.folder));
	http_send(rude, "GET /met", strlen("GET /met"));
	close(rude);
}

static size_t count_descriptors(pid_t pid)
{
	glob_t found;
	size_t count;

	assert_int_equal(glob(test_format("/proc/%d/fd/*", pid), 0, NULL, &found), 0);
	count = found.gl_pathc;
	globfree(&found);
	return count;
}

/* Old files are dropped before a new frame is written, so from the newest on, none is counted
 * beside what replaced it. */
static void measure_history(const char *folder, struct footprint *footprint)
{
	const char *prefix = test_format("%s/bpfstat-", folder);
	struct stat status;
	glob_t found;

	if (glob(test_format("%s*.rec", prefix), 0, NULL, &found))
		return;
	for (size_t i = found.gl_pathc; i--;)
		if (!stat(found.gl_pathv[i], &status))
			footprint->history_bytes += (uint64_t)status.st_size;
	footprint->oldest_file = strtoull(found.gl_pathv[0] + strlen(prefix), NULL, 10);
	globfree(&found);
}

static struct footprint measure(const struct soak *soak)
{
	const pid_t pid = soak->serving->process->pid;
	struct footprint footprint = { status_field(pid, "RssAnon", 10),
				       .descriptors = count_descriptors(pid) };

	measure_history(soak->folder, &footprint);
	assert_between(footprint.history_bytes, 0, soak->rounds * KEPT_BYTES_PER_ROUND);
	return footprint;
}

/* Returns the most heap and descriptors that these rounds had. */
static struct footprint run_rounds(const struct soak *soak, long first, long last)
{
	struct footprint most = { 0 };

	for (long round = first; round <= last; round++) {
		struct footprint now;

		churn(soak, round);
		sleep(1);
		if (round % ROUNDS_PER_SCRAPE == 0)
			serving_scrape(soak->serving);
		now = measure(soak);
		most.heap_kb = MAX(most.heap_kb, now.heap_kb);
		most.descriptors = MAX(most.descriptors, now.descriptors);
		if (round % ROUNDS_PER_LINE == 0)
			printf("round %ld: %" PRIu64 " kB of heap, %zu descriptors, %" PRIu64
			       " bytes of history from file %" PRIu64 " on\n",
			       round, now.heap_kb, now.descriptors, now.history_bytes,
			       now.oldest_file);
	}
	return most;
}

static size_t threads_of_host(void)
{
	return strtoul(strchr(scratch_read("/proc/loadavg"), '/') + 1, NULL, 10);
}

/* Only the series of the cgroup that stays has never expired. Others may call the oracle too. */
static void check_page(const struct soak *soak, const struct metrics *page)
{
	const uint64_t missed = metrics_sum(page, "bpfstat_losses_total", "missed_switches");
	const uint64_t counted = metrics_get(page, CALLS_OF_CGROUP, soak->cgroup.path)->units;
	const uint64_t calls = (uint64_t)soak->rounds * THREADS_PER_ROUND;
	/* A switch that the kernel withholds can take one thread's one call with it. */
	const size_t marks = witness_marks(soak->witness, .except_tid = soak->names->pid);

	printf("%" PRIu64 " of %" PRIu64 " threads' calls counted, %" PRIu64 " switches missed\n",
	       counted, calls, missed);
	assert_between(counted + marks, calls, calls + marks);
	assert_true(metrics_sum(page, "bpfstat_host_events_total", ORACLE) + marks >=
		    (uint64_t)soak->rounds * CALLS_PER_ROUND);
	assert_int_equal(metrics_sum(page, "bpfstat_losses_total", ""), missed);
	assert_between(metrics_get(page, "bpfstat_table_used_slots")->units, 1,
		       threads_of_host() + CALLS_PER_ROUND);
}

/* Of the jobs that are whole in both. Returns how many those are. */
static long compare_jobs(const struct soak *soak, const struct metrics *page,
			 const struct report *history)
{
	long compared = 0;

	for (long round = soak->rounds - ROUNDS_PER_SCRAPE; round <= soak->rounds; round++) {
		const char *path = test_format("%s/job-%ld.service", soak->cgroup.path, round);
		const struct metric_sample *served = metrics_find(page, CALLS_OF_CGROUP, path);

		if (!served)
			continue;
		assert_int_equal(rows_count(report_row(history, .cgroup = path), ORACLE),
				 served->units);
		compared++;
	}
	return compared;
}

/* Reading a report checks that its rows add up to its total. */
static void check_history(const struct soak *soak, const struct metrics *page, uint64_t dropped)
{
	const struct replayed cgroups = bpfstat_replay("%s --by cgroup", soak->folder);
	const struct replayed commands = bpfstat_replay("%s --by command", soak->folder);
	const uint64_t kept = rows_count(report_total(cgroups.report), ORACLE);
	const char *last_round = test_format("command=actor calls=1 say=%ld-*", soak->rounds);

	printf("%" PRIu64 " files dropped; the others have %" PRIu64 " calls\n", dropped, kept);
	assert_true(dropped > 0);
	assert_between(kept, CALLS_PER_ROUND,
		       metrics_sum(page, "bpfstat_host_events_total", ORACLE) - 1);
	assert_lacks(cgroups.warnings, "damaged");
	assert_int_equal(json_array_size(cgroups.lapses), 0);
	assert_true(compare_jobs(soak, page, cgroups.report) > 0);
	assert_row_count(commands.report, report_rows(commands.report, .label = last_round),
			 COMMANDS_PER_ROUND);
}

static void footprint_stays_flat_and_no_count_is_lost(void)
{
	const long rounds = test_setting("SOAK_SECONDS", 600);
	struct soak soak = { rounds, scratch_cgroup(), .folder = scratch_folder_on_disk() };
	struct footprint early, late;
	const struct metrics *page;

	assert_true(rounds >= FEWEST_ROUNDS);
	soak.names = actor_start("cgroup=%s exec many_names", soak.cgroup.folder);
	/* Series must expire many times over. */
	soak.serving = always_on_start(
		soak.folder,
		test_format("--expire-after %ldms --keep-bytes %ld -e page-faults," ORACLE,
			    rounds * 50, rounds * KEPT_BYTES_PER_ROUND));
	soak.witness = witness_start("-G %s", soak.cgroup.path);
	serving_scrape(soak.serving);
	early = run_rounds(&soak, 1, rounds / 2);
	late = run_rounds(&soak, rounds / 2 + 1, rounds);
	assert_between(late.heap_kb, 1, early.heap_kb + GROWTH_LIMIT_KB);
	/* A scrape's connection may not be closed yet, or a file of the history be looked at. */
	assert_between(late.descriptors, 1, early.descriptors + 2);

	page = serving_settle(soak.serving);
	late = measure(&soak);
	serving_stop(soak.serving);
	check_page(&soak, page);
	check_history(&soak, page, late.oldest_file - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(footprint_stays_flat_and_no_count_is_lost),
	};

	setlinebuf(stdout);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
