// SPDX-License-Identifier: MIT
/* CPU time and peak memory at one size and at ten times that, which take turns. */
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/bench.h"
#include "bench/day.h"
#include "bench/fleet.h"
#include "support/always_on.h"

#define FACTOR 10
/* Past the first stored interval, which has every thread. */
#define ALWAYS_ON_MS 5200

struct cost {
	double cpu_ms;
	double peak_mb;
};

/* `scale` is 1 or FACTOR. */
typedef struct cost measurer(int scale);

static void compare(const char *what, measurer *measure, int rounds)
{
	struct {
		struct samples cpu_ms, peak_mb;
	} *sizes = test_own(calloc(2, sizeof(*sizes)));

	for (int i = 0; i < 2 * rounds; i++) {
		const struct cost cost = measure(i % 2 ? FACTOR : 1);

		samples_add(&sizes[i % 2].cpu_ms, cost.cpu_ms);
		samples_add(&sizes[i % 2].peak_mb, cost.peak_mb);
	}
	print_heading(what);
	print_samples("ms of CPU time", &sizes[0].cpu_ms);
	print_samples("the same at ten times the size", &sizes[1].cpu_ms);
	print_samples("MB at the peak, with any maps", &sizes[0].peak_mb);
	print_samples("the same at ten times the size", &sizes[1].peak_mb);
	print_ratio_target("times the CPU time", 1, &sizes[1].cpu_ms, &sizes[0].cpu_ms, FACTOR);
	print_ratio_target("times the memory", 1, &sizes[1].peak_mb, &sizes[0].peak_mb, FACTOR);
}

static double cpu_ms_of(const struct process *ended)
{
	struct timeval sum;

	timeradd(&ended->usage.ru_utime, &ended->usage.ru_stime, &sum);
	return (double)sum.tv_sec * 1e3 + (double)sum.tv_usec / 1e3;
}

/* A whole run, in which each of a crowd runs once. It must report about that many `rows`. */
static struct cost stat_cost(struct process *crowd, const char *options, const char *type, int rows)
{
	/* Through a small parent: a child of this program would start with its peak memory. */
	struct counting *counting =
		counting_spawn("sh -c '\"$@\"; exit' sh", "%s" ARMED_COMMAND, options);
	const struct report *report;
	const json_t *overhead;

	process_await(counting->process, &counting->process->out, "armed");
	crowd_wake(crowd);
	report = counting_stop(counting);
	process_release(crowd);
	assert_between(json_array_size(report_rows(report, .type = type)), 0.99 * rows, rows + 1);
	overhead = json_object_get(report->run, "overhead");
	return (struct cost){ cpu_ms_of(counting->process),
			      (double)(member_integer(overhead, "max_rss_bytes") +
				       member_integer(overhead, "map_bytes")) /
				      BYTES_PER_MB };
}

/* Each event needs a counter of its own. */
static struct cost stat_by_thread(int threads, int events)
{
	struct process *crowd = crowd_start(threads);
	const char *options = test_format("-p %d", crowd->pid);

	for (int i = 0; i < events; i++)
		options = test_format("%s -e software/config=2,name=faults%d/", options, i);
	return stat_cost(crowd, options, "thread", threads);
}

static struct cost stat_on_threads(int scale)
{
	return stat_by_thread(1000 * scale, 3);
}

static struct cost stat_on_events(int scale)
{
	return stat_by_thread(1000, 3 * scale);
}

static struct cost stat_on_cgroups(int scale)
{
	const int count = 200 * scale;
	const struct cgroup parent = scratch_cgroup();
	struct process *crowd;
	struct cost cost;

	for (int i = 0; i < count; i++)
		scratch_cgroup_below(parent, test_format("%d", i));
	crowd = actor_start("fork=%d [ cgroup=%s/# repeat [ hold calls=1 ] ] "
			    "repeat [ gather=%d say=asleep wait release ]",
			    count, parent.folder, count);
	cost = stat_cost(crowd, test_format("-G %s --by cgroup", parent.path), "cgroup", count);
	scratch_cgroup_remove(parent);
	return cost;
}

static struct cost cost_so_far(struct serving *serving, uint64_t since_cpu_ns)
{
	const struct cost cost = {
		(double)(reader_cpu_ns(serving->process) - since_cpu_ns) / NS_PER_MS,
		reader_peak_mb(serving->process),
	};

	serving_stop(serving);
	return cost;
}

/* From the first page on, since loading the hooks would hide the rest. */
static struct cost always_on_cost(struct fleet_shape shape)
{
	const struct fleet fleet = fleet_start(shape);
	struct serving *serving = always_on_start(scratch_folder(), "");
	const uint64_t cpu_start_ns = reader_cpu_ns(serving->process);
	struct cost cost;

	usleep(ALWAYS_ON_MS * 1000);
	assert_contains(reader_scrape(serving), "thread=\"busy-*\"");
	cost = cost_so_far(serving, cpu_start_ns);
	fleet_stop(fleet);
	return cost;
}

static struct cost always_on_threads(int scale)
{
	return always_on_cost((struct fleet_shape){ 10, 100 * scale, .busy = 10 * scale });
}

static struct cost always_on_cgroups(int scale)
{
	return always_on_cost((struct fleet_shape){ 200 * scale, 2, .busy = 1 });
}

void bench_scaling(int rounds)
{
	compare("stat: 1,000 threads", stat_on_threads, rounds);
	compare("stat: 3 events", stat_on_events, rounds);
	compare("stat --by cgroup: 200 cgroups", stat_on_cgroups, rounds);
	compare("always on: 1,000 threads, a tenth busy", always_on_threads, rounds);
	compare("always on: 200 busy cgroups", always_on_cgroups, rounds);
}

/* The folders of a tenth of a day, and of a whole one. */
static const char *histories[FACTOR + 1];

/* In a child, so that this program stays smaller than those that it measures. */
static void record_history(int scale)
{
	pid_t child;
	int status;

	histories[scale] = scratch_folder_on_disk();
	child = fork();
	if (!child) {
		day_record(histories[scale], DAY_INTERVALS / FACTOR * scale);
		_exit(0);
	}
	assert_ok(waitpid(child, &status, 0));
	assert_int_equal(status, 0);
}

static struct cost replay_cost(int scale, const char *options)
{
	const char *path = scratch_path("report");
	struct process *replay =
		process_run("bpfstat --replay %s %s -o %s", histories[scale], options, path);

	assert_status(replay, 0);
	assert_true(bytes_in(path) > DAY_APPS);
	return (struct cost){ cpu_ms_of(replay),
			      (double)replay->usage.ru_maxrss * 1024 / BYTES_PER_MB };
}

static struct cost replay_by_app(int scale)
{
	return replay_cost(scale, "--by app");
}

static struct cost page_by_thread(int scale)
{
	return replay_cost(scale, "--format html");
}

static bool has_one_file(void *folder)
{
	return !strcmp(process_output("sh -c 'ls %s | wc -l'", (char *)folder), "1\n");
}

/* The folder has links to the history, all of which the first stored interval drops. */
static struct cost start_and_retention(int scale)
{
	const char *folder = scratch_folder_on_disk();
	struct serving *serving;

	process_output("cp -al %s/. %s", histories[scale], folder);
	serving = always_on_start(folder, SERVE_TICK "--keep-bytes 1M");
	process_await_condition(has_one_file, (void *)folder, "the old files to be dropped");
	return cost_so_far(serving, 0);
}

void bench_scaling_hours(int rounds)
{
	record_history(1);
	record_history(FACTOR);
	compare("a replay --by app: 2.4 hours", replay_by_app, rounds);
	compare("the page by thread: 2.4 hours", page_by_thread, rounds);
	compare("serve's start, and dropping them: 2.4 hours", start_and_retention, rounds);
}
