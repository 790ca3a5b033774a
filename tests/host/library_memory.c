// SPDX-License-Identifier: MIT
/* libbpfstat when memory runs out: an error, no word on either stream, and nothing left behind. */
#include <errno.h>
#include <limits.h>
#include <pwd.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "embedding/trials.h"
#include "lib/bpfstat.h"
#include "support/machine.h"
#include "support/scratch.h"

#define EVERY UINT_MAX
/* For work that repeats itself for each process or cgroup of the host, and for each tracepoint. */
#define SOME (trials_are_exhaustive() ? EVERY : 2)
#define FEW (trials_are_exhaustive() ? 50 : 2)
#define NO_SUCH_USER 1999999999
#define SMALL_TABLE 256
#define CONTAINER_ID "5eed00000123456789abcdef0123456789abcdef0123456789abcdef01234567"

struct scenario {
	struct bpfstat_options options;
	size_t event_count;
	bool only_opens;
	const char *spelling;     /* another of the second event */
	enum bpfstat_label label; /* that this thread's row must have, with this text */
	const char *text;
};

static bool has_value(const struct bpfstat_region *region)
{
	uint64_t value;

	return bpfstat_region_value(region, 0, &value) <= BPFSTAT_APPROXIMATE;
}

static bool measure(struct bpfstat_region *region)
{
	return trial_call(!bpfstat_region_begin(region)) && trial_call(!bpfstat_region_end(region));
}

static bool check_rows(const struct bpfstat_region *region, const struct scenario *scenario)
{
	const ssize_t count = bpfstat_region_row_count(region);
	bool has_own_row = false;

	for (ssize_t i = 0; i < count; i++) {
		const struct bpfstat_row *row = bpfstat_region_row(region, (size_t)i);
		const char *text = bpfstat_row_label(row, scenario->label);

		has_own_row |= row->tid == gettid() &&
			       (!scenario->text || (text && !strcmp(text, scenario->text)));
	}
	trial_expect(count < 0 || has_own_row, "this thread has its row and its label");
	return trial_call(count >= 0);
}

static void measure_all_threads(struct bpfstat *handle, const struct scenario *scenario)
{
	struct bpfstat_region *earlier = bpfstat_region_new(handle, BPFSTAT_ALL);
	struct bpfstat_region *later = NULL;
	bool works;

	if (!trial_call(earlier) || !measure(earlier) || !measure(earlier) ||
	    !check_rows(earlier, scenario)) {
		bpfstat_region_free(earlier);
		return;
	}
	later = bpfstat_region_new(handle, BPFSTAT_ALL);
	works = trial_call(later) && trial_call(!bpfstat_region_begin(later)) &&
		trial_call(!bpfstat_region_lap(later)) && trial_call(!bpfstat_region_end(later));
	if (later && !works)
		trial_expect(bpfstat_region_begin(later) == -ENOMEM &&
				     strstr(bpfstat_error(), "close it"),
			     "a later call fails too, and names the cure");
	trial_expect(has_value(earlier) && check_rows(earlier, scenario),
		     "a report stays readable");
	bpfstat_region_free(earlier);
	bpfstat_region_free(later);
}

static void use_handle(const void *context)
{
	const struct scenario *scenario = context;
	const struct bpfstat_options *options = &scenario->options;
	struct bpfstat *handle = bpfstat_open(options);
	struct bpfstat_region *own = NULL;

	if (!trial_call(handle))
		return;
	trial_expect(bpfstat_event_count(handle) == scenario->event_count, "it has its events");
	if (!options->whole_host && !options->cgroup) {
		own = bpfstat_region_new(handle, BPFSTAT_THREAD);
		trial_call(own);
	}
	if (!scenario->only_opens)
		measure_all_threads(handle, scenario);
	if (own)
		trial_expect(measure(own) && has_value(own), "a region of one thread works");
	if (own && !scenario->only_opens)
		trial_call(bpfstat_region_row_count(own) >= 0);
	if (scenario->spelling)
		trial_call(bpfstat_event_find(handle, scenario->spelling) == 1);
	bpfstat_close(handle);
	bpfstat_region_free(own);
}

static void try_scenario(struct scenario scenario, unsigned int most_repeats)
{
	require_root();
	scenario.options.size = sizeof(scenario.options);
	scenario.options.max_threads = scenario.options.whole_host ? 0 : SMALL_TABLE;
	trials_run(use_handle, &scenario, most_repeats);
}

/* It must be the first test. */
static void first_use_in_a_process(void)
{
	require_root();
	trials_run_unrehearsed(use_handle, &(struct scenario){ { sizeof(struct bpfstat_options),
								 "task-clock,page-faults",
								 .max_threads = SMALL_TABLE },
							       .event_count = 2,
							       .only_opens = true });
}

static void own_process_with_counters(void)
{
	try_scenario((struct scenario){ { .events = "task-clock,page-faults" }, .event_count = 2 },
		     EVERY);
}

static void tracepoint_and_group(void)
{
	try_scenario((struct scenario){ { .events = "task-clock,{faults,sched:sched_process_for?}",
					  .with_descendants = true },
					.event_count = 3,
					.only_opens = true,
					.spelling = "page-faults" },
		     SOME);
}

static void whole_host_with_waits_and_users(void)
{
	/* This loads all sources of names, as a failure of the first would. */
	getpwuid(NO_SUCH_USER);
	try_scenario((struct scenario){ { .events = "task-clock,runqueue-wait",
					  .whole_host = true,
					  .labels = BPFSTAT_LABEL_USER },
					.event_count = 2,
					.label = BPFSTAT_LABEL_USER,
					.text = "root" },
		     SOME);
}

static void commands_and_apps(void)
{
	try_scenario((struct scenario){ { .events = "task-clock",
					  .labels = BPFSTAT_LABEL_COMMAND | BPFSTAT_LABEL_APP },
					.event_count = 1,
					.label = BPFSTAT_LABEL_APP,
					.text = program_invocation_short_name },
		     SOME);
}

static void unmount_runtimes(UNUSED void *subject)
{
	umount("/var/lib");
}

/* Puts the test into a container's cgroup, and gives it a /var/lib of its own. */
static struct cgroup enter_container(void)
{
	const char *own = strstr(scratch_read("/proc/self/cgroup"), "0::/");
	const struct cgroup container =
		scratch_cgroup_below(scratch_cgroup(), "docker-" CONTAINER_ID ".scope");

	assert_non_null(own);
	own += strlen("0::");
	scratch_write_at_the_end(test_format("%s%.*s/cgroup.procs", cgroup_mount_point(),
					     (int)strcspn(own, "\n"), own),
				 "0");
	scratch_write(test_format("%s/cgroup.procs", container.folder), "0");
	assert_ok(unshare(CLONE_NEWNS));
	assert_ok(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	assert_ok(mount("none", "/var/lib", "tmpfs", 0, NULL));
	test_defer(unmount_runtimes, NULL);
	return container;
}

static void try_container(const char *target)
{
	try_scenario((struct scenario){ { .events = "task-clock",
					  .cgroup = target,
					  .labels = BPFSTAT_LABEL_CONTAINER },
					.event_count = 1,
					.label = BPFSTAT_LABEL_CONTAINER,
					.text = "short-of-memory" },
		     SOME);
}

static void container_by_dockers_name(void)
{
	require_root();
	enter_container();
	scratch_write("/var/lib/docker/containers/" CONTAINER_ID "/config.v2.json",
		      "{\"Name\": \"/short-of-memory\", \"Ports\": [80]}");
	try_container("short-of-memory");
}

static void container_of_nerdctl_by_its_path(void)
{
	const char *path;

	require_root();
	path = enter_container().path;
	scratch_write("/var/lib/containers/storage/vfs-containers/containers.json",
		      "[{\"id\": \"0\", \"names\": [\"a\"]}]");
	scratch_write("/var/lib/nerdctl/1935db59/names/default/short-of-memory", CONTAINER_ID);
	try_container(path);
}

struct question {
	const void *subject;
	const char *argument;
	const char *answer;
};

static void check_answer(const struct question *question, char *answer)
{
	if (trial_call(answer))
		trial_expect(!strcmp(answer, question->answer), "the text is whole");
	free(answer);
}

static void print_region(const void *context)
{
	const struct question *question = context;

	check_answer(question, bpfstat_region_text(question->subject, question->argument));
}

static void close_handle(void *handle)
{
	bpfstat_close(handle);
}

static void free_region(void *region)
{
	bpfstat_region_free(region);
}

static void every_format(void)
{
	static const char *const formats[] = { "table", "jsonl",    "csv",      "html",
					       "perf",  "perf-csv", "perf-json" };
	struct bpfstat_region *region;
	struct bpfstat *handle;

	require_root();
	handle = bpfstat_open(&(struct bpfstat_options){ sizeof(struct bpfstat_options),
							 .labels = BPFSTAT_LABEL_COMMAND |
								   BPFSTAT_LABEL_CGROUP });
	assert_non_null(handle);
	test_defer(close_handle, handle);
	region = bpfstat_region_new(handle, BPFSTAT_ALL);
	test_defer(free_region, region);
	assert_ok(bpfstat_region_begin(region));
	assert_ok(bpfstat_region_end(region));
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		trials_run(print_region,
			   &(struct question){ region, formats[i],
					       test_own(bpfstat_region_text(region, formats[i])) },
			   EVERY);
}

static void list_events(const void *context)
{
	const struct question *question = context;

	check_answer(question, bpfstat_list_events(question->argument));
}

static void list_of_events(void)
{
	require_root();
	trials_run(list_events,
		   &(struct question){ NULL, "pmu", test_own(bpfstat_list_events("pmu")) }, EVERY);
	trials_run(list_events,
		   &(struct question){ NULL, "sched*", test_own(bpfstat_list_events("sched*")) },
		   FEW);
}

static void open_with_misspelt_event(UNUSED const void *context)
{
	const struct bpfstat_options options = { sizeof(options), .events = "sched:sched_swtch" };

	trial_expect(!bpfstat_open(&options), "it is refused");
	if (errno == EINVAL)
		trial_expect(strstr(bpfstat_error(), "sched_switch"), "the hint is right");
	else
		trial_call(false);
}

static void misspelt_event(void)
{
	require_root();
	trials_run(open_with_misspelt_event, NULL, FEW);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(first_use_in_a_process),
		TEST(own_process_with_counters),
		TEST(tracepoint_and_group),
		TEST(whole_host_with_waits_and_users),
		TEST(commands_and_apps),
		TEST(container_by_dockers_name),
		TEST(container_of_nerdctl_by_its_path),
		TEST(every_format),
		TEST(list_of_events),
		TEST(misspelt_event),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
