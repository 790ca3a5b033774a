// SPDX-License-Identifier: MIT
/* The library's calls when they are misused: each gives its errno, the cause and the cure. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/regions.h"

/* `cause` is in the message, before the cure. Neighbours differ in it, so a stale one fails. */
#define assert_refused(call, errnum, cause) \
	(errno = 0, check_refusal(#call, (call) == -(errnum), errnum, cause, __LINE__))
#define assert_refused_null(call, errnum, cause) \
	(errno = 0, check_refusal(#call, !(call), errnum, cause, __LINE__))
#define assert_bad_options(errnum, cause, ...) \
	assert_refused_null(bpfstat_open(REGIONS_OPTIONS(__VA_ARGS__)), errnum, cause)

static void check_refusal(const char *call, bool has_failed, int errnum, const char *cause,
			  int line)
{
	const int found = errno;
	const char *message = bpfstat_error();
	const char *at = strstr(message, cause), *cure = at ? strstr(at, "; ") : NULL;

	if (!has_failed || found != errnum || !cure || !cure[2] || strpbrk(message, "\n\033"))
		test_fail("line %d: %s has %s with errno %d, where %d and \"%s\" are due: %s", line,
			  call, has_failed ? "failed" : "not failed so", found, errnum, cause,
			  message);
}

static struct bpfstat_region *measured(struct bpfstat *handle, enum bpfstat_scope scope)
{
	struct bpfstat_region *region = region_begun(handle, scope);

	region_work_calls(7);
	region_end(region);
	return region;
}

static void null_is_refused_or_ignored(void)
{
	struct bpfstat *handle = regions_open(.events = ORACLE);
	struct bpfstat_region *region = measured(handle, BPFSTAT_ALL);
	struct bpfstat_reading reading;
	uint64_t value = 0;

	assert_refused_null(bpfstat_region_new(NULL, BPFSTAT_ALL), EINVAL, "handle is NULL");
	assert_refused(bpfstat_region_begin(NULL), EINVAL, "region is NULL");
	assert_refused(bpfstat_fd(NULL), EINVAL, "handle is NULL");
	assert_refused(bpfstat_region_end(NULL), EINVAL, "region is NULL");
	assert_refused(bpfstat_event_find(NULL, "cs"), EINVAL, "handle is NULL");
	assert_refused(bpfstat_region_reset(NULL), EINVAL, "region is NULL");
	assert_refused_null(bpfstat_event_name(NULL, 0), EINVAL, "handle is NULL");
	assert_refused(bpfstat_region_lap(NULL), EINVAL, "region is NULL");
	assert_refused_null(bpfstat_event_unit(NULL, 0, NULL), EINVAL, "handle is NULL");
	assert_refused(bpfstat_region_set_name(NULL, "x"), EINVAL, "region is NULL");
	assert_refused(bpfstat_region_set_name(region, NULL), EINVAL, "name is NULL");
	assert_refused(bpfstat_region_reading(NULL, 0, &reading), EINVAL, "region is NULL");
	assert_refused(bpfstat_region_reading(region, 0, NULL), EINVAL, "reading is NULL");
	assert_refused(bpfstat_region_row_count(NULL), EINVAL, "region is NULL");
	assert_refused(bpfstat_event_find(handle, NULL), EINVAL, "name is NULL");
	assert_refused_null(bpfstat_region_row(NULL, 0), EINVAL, "region is NULL");
	assert_refused(bpfstat_row_reading(NULL, 0, &reading), EINVAL, "row is NULL");
	assert_refused_null(bpfstat_region_text(NULL, NULL), EINVAL, "region is NULL");
	assert_refused(bpfstat_row_reading(bpfstat_region_row(region, 0), 0, NULL), EINVAL,
		       "reading is NULL");
	assert_refused(bpfstat_region_print(NULL, stdout, NULL), EINVAL, "region is NULL");
	assert_refused(bpfstat_region_print(region, NULL, NULL), EINVAL, "stream is NULL");

	assert_int_equal(bpfstat_region_value(NULL, 0, &value), BPFSTAT_NOT_COUNTED);
	assert_int_equal(value, BPFSTAT_UNKNOWN);
	assert_int_equal(bpfstat_event_count(NULL), 0);
	assert_int_equal(bpfstat_region_elapsed_ns(NULL), 0);
	assert_null(bpfstat_row_label(NULL, BPFSTAT_LABEL_CGROUP));
	bpfstat_region_free(NULL);
	bpfstat_close(NULL);
}

static void no_options_mean_the_default_events(void)
{
	struct bpfstat *handle = regions_open_with(NULL);

	assert_int_equal(regions_event(handle, "task-clock"), 0);
	assert_counted_between(region_read(measured(handle, BPFSTAT_THREAD), 0), 1, INT64_MAX);
}

static void options_of_an_older_or_a_newer_header_are_understood(void)
{
	struct bpfstat_options older;
	struct {
		struct bpfstat_options known;
		uint64_t later;
	} newer = { { .size = sizeof(newer), .events = ORACLE }, 0 };

	/* What lies behind an older struct is anything. */
	memset(&older, 0xff, sizeof(older));
	older.size = offsetof(struct bpfstat_options, pids);
	older.events = ORACLE;
	assert_counted(region_read(measured(regions_open_with(&older), BPFSTAT_THREAD), 0), 7);
	assert_counted(region_read(measured(regions_open_with(&newer.known), BPFSTAT_THREAD), 0),
		       7);

	newer.later = 1;
	assert_refused_null(bpfstat_open(&newer.known), E2BIG, "does not know");
	older.size = 0;
	assert_refused_null(bpfstat_open(&older), EINVAL, "size is 0");
	older.size = sizeof(size_t);
	assert_refused_null(bpfstat_open(&older), EINVAL, "size is 8");
	older.size = SIZE_MAX;
	assert_refused_null(bpfstat_open(&older), EINVAL, "size is 18446744073709551615");
}

static void bad_options_are_refused(void)
{
	const pid_t own = getpid(), zero = 0, negative = -5;

	require_root();
	assert_bad_options(EINVAL, "pid_count is 0", .pids = &own);
	assert_bad_options(EINVAL, "pids is NULL", .pid_count = 1);
	assert_bad_options(EINVAL, "pid_count is 18446", .pids = &own, .pid_count = SIZE_MAX);
	assert_bad_options(EINVAL, "0 is no process", .pids = &zero, .pid_count = 1);
	assert_bad_options(EINVAL, "-5 is no process", .pids = &negative, .pid_count = 1);
	assert_bad_options(EINVAL, "different targets", .cgroup = "/", .whole_host = 1);
	assert_bad_options(EINVAL, "with_descendants", .whole_host = 1, .with_descendants = 1);
	assert_bad_options(EINVAL, "different targets", .pids = &own, .pid_count = 1,
			   .cgroup = "/");
	assert_bad_options(EINVAL, "cgroup must have", .cgroup = "");
	assert_bad_options(EINVAL, "no label", .labels = 1U << 8);
	assert_bad_options(EINVAL, "cgroup must have", .cgroup = test_format("%*s", PATH_MAX, ""));
	assert_bad_options(EINVAL, "max_threads", .max_threads = UINT_MAX);
	assert_bad_options(EINVAL, "interval_ns", .interval_ns = 1000);
	assert_bad_options(EINVAL, "events has more", .events = test_format("%*s", 1 << 20, ""));
	assert_bad_options(EINVAL, "interval_ns", .interval_ns = UINT64_MAX);
}

static void bad_events_and_absent_targets_are_refused(void)
{
	const pid_t absent = INT_MAX;

	require_root();
	assert_bad_options(EINVAL, "task-clok", .events = "task-clok");
	assert_bad_options(EINVAL, "expected an event", .events = "");
	assert_bad_options(EINVAL, "{", .events = "{cs");
	assert_bad_options(EINVAL, "no_such_call", .events = "syscalls:no_such_call");
	assert_bad_options(EINVAL, "[2J", .events = "\033[2J\n");
	assert_bad_options(EINVAL, "nonsense", .events = "cs", .reference = "nonsense");
	assert_bad_options(ESRCH, "2147483647", .pids = &absent, .pid_count = 1);
	assert_bad_options(ENOENT, "no-such-cgroup", .cgroup = "/bpfstat-test-no-such-cgroup");
}

static void events_are_found_by_any_spelling_and_have_units(void)
{
	struct bpfstat *handle = regions_open(.events = "cs,task-clock,disk-read-bytes");
	const char *list = test_own(bpfstat_list_events("*-wait"));
	double scale = 0;

	assert_int_equal(bpfstat_event_count(handle), 3);
	assert_string_equal(bpfstat_event_name(handle, 0), "cs");
	assert_int_equal(bpfstat_event_find(handle, "context-switches"), 0);
	assert_string_equal(bpfstat_event_unit(handle, 0, NULL), "");
	assert_string_equal(bpfstat_event_unit(handle, 1, &scale), "ns");
	assert_between(scale, 1, 1);
	assert_string_equal(bpfstat_event_unit(handle, 2, NULL), "bytes");
	assert_contains(list, "futex-wait\n");
	assert_lacks(list, "task-clock");
	assert_refused(bpfstat_event_find(handle, "page-faults"), ENOENT, "page-faults");
	assert_refused_null(bpfstat_event_name(handle, 3), EINVAL, "no event 3");
	assert_refused_null(bpfstat_event_unit(handle, 4, &scale), EINVAL, "no event 4");
	assert_string_equal(bpfstat_status_name(BPFSTAT_NOT_COUNTED), "not-counted");
	assert_string_equal(bpfstat_status_name((enum bpfstat_status)99), "");
}

static void calls_out_of_order_are_refused_and_spoil_nothing(void)
{
	struct bpfstat *handle = regions_open(.events = ORACLE);

	for (enum bpfstat_scope scope = BPFSTAT_THREAD; scope <= BPFSTAT_ALL; scope++) {
		struct bpfstat_region *region = region_make(handle, scope);
		struct bpfstat_reading reading;

		assert_refused(bpfstat_region_reading(region, 0, &reading), ENODATA, "nothing");
		assert_int_equal(reading.status, BPFSTAT_NOT_COUNTED);
		assert_int_equal(reading.value, BPFSTAT_UNKNOWN);
		assert_refused(bpfstat_region_end(region), EINVAL, "has not begun");
		assert_refused(bpfstat_region_row_count(region), ENODATA, "nothing");
		assert_refused(bpfstat_region_lap(region), EINVAL,
			       scope == BPFSTAT_ALL ? "has not begun" : "BPFSTAT_ALL");
		region_begin(region);
		region_work_calls(3);
		assert_refused_null(bpfstat_region_text(region, NULL), ENODATA, "nothing");
		assert_refused(bpfstat_region_begin(region), EALREADY, "has begun already");
		region_work_calls(40);
		region_end(region);
		assert_refused(bpfstat_region_end(region), EINVAL, "has not begun");
		assert_counted(region_read(region, 0), 43);
	}
}

struct stranger {
	struct bpfstat_region *region;
	bool has_heard_of_failure;
	int result;
	char message[512];
};

static void *end_region(void *context)
{
	struct stranger *stranger = context;

	stranger->has_heard_of_failure = *bpfstat_error();
	stranger->result = bpfstat_region_end(stranger->region);
	snprintf(stranger->message, sizeof(stranger->message), "%s", bpfstat_error());
	return NULL;
}

static void only_a_region_of_all_threads_can_be_ended_by_another(void)
{
	struct bpfstat *handle = regions_open(.events = ORACLE);
	struct stranger own = { .region = region_begun(handle, BPFSTAT_THREAD) };
	struct stranger all = { .region = region_begun(handle, BPFSTAT_ALL) };

	assert_int_equal(bpfstat_fd(NULL), -EINVAL);
	region_work_calls(7);
	pthread_join(region_work_start(end_region, &own), NULL);
	pthread_join(region_work_start(end_region, &all), NULL);
	region_work_calls(80);
	region_end(own.region);

	assert_int_equal(own.result, -EINVAL);
	assert_contains(own.message, "another thread has begun this region; ");
	assert_counted(region_read(own.region, 0), 87);
	assert_int_equal(all.result, 0);
	assert_counted(region_read(all.region, 0), 7);
	/* Each thread has its own last failure. */
	assert_false(own.has_heard_of_failure);
	assert_contains(bpfstat_error(), "handle is NULL");
}

static void after_the_close_a_region_can_be_read_and_no_more(void)
{
	require_root();
	for (enum bpfstat_scope scope = BPFSTAT_THREAD; scope <= BPFSTAT_ALL; scope++) {
		struct bpfstat *handle = bpfstat_open(
			REGIONS_OPTIONS(.events = ORACLE, .labels = BPFSTAT_LABEL_COMMAND));
		struct bpfstat_region *ended = measured(handle, scope);
		struct bpfstat_region *begun = region_begun(handle, scope);

		bpfstat_close(handle);
		assert_refused(bpfstat_region_begin(ended), EBADF, "closed");
		assert_refused(bpfstat_region_row_count(begun), ENODATA, "nothing");
		assert_refused(bpfstat_region_end(begun), EBADF, "closed");
		assert_counted(region_read(ended, 0), 7);
		assert_counted(region_read_row(region_row_of(ended, gettid()), 0), 7);
		assert_exact(report_total(report_parse(region_text(ended, "jsonl"))), ORACLE, 7);
		if (scope == BPFSTAT_THREAD)
			continue;
		assert_contains(
			bpfstat_row_label(region_row_of(ended, gettid()), BPFSTAT_LABEL_COMMAND),
			"library_calls");
		assert_refused(bpfstat_region_reset(NULL), EINVAL, "NULL");
		assert_refused(bpfstat_region_lap(begun), EBADF, "closed");
	}
}

static void bad_scope_index_name_format_and_stream_are_refused(void)
{
	struct bpfstat *handle = regions_open(.events = ORACLE);
	struct bpfstat *of_host = regions_open(.events = "cs", .whole_host = 1);
	struct bpfstat_region *region = measured(handle, BPFSTAT_THREAD);
	struct bpfstat_reading reading;
	FILE *full = fopen("/dev/full", "we");
	const int result = bpfstat_region_print(region, full, NULL);

	fclose(full);
	assert_int_equal(result, -ENOSPC);
	assert_contains(bpfstat_error(), "cannot write");
	assert_refused_null(bpfstat_region_new(handle, (enum bpfstat_scope)2), EINVAL, "scope");
	assert_refused_null(bpfstat_region_new(of_host, BPFSTAT_THREAD), EINVAL, "default target");
	assert_refused(bpfstat_region_reading(region, 1, &reading), EINVAL, "no event 1");
	assert_refused_null(bpfstat_region_row(region, 1), ERANGE, "no such row");
	assert_refused(bpfstat_row_reading(bpfstat_region_row(region, 0), SIZE_MAX, &reading),
		       EINVAL, "no event 18446");
	assert_int_equal(reading.value, BPFSTAT_UNKNOWN);
	assert_refused_null(bpfstat_region_text(region, "xml"), EINVAL, "no format 'xml'");
	assert_contains(bpfstat_error(), "perf-json");
	assert_refused(bpfstat_region_print(region, stdout, ""), EINVAL, "no format ''");
	assert_refused(bpfstat_region_set_name(region, test_format("%256s", "")), ENAMETOOLONG,
		       "255");
	assert_int_equal(bpfstat_region_set_name(region, test_format("%255s", "")), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(null_is_refused_or_ignored),
		TEST(no_options_mean_the_default_events),
		TEST(options_of_an_older_or_a_newer_header_are_understood),
		TEST(bad_options_are_refused),
		TEST(bad_events_and_absent_targets_are_refused),
		TEST(events_are_found_by_any_spelling_and_have_units),
		TEST(calls_out_of_order_are_refused_and_spoil_nothing),
		TEST(only_a_region_of_all_threads_can_be_ended_by_another),
		TEST(after_the_close_a_region_can_be_read_and_no_more),
		TEST(bad_scope_index_name_format_and_stream_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
