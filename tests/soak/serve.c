// SPDX-License-Identifier: MIT
/* The exporter for ten minutes, or SOAK_SECONDS, while threads, processes and cgroups come and go.
 */
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/scratch.h"
#include "support/serve.h"

#define ROUNDS_PER_LINE 30
#define THREADS_PER_ROUND 200
/* Less than 16 bytes for each thread of the second half of ten minutes. */
#define GROWTH_LIMIT_KB 512

struct footprint {
	uint64_t heap_kb;
	size_t descriptors;
	uint64_t slots;
};

struct soak {
	struct cgroup cgroup;
	struct process *names;
	struct serving *serving;
	struct witness *witness;
	uint64_t calls;
};

static size_t count_descriptors(pid_t pid)
{
	glob_t found;
	size_t count;

	assert_int_equal(glob(test_format("/proc/%d/fd/*", pid), 0, NULL, &found), 0);
	count = found.gl_pathc;
	globfree(&found);
	return count;
}

/* Threads of new names, processes that exec, a cgroup that comes and goes, and a rude client. */
static void churn(struct soak *soak, long round)
{
	const struct cgroup job = scratch_cgroup_below(soak->cgroup, test_format("job-%ld", round));
	const int rude = http_connect(soak->serving);

	process_send(soak->names, test_format("%d\n", THREADS_PER_ROUND));
	process_await(soak->names, &soak->names->out, "done");
	process_output("actor cgroup=%s sleep=1 fork=10 [ exec actor calls=1 ] join", job.folder);
	assert_ok(rmdir(job.folder));
	soak->calls += THREADS_PER_ROUND + 10;
	http_send(rude, "GET /met", strlen("GET /met"));
	close(rude);
}

static struct footprint measure(const struct soak *soak, const struct metrics *page)
{
	const pid_t pid = soak->serving->process->pid;

	return (struct footprint){ status_field(pid, "RssAnon", 10), count_descriptors(pid),
				   metrics_get(page, "bpfstat_table_used_slots")->units };
}

static void check_nothing_was_lost(const struct soak *soak, const struct metrics *page)
{
	const uint64_t missed = metrics_sum(page, "bpfstat_losses_total", "missed_switches");
	const uint64_t counted = metrics_sum(page, "bpfstat_host_events_total", ORACLE);

	printf("%" PRIu64 " of %" PRIu64 " calls counted, %" PRIu64 " switches missed\n", counted,
	       soak->calls, missed);
	/* A switch that the kernel withholds can take one thread's one call with it. */
	assert_between(counted,
		       soak->calls - witness_marks(soak->witness, .except_tid = soak->names->pid),
		       soak->calls);
	assert_int_equal(metrics_sum(page, "bpfstat_losses_total", ""), missed);
}

static void memory_and_descriptors_stay_flat_and_no_count_is_lost(void)
{
	const long rounds = test_setting("SOAK_SECONDS", 600);
	struct soak soak = { .cgroup = scratch_cgroup() };
	struct footprint halfway = { 0 }, last;
	const struct metrics *page;

	soak.names = actor_start("cgroup=%s exec many_names", soak.cgroup.folder);
	/* Series must expire many times over within the run. */
	soak.serving = serving_start("--expire-after %ldms -e page-faults," ORACLE " -G %s",
				     rounds * 50, soak.cgroup.path);
	soak.witness = witness_start("-G %s", soak.cgroup.path);
	page = serving_scrape(soak.serving);
	for (long round = 1; round <= rounds; round++) {
		churn(&soak, round);
		sleep(1);
		if (round % 5 == 0)
			page = serving_scrape(soak.serving);
		last = measure(&soak, page);
		if (round == (rounds + 1) / 2)
			halfway = last;
		if (round % ROUNDS_PER_LINE == 0)
			printf("round %ld: %" PRIu64 " kB of heap, %zu descriptors, %" PRIu64
			       " slots, %zu series\n",
			       round, last.heap_kb, last.descriptors, last.slots, page->count);
	}

	page = serving_settle(soak.serving);
	last = measure(&soak, page);
	check_nothing_was_lost(&soak, page);
	assert_between(last.heap_kb, 1, halfway.heap_kb + GROWTH_LIMIT_KB);
	/* The last scrape's connection may not be closed yet. */
	assert_between(last.descriptors, 1, halfway.descriptors + 1);
	assert_int_equal(last.slots, 1);
	serving_stop(soak.serving);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(memory_and_descriptors_stay_flat_and_no_count_is_lost),
	};

	setlinebuf(stdout);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
