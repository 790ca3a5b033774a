// SPDX-License-Identifier: MIT
#include "support/regions.h"

#include <glob.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "model/readings/measurement.h"
#include "support/procfs.h"
#include "support/scratch.h"

#define EXIT_REPEAT 75

static bool is_child;

static void must_work(bool has_worked, const char *call)
{
	if (!has_worked)
		test_fail("%s: %s", call, bpfstat_error());
}

static void close_handle(void *handle)
{
	bpfstat_close(handle);
}

struct bpfstat *regions_open_with(const struct bpfstat_options *options)
{
	struct bpfstat *handle;

	require_root();
	handle = bpfstat_open(options);
	must_work(handle, "bpfstat_open");
	test_defer(close_handle, handle);
	return handle;
}

size_t regions_event(const struct bpfstat *handle, const char *name)
{
	const int event = bpfstat_event_find(handle, name);

	must_work(event >= 0, "bpfstat_event_find");
	return (size_t)event;
}

static void free_region(void *region)
{
	bpfstat_region_free(region);
}

struct bpfstat_region *region_make(struct bpfstat *handle, enum bpfstat_scope scope)
{
	struct bpfstat_region *region = bpfstat_region_new(handle, scope);

	must_work(region, "bpfstat_region_new");
	test_defer(free_region, region);
	return region;
}

struct bpfstat_region *region_begun(struct bpfstat *handle, enum bpfstat_scope scope)
{
	struct bpfstat_region *region = region_make(handle, scope);

	region_begin(region);
	return region;
}

void region_begin(struct bpfstat_region *region)
{
	must_work(!bpfstat_region_begin(region), "bpfstat_region_begin");
}

void region_end(struct bpfstat_region *region)
{
	must_work(!bpfstat_region_end(region), "bpfstat_region_end");
}

void region_measure_calls(struct bpfstat_region *region, long calls)
{
	region_begin(region);
	region_work_calls(calls);
	region_end(region);
}

const char *region_text(const struct bpfstat_region *region, const char *format)
{
	char *text = bpfstat_region_text(region, format);

	must_work(text, "bpfstat_region_text");
	return test_own(text);
}

static const char *show(struct bpfstat_reading reading)
{
	return test_format("%" PRId64 " +- %" PRId64 ", %s (%s), counted %" PRIu64 " in %" PRIu64
			   " of %" PRIu64 " ns",
			   (int64_t)reading.value, (int64_t)reading.margin,
			   bpfstat_status_name(reading.status), reading.reason, reading.count,
			   reading.running_ns, reading.enabled_ns);
}

static struct bpfstat_reading if_consistent(struct bpfstat_reading reading)
{
	const bool has_value = reading.status <= BPFSTAT_APPROXIMATE;
	const bool claims_truth = reading.value == reading.count && !reading.margin &&
				  !*reading.reason && reading.enabled_ns == reading.running_ns;

	if (has_value == (reading.value == BPFSTAT_UNKNOWN) ||
	    (reading.status == BPFSTAT_EXACT ? !claims_truth : has_value && !*reading.reason))
		test_fail("a reading contradicts itself: %s", show(reading));
	return reading;
}

struct bpfstat_reading region_read(const struct bpfstat_region *region, size_t event)
{
	struct bpfstat_reading reading;
	uint64_t value;

	must_work(!bpfstat_region_reading(region, event, &reading), "bpfstat_region_reading");
	assert_int_equal(bpfstat_region_value(region, event, &value), reading.status);
	assert_int_equal(value, reading.value);
	return if_consistent(reading);
}

struct bpfstat_reading region_read_row(const struct bpfstat_row *row, size_t event)
{
	struct bpfstat_reading reading;

	must_work(!bpfstat_row_reading(row, event, &reading), "bpfstat_row_reading");
	return if_consistent(reading);
}

static size_t row_count(const struct bpfstat_region *region)
{
	const ssize_t count = bpfstat_region_row_count(region);

	must_work(count >= 0, "bpfstat_region_row_count");
	return (size_t)count;
}

const struct bpfstat_row *region_find_row(const struct bpfstat_region *region, pid_t tid)
{
	for (size_t i = 0; i < row_count(region); i++)
		if (bpfstat_region_row(region, i)->tid == tid)
			return bpfstat_region_row(region, i);
	return NULL;
}

const struct bpfstat_row *region_row_of(const struct bpfstat_region *region, pid_t tid)
{
	const struct bpfstat_row *row = region_find_row(region, tid);

	if (!row)
		test_fail("thread %d has no row:\n%s", tid, region_text(region, "table"));
	return row;
}

bool region_reading_allows(struct bpfstat_reading reading, uint64_t low, uint64_t high)
{
	return reading.value == BPFSTAT_UNKNOWN ||
	       (add_saturating(reading.value, reading.margin) >= low &&
		subtract_saturating(reading.value, reading.margin) <= high);
}

bool check_honest(const char *name, struct bpfstat_reading reading, uint64_t low, uint64_t high,
		  const char *file, int line)
{
	const bool is_excused = !machine_is_guest() && !strcmp(reading.reason, "missed-switch");

	if (!region_reading_allows(reading, low, high) ||
	    (reading.status != BPFSTAT_EXACT && !is_excused))
		test_fail("%s:%d: %s is %s; the truth is from %" PRIu64 " to %" PRIu64, file, line,
			  name, show(reading), low, high);
	return reading.status == BPFSTAT_EXACT;
}

void regions_repeat(const char *file, int line)
{
	if (is_child)
		_exit(EXIT_REPEAT);
	test_repeat("%s:%d: a reading is marked missed-switch", file, line);
}

void assert_rows_add_up(const struct bpfstat *handle, const struct bpfstat_region *region)
{
	for (size_t event = 0; event < bpfstat_event_count(handle); event++) {
		struct bpfstat_reading rest = region_read(region, event);

		for (size_t i = 0; i < row_count(region); i++) {
			const struct bpfstat_reading part =
				region_read_row(bpfstat_region_row(region, i), event);

			rest.count -= part.count;
			rest.enabled_ns -= part.enabled_ns;
			rest.running_ns -= part.running_ns;
		}
		if (rest.count || rest.enabled_ns || rest.running_ns)
			test_fail("the rows' %s does not add up:\n%s",
				  bpfstat_event_name(handle, event), region_text(region, "jsonl"));
	}
}

struct bpfstat_reading region_states(const struct bpfstat *handle,
				     const struct bpfstat_region *region,
				     const struct bpfstat_row *row)
{
	struct bpfstat_reading sum = { .reason = "" };

	for (char *names = test_format("task-clock," EVERY_WAIT); names;) {
		const size_t event = regions_event(handle, strsep(&names, ","));
		const struct bpfstat_reading part =
			row ? region_read_row(row, event) : region_read(region, event);

		sum.value = add_saturating(sum.value, part.value);
		sum.margin = add_saturating(sum.margin, part.margin);
		if (part.status > sum.status) {
			sum.status = part.status;
			sum.reason = part.reason;
		}
	}
	return sum;
}

void regions_in_child(void (*body)(void *context), void *context)
{
	pid_t child;
	int status;

	require_root();
	child = fork();
	assert_ok(child);
	if (!child) {
		/* Or a failure would go on to the next test, in both processes. */
		setenv("CMOCKA_TEST_ABORT", "1", 1);
		setvbuf(stdout, NULL, _IONBF, 0);
		setvbuf(stderr, NULL, _IONBF, 0);
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		is_child = true;
		body(context);
		_exit(0);
	}
	assert_ok(waitpid(child, &status, 0));
	if (WIFSIGNALED(status))
		test_fail("the child was ended by a signal: %s", strsignal(WTERMSIG(status)));
	if (WEXITSTATUS(status) == EXIT_REPEAT)
		regions_repeat(__FILE__, __LINE__);
	assert_int_equal(WEXITSTATUS(status), 0);
}

pid_t regions_reader(void)
{
	pid_t tid = 0;
	glob_t found;

	assert_int_equal(glob("/proc/self/task/*/comm", 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (!strcmp(scratch_read(found.gl_pathv[i]), "bpfstat\n"))
			tid = (pid_t)strtol(found.gl_pathv[i] + strlen("/proc/self/task/"), NULL,
					    10);
	globfree(&found);
	assert_true(tid > 0);
	return tid;
}

static void or_abort(bool has_worked, const char *call)
{
	if (has_worked)
		return;
	perror(call);
	abort();
}

void region_work_calls(long count)
{
	struct itimerval timer;

	while (count--)
		getitimer(ITIMER_REAL, &timer);
}

void region_work_faults(long count)
{
	const size_t page = (size_t)getpagesize(), size = (size_t)count * page;
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	or_abort(pages != MAP_FAILED, "mmap");
	madvise(pages, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += page)
		((volatile char *)pages)[at] = 1;
	munmap(pages, size);
}

void region_work_spin(uint64_t cpu_ns)
{
	const uint64_t until_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + cpu_ns;

	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < until_ns)
		continue;
}

void region_work_on(int cpu)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	or_abort(!sched_setaffinity(0, sizeof(one), &one), "sched_setaffinity");
}

pthread_t region_work_start(void *(*work)(void *context), void *context)
{
	pthread_t thread;

	or_abort(!pthread_create(&thread, NULL, work, context), "pthread_create");
	return thread;
}

static void *make_calls(void *count)
{
	region_work_calls((long)count);
	return (void *)(long)gettid();
}

pid_t region_work_in_thread(long calls)
{
	void *tid;

	pthread_join(region_work_start(make_calls, (void *)calls), &tid);
	/* A join returns before the thread's last switch. */
	while (!tgkill(getpid(), (pid_t)(long)tid, 0))
		sched_yield();
	return (pid_t)(long)tid;
}
