// SPDX-License-Identifier: MIT
/* How the library's regions add up: pairs, overlaps, resets, rows, churn and namespaces. */
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "support/procfs.h"
#include "support/region_truth.h"
#include "support/scratch.h"

#define STATES COUNTERLESS "," EVERY_WAIT

static const enum bpfstat_scope scopes[] = { BPFSTAT_THREAD, BPFSTAT_ALL };

/* Leaves the time that the pairs can have taken at most. */
static struct bpfstat_region *measure_pairs(struct bpfstat *handle, enum bpfstat_scope scope,
					    uint64_t *most_ns)
{
	struct bpfstat_region *region = region_make(handle, scope);

	*most_ns = 0;
	for (long calls = 1; calls <= 100; calls *= 10) {
		*most_ns -= clock_ns(CLOCK_MONOTONIC);
		region_begin(region);
		region_work_calls(calls);
		usleep(1000);
		region_end(region);
		*most_ns += clock_ns(CLOCK_MONOTONIC);
		region_work_calls(5000);
		usleep(5000);
	}
	return region;
}

static void each_pair_adds_and_the_time_between_pairs_does_not(void)
{
	struct bpfstat *handle = regions_open(.events = ORACLE ",duration_time," STATES);

	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++) {
		uint64_t most_ns;
		const struct bpfstat_region *region = measure_pairs(handle, scopes[i], &most_ns);
		const uint64_t elapsed_ns = bpfstat_region_elapsed_ns(region);

		assert_in_range(elapsed_ns, 3 * NS_PER_MS, most_ns);
		assert_counted(region_read(region, 0), 111);
		assert_counted(region_read(region, 1), elapsed_ns);
		assert_int_equal(bpfstat_region_row_count(region), 1);
		assert_counted(region_read_row(region_row_of(region, gettid()), 0), 111);
		/* The running thread is cut a moment after the edge of a region of all. */
		if (scopes[i] == BPFSTAT_THREAD)
			assert_counted(region_states(handle, region, NULL), elapsed_ns);
	}
}

/* Most of these see no hook between their ends, and take a shorter path. */
static void many_short_pairs_without_counters_add_up(void)
{
	struct bpfstat *handle = regions_open(.events = STATES);
	struct bracket bracket;
	bool is_exact;

	bracket_open(&bracket, handle);
	for (int pair = 0; pair < 2000; pair++) {
		bracket_begin(&bracket);
		if (pair % 50 == 1)
			usleep(1);
		bracket_end(&bracket);
		if (pair % 70 == 1)
			usleep(1);
	}
	bracket_close(&bracket);
	is_exact = assert_bracket_holds(handle, &bracket);
	bpfstat_region_free(bracket.region);
	if (!is_exact)
		regions_repeat(__FILE__, __LINE__);
}

static void regions_overlap_in_any_way(void)
{
	struct bpfstat *handle = regions_open(.events = ORACLE);

	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++) {
		struct bpfstat_region *first = region_begun(handle, scopes[i]), *second, *third;
		const bool sees_others = scopes[i] == BPFSTAT_ALL;

		region_work_calls(1);
		second = region_begun(handle, scopes[i]);
		region_work_calls(20);
		third = region_begun(handle, scopes[i]);
		region_work_in_thread(300);
		region_end(first);
		region_work_calls(4000);
		region_end(third);
		region_work_in_thread(50000);
		region_end(second);

		assert_counted(region_read(first, 0), sees_others ? 321 : 21);
		assert_counted(region_read(second, 0), sees_others ? 54320 : 4020);
		assert_counted(region_read(third, 0), sees_others ? 4300 : 4000);
		assert_rows_add_up(handle, second);
	}
}

static void region_that_has_begun_reads_as_its_ended_pairs(void)
{
	struct bpfstat *handle = regions_open(.events = ORACLE);

	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++) {
		struct bpfstat_region *region = region_make(handle, scopes[i]);
		uint64_t elapsed_ns;

		region_measure_calls(region, 7);
		elapsed_ns = bpfstat_region_elapsed_ns(region);
		region_begin(region);
		region_work_calls(80);
		/* This hands the region a snapshot in mid-pair. */
		region_measure_calls(region_make(handle, BPFSTAT_ALL), 900);
		assert_counted(region_read(region, 0), 7);
		assert_counted(region_read_row(region_row_of(region, gettid()), 0), 7);
		assert_int_equal(bpfstat_region_elapsed_ns(region), elapsed_ns);
		region_end(region);
		assert_counted(region_read(region, 0), 987);
		assert_counted(region_read_row(region_row_of(region, gettid()), 0), 987);
	}
}

static void reset_forgets_the_ended_pairs_but_not_the_one_begun(void)
{
	struct bpfstat *handle = regions_open(.events = ORACLE);

	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++) {
		struct bpfstat_region *region = region_make(handle, scopes[i]);

		region_measure_calls(region, 7);
		assert_counted(region_read_row(region_row_of(region, gettid()), 0), 7);
		region_begin(region);
		region_work_calls(80);
		assert_int_equal(bpfstat_region_reset(region), 0);
		assert_int_equal(bpfstat_region_value(region, 0, NULL), BPFSTAT_NOT_COUNTED);
		assert_int_equal(bpfstat_region_elapsed_ns(region), 0);
		region_work_calls(900);
		region_end(region);
		assert_counted(region_read(region, 0), 980);
		assert_counted(region_read_row(region_row_of(region, gettid()), 0), 980);
	}
}

static void reset_within_a_pair_without_counters_keeps_the_threads_row(void)
{
	struct bpfstat_region *region =
		region_begun(regions_open(.events = COUNTERLESS), BPFSTAT_THREAD);

	assert_int_equal(bpfstat_region_reset(region), 0);
	region_end(region);
	assert_counted_between(region_read_row(region_row_of(region, gettid()), 0), 1,
			       bpfstat_region_elapsed_ns(region));
}

static void *measure_thirty_calls(void *region)
{
	bpfstat_region_begin(region);
	region_work_calls(30);
	bpfstat_region_end(region);
	return NULL;
}

static void threads_can_take_turns_with_one_region(void)
{
	struct bpfstat_region *region = region_make(regions_open(.events = ORACLE), BPFSTAT_THREAD);

	region_measure_calls(region, 1);
	for (int i = 0; i < 20; i++)
		pthread_join(region_work_start(measure_thirty_calls, region), NULL);
	region_measure_calls(region, 1000);
	assert_counted(region_read(region, 0), 1601);
	assert_int_equal(bpfstat_region_row(region, 0)->tid, -1);
}

struct sleeper {
	pthread_t thread;
	atomic_int tid;
	sem_t alarm;
};

static void *sleep_until_woken(void *context)
{
	struct sleeper *sleeper = context;

	sleeper->tid = gettid();
	sem_wait(&sleeper->alarm);
	return NULL;
}

static void wake(void *subject)
{
	struct sleeper *sleeper = subject;

	sem_post(&sleeper->alarm);
	pthread_join(sleeper->thread, NULL);
}

static pid_t start_sleeper(void)
{
	struct sleeper *sleeper = test_own(calloc(1, sizeof(*sleeper)));

	sem_init(&sleeper->alarm, 0, 0);
	sleeper->thread = region_work_start(sleep_until_woken, sleeper);
	test_defer(wake, sleeper);
	while (!sleeper->tid)
		sched_yield();
	procfs_await_syscall(sleeper->tid, SYS_futex);
	return sleeper->tid;
}

static void rows_add_up_with_threads_asleep_since_before_the_begin(void)
{
	const pid_t older_than_handle = start_sleeper();
	struct bpfstat *handle = regions_open(.events = ORACLE "," STATES);
	const pid_t sleepers[] = { older_than_handle, start_sleeper() };
	struct bpfstat_region *region = region_make(handle, BPFSTAT_ALL);

	for (int pair = 0; pair < 3; pair++) {
		usleep(3000);
		region_begin(region);
		region_work_in_thread(10);
		usleep(2000);
		region_end(region);
	}
	assert_rows_add_up(handle, region);
	assert_int_equal(bpfstat_region_row_count(region), 1 + 2 + 3);
	for (size_t i = 0; i < ARRAY_SIZE(sleepers); i++) {
		const struct bpfstat_row *row = region_row_of(region, sleepers[i]);

		assert_counted(region_read_row(row, regions_event(handle, "futex-wait")),
			       bpfstat_region_elapsed_ns(region));
		assert_counted(region_states(handle, region, row),
			       bpfstat_region_elapsed_ns(region));
		assert_false(row->exited);
	}
}

static void rows_come_largest_first_and_the_librarys_thread_has_none(void)
{
	struct bpfstat *handle = regions_open(.events = ORACLE "," STATES, .max_threads = 16);
	struct bpfstat_region *region = region_begun(handle, BPFSTAT_ALL);
	const pid_t reader = regions_reader();
	const uint64_t wakes = procfs_sleeping_thread(reader).voluntary_switches;
	ssize_t threads = 0;

	/* Those that have gone wake it. */
	while (procfs_sleeping_thread(reader).voluntary_switches == wakes)
		region_work_in_thread(1 + threads++ * 7 % 5);
	region_end(region);

	assert_null(region_find_row(region, reader));
	assert_counted(region_read_row(region_row_of(region, gettid()), 0), 0);
	assert_int_equal(bpfstat_region_row_count(region), threads + 1);
	for (size_t i = 0; i < (size_t)threads; i++)
		assert_true(region_read_row(bpfstat_region_row(region, i), 0).count >=
			    region_read_row(bpfstat_region_row(region, i + 1), 0).count);
}

#define CHURN 1000
#define CHURN_SLOTS 64

/* However busy the machine is, the library's thread gets to do what it has been woken for. */
static void churn(pid_t reader)
{
	for (int i = 0; i < CHURN; i++) {
		region_work_in_thread(3);
		if (i % 8 == 0)
			procfs_sleeping_thread(reader);
	}
}

static void churn_does_not_fill_a_small_table_while_the_program_makes_no_call(void)
{
	struct bpfstat *handle = regions_open(.events = ORACLE, .max_threads = CHURN_SLOTS);
	struct bpfstat_region *region = region_make(handle, BPFSTAT_ALL);
	const pid_t reader = regions_reader();
	size_t exact = 0;

	/* Outside of any region too. */
	churn(reader);
	pthread_join(region_work_start(measure_thirty_calls, region), NULL);
	assert_counted(region_read_row(bpfstat_region_row(region, 0), 0), 30);
	assert_int_equal(bpfstat_region_row(region, 0)->kind, BPFSTAT_ROW_THREAD);

	region = region_begun(handle, BPFSTAT_ALL);
	churn(reader);
	region_end(region);
	assert_honest(region_read(region, 0), 3 * CHURN, 3 * CHURN);
	assert_rows_add_up(handle, region);
	for (ssize_t i = 0; i < bpfstat_region_row_count(region); i++) {
		const struct bpfstat_row *row = bpfstat_region_row(region, (size_t)i);
		const struct bpfstat_reading reading = region_read_row(row, 0);

		assert_int_equal(row->kind, BPFSTAT_ROW_THREAD);
		if (row->tid != gettid() && reading.count)
			exact += assert_honest(reading, 3, 3);
	}
	assert_in_range(exact, CHURN * 9 / 10, CHURN);
}

static void two_handles_count_side_by_side(void)
{
	struct bpfstat *first = regions_open(.events = "page-faults," ORACLE);
	struct bpfstat *second = bpfstat_open(REGIONS_OPTIONS(.events = ORACLE "," STATES));
	struct bpfstat_region *regions[4];

	assert_non_null(second);
	for (size_t i = 0; i < ARRAY_SIZE(regions); i++) {
		regions[i] = region_begun(i < 2 ? first : second, scopes[i % 2]);
		region_work_calls(1);
	}
	region_work_in_thread(50);
	region_end(regions[2]);
	region_end(regions[3]);
	bpfstat_close(second);
	region_work_calls(600);
	region_end(regions[0]);
	region_end(regions[1]);

	assert_counted(region_read(regions[0], 1), 604);
	assert_counted(region_read(regions[1], 1), 653);
	assert_counted(region_read(regions[2], 0), 2);
	assert_counted(region_read(regions[3], 0), 51);
}

static void check_both_scopes(const char *events)
{
	struct bpfstat *handle = regions_open(.events = events);
	struct bpfstat_region *all = region_make(handle, BPFSTAT_ALL);
	const int calls = bpfstat_event_find(handle, ORACLE);
	const uint64_t before_ns = clock_ns(CLOCK_MONOTONIC);
	struct bracket own;
	pid_t tid;

	bracket_open(&own, handle);
	region_begin(all);
	bracket_begin(&own);
	region_work_calls(21);
	region_work_faults(10);
	usleep(1000);
	tid = region_work_in_thread(300);
	bracket_end(&own);
	region_end(all);

	assert_in_range(bpfstat_region_elapsed_ns(all), NS_PER_MS,
			clock_ns(CLOCK_MONOTONIC) - before_ns);
	if (!assert_bracket_holds(handle, &own))
		regions_repeat(__FILE__, __LINE__);
	assert_counted_between(region_read(own.region, regions_event(handle, "task-clock")), 1,
			       own.most[TRUTH_ELAPSED]);
	assert_int_equal(region_row_of(own.region, gettid())->pid, getpid());
	assert_int_equal(region_row_of(all, tid)->pid, getpid());
	assert_counted_between(region_states(handle, all, region_row_of(all, tid)), 1,
			       bpfstat_region_elapsed_ns(all));
	assert_rows_add_up(handle, all);
	if (calls < 0)
		return;
	assert_counted(region_read(own.region, (size_t)calls), 21);
	assert_counted(region_read(all, (size_t)calls), 321);
}

/* It frees nothing, so it is for a child. */
static void check_with_and_without_counters(UNUSED void *context)
{
	check_both_scopes(STATES);
	check_both_scopes(ORACLE ",page-faults," STATES);
}

static void forgo_helper(void *context)
{
	setenv("BPFSTAT_NO_READ_VALUE", "1", 1);
	check_with_and_without_counters(context);
}

static void counts_are_exact_without_the_helper_that_reads_times(void)
{
	regions_in_child(forgo_helper, NULL);
}

static void be_first_process(void *has_own_proc)
{
	assert_int_equal(getpid(), 1);
	if (*(bool *)has_own_proc)
		assert_false(unshare(CLONE_NEWNS) ||
			     mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) ||
			     mount("proc", "/proc", "proc", 0, NULL));
	check_with_and_without_counters(NULL);
}

static void enter_pid_namespace(void *has_own_proc)
{
	assert_ok(unshare(CLONE_NEWPID));
	regions_in_child(be_first_process, has_own_proc);
}

static void regions_have_the_ids_of_their_pid_namespace(void)
{
	regions_in_child(enter_pid_namespace, &(bool){ true });
	regions_in_child(enter_pid_namespace, &(bool){ false });
}

static void enter_time_namespace(void *offset)
{
	assert_ok(unshare(CLONE_NEWTIME));
	scratch_write("/proc/self/timens_offsets", offset);
	regions_in_child(check_with_and_without_counters, NULL);
}

static void times_add_up_in_a_time_namespace(void)
{
	regions_in_child(enter_time_namespace, (char[]){ "monotonic 86400 0" });
	regions_in_child(enter_time_namespace, (char[]){ "monotonic -1 0" });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_pair_adds_and_the_time_between_pairs_does_not),
		TEST(many_short_pairs_without_counters_add_up),
		TEST(regions_overlap_in_any_way),
		TEST(region_that_has_begun_reads_as_its_ended_pairs),
		TEST(reset_forgets_the_ended_pairs_but_not_the_one_begun),
		TEST(reset_within_a_pair_without_counters_keeps_the_threads_row),
		TEST(threads_can_take_turns_with_one_region),
		TEST(rows_add_up_with_threads_asleep_since_before_the_begin),
		TEST(rows_come_largest_first_and_the_librarys_thread_has_none),
		TEST(churn_does_not_fill_a_small_table_while_the_program_makes_no_call),
		TEST(two_handles_count_side_by_side),
		TEST(counts_are_exact_without_the_helper_that_reads_times),
		TEST(regions_have_the_ids_of_their_pid_namespace),
		TEST(times_add_up_in_a_time_namespace),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
