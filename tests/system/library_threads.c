// SPDX-License-Identifier: MIT
/* The library's regions against known work and the kernel's accounts, with many threads at once. */
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "support/region_truth.h"

#define THREADS 16
#define ROUNDS 3
#define COUNTERS ORACLE ",page-faults,voluntary-switches,involuntary-switches," COUNTERLESS

struct crowd {
	struct bpfstat *handle;
	int cpus[2];
	pthread_barrier_t start;
	atomic_int at_work;
	struct member {
		struct crowd *crowd;
		pthread_t thread;
		long share; /* of the work: from 1 */
		struct bracket outer, inner;
		uint64_t nap_ns;
	} members[THREADS];
};

static long preemptions(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nivcsw;
}

static void work_one_round(struct member *member, int round)
{
	uint64_t before_ns;

	region_work_calls(100 * member->share);
	region_work_faults(member->share);
	region_work_on(member->crowd->cpus[(member->share + round + 1) % 2]);
	region_work_spin(NS_PER_MS);
	for (const long before = preemptions(); preemptions() == before;)
		continue;
	before_ns = clock_ns(CLOCK_MONOTONIC);
	usleep(2000);
	member->nap_ns += clock_ns(CLOCK_MONOTONIC) - before_ns;
}

static void *work_in_crowd(void *context)
{
	struct member *member = context;
	struct crowd *crowd = member->crowd;

	region_work_on(crowd->cpus[member->share % 2]);
	bracket_open(&member->outer, crowd->handle);
	bracket_open(&member->inner, crowd->handle);
	pthread_barrier_wait(&crowd->start);
	bracket_begin(&member->outer);
	for (int round = 0; round < ROUNDS; round++) {
		region_work_calls(member->share);
		bracket_begin(&member->inner);
		work_one_round(member, round);
		bracket_end(&member->inner);
	}
	bracket_end(&member->outer);
	/* The last ones still need somebody to preempt them. */
	for (crowd->at_work--; crowd->at_work;)
		continue;
	bracket_close(&member->inner);
	bracket_close(&member->outer);
	return NULL;
}

static void free_crowd(void *subject)
{
	struct crowd *crowd = subject;

	for (struct member *member = crowd->members; member < crowd->members + THREADS; member++) {
		bpfstat_region_free(member->outer.region);
		bpfstat_region_free(member->inner.region);
	}
}

static struct crowd *run_crowd(const char *events)
{
	struct crowd *crowd = test_own(calloc(1, sizeof(*crowd)));

	crowd->cpus[0] = machine_cpu(0);
	crowd->cpus[1] = machine_cpu(1);
	crowd->handle = regions_open(.events = events);
	crowd->at_work = THREADS;
	test_defer(free_crowd, crowd);
	pthread_barrier_init(&crowd->start, NULL, THREADS);
	for (int i = 0; i < THREADS; i++) {
		crowd->members[i] = (struct member){ .crowd = crowd, .share = i + 1 };
		crowd->members[i].thread = region_work_start(work_in_crowd, &crowd->members[i]);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(crowd->members[i].thread, NULL);
	return crowd;
}

static bool has_event(const struct crowd *crowd, const char *name)
{
	return bpfstat_event_find(crowd->handle, name) >= 0;
}

static struct bpfstat_reading read_event(const struct crowd *crowd, const struct bracket *bracket,
					 const char *name)
{
	return region_read(bracket->region, regions_event(crowd->handle, name));
}

static bool check_bracket(const struct member *member, const struct bracket *bracket, long calls)
{
	const struct crowd *crowd = member->crowd;
	bool is_exact = assert_bracket_holds(crowd->handle, bracket);

	/* By the kernel's word, it was moved and preempted in each round. */
	assert_true(bracket->least[TRUTH_MIGRATIONS] >= ROUNDS);
	assert_true(bracket->least[TRUTH_INVOLUNTARY] >= ROUNDS);
	assert_true(bracket->least[TRUTH_FAULTS] >= (uint64_t)(ROUNDS * member->share));
	if (has_event(crowd, ORACLE))
		is_exact &= assert_honest(read_event(crowd, bracket, ORACLE), calls, calls);
	if (has_event(crowd, "timer-wait")) {
		is_exact &=
			assert_honest(read_event(crowd, bracket, "timer-wait"), 0, member->nap_ns);
		is_exact &= assert_honest(read_event(crowd, bracket, "futex-wait"), 0, 0);
		is_exact &= assert_honest(read_event(crowd, bracket, "fd-wait"), 0, 0);
	}
	return is_exact;
}

/* The truth's clock starts and stops at other points of a switch, where a hypervisor can pause. */
static void check_time(const struct crowd *crowd, const char *name, enum truth truth)
{
	uint64_t sum = 0, margin = 0, least = 0, most = 0;

	for (int i = 0; i < THREADS; i++) {
		const struct bracket *bracket = &crowd->members[i].inner;
		const struct bpfstat_reading reading = read_event(crowd, bracket, name);

		assert_honest(reading, bracket->least[truth] / 4,
			      bracket->most[truth] * 4 + NS_PER_MS);
		if (reading.margin == BPFSTAT_UNKNOWN)
			continue;
		sum += reading.value;
		margin += reading.margin;
		least += bracket->least[truth];
		most += bracket->most[truth];
	}
	assert_between(sum, 0.9 * (double)least - (double)margin,
		       1.1 * (double)most + (double)margin);
}

static void check_crowd(const char *events)
{
	const struct crowd *crowd = run_crowd(events);
	int exact = 0;

	for (const struct member *member = crowd->members; member < crowd->members + THREADS;
	     member++) {
		exact += check_bracket(member, &member->inner, ROUNDS * 100 * member->share);
		exact += check_bracket(member, &member->outer, ROUNDS * 101 * member->share);
	}
	check_time(crowd, "task-clock", TRUTH_CLOCK);
	if (has_event(crowd, "runqueue-wait"))
		check_time(crowd, "runqueue-wait", TRUTH_QUEUED);
	if (exact < THREADS)
		regions_repeat(__FILE__, __LINE__);
}

static void sixteen_threads_read_their_own_counters(void)
{
	check_crowd(COUNTERS);
}

static void sixteen_threads_read_their_own_counterless_events(void)
{
	check_crowd(COUNTERLESS);
}

static void sixteen_threads_account_for_each_nanosecond(void)
{
	check_crowd(COUNTERLESS "," EVERY_WAIT);
}

static void sixteen_threads_account_for_each_nanosecond_beside_counters(void)
{
	check_crowd(COUNTERS "," EVERY_WAIT);
}

static void region_of_all_is_exact_for_threads_born_and_gone_inside_it(void)
{
	struct bpfstat *handle = regions_open(.events = ORACLE "," COUNTERLESS "," EVERY_WAIT);
	struct bpfstat_region *region = region_make(handle, BPFSTAT_ALL);
	const pid_t earlier = region_work_in_thread(5000);
	pid_t tids[THREADS], later;
	uint64_t lives_ns[THREADS];

	region_begin(region);
	for (int i = 0; i < THREADS; i++) {
		lives_ns[i] = -clock_ns(CLOCK_MONOTONIC);
		tids[i] = region_work_in_thread(10L * (i + 1));
	}
	region_end(region);
	later = region_work_in_thread(5000);

	for (int i = 0; i < THREADS; i++) {
		const struct bpfstat_row *row = region_row_of(region, tids[i]);

		lives_ns[i] += clock_ns(CLOCK_MONOTONIC);
		assert_counted(region_read_row(row, 0), 10 * (i + 1));
		assert_counted_between(region_states(handle, region, row), 1, lives_ns[i]);
		assert_true(row->exited);
		assert_int_equal(row->pid, getpid());
	}
	assert_counted(region_read(region, 0), 10 * THREADS * (THREADS + 1) / 2);
	assert_rows_add_up(handle, region);
	/* Its last switch may have been inside, but none of its calls. */
	if (region_find_row(region, earlier))
		assert_counted(region_read_row(region_row_of(region, earlier), 0), 0);
	assert_null(region_find_row(region, later));
}

static void *switch_perf_off(UNUSED void *context)
{
	prctl(PR_TASK_PERF_EVENTS_DISABLE);
	region_work_calls(3000);
	return NULL;
}

static void disabling_perf_events_on_any_thread_changes_nothing(void)
{
	struct bpfstat *handle = regions_open(.events = ORACLE ",page-faults");
	struct bpfstat_region *all = region_begun(handle, BPFSTAT_ALL), *own;
	struct bracket victim;

	bracket_open(&victim, handle);
	own = region_begun(handle, BPFSTAT_THREAD);
	region_work_calls(1);
	pthread_join(region_work_start(switch_perf_off, NULL), NULL);
	region_work_calls(20);
	/* This thread has opened the handle. */
	assert_ok(prctl(PR_TASK_PERF_EVENTS_DISABLE));
	bracket_begin(&victim);
	region_work_calls(400);
	region_work_faults(50);
	bracket_end(&victim);
	region_end(own);
	region_end(all);
	bracket_close(&victim);
	bpfstat_region_free(victim.region);

	/* A perf event of the usual kind has stopped. */
	assert_int_equal(victim.most[TRUTH_FAULTS], 0);
	assert_counted(region_read(own, 0), 421);
	assert_counted(region_read(all, 0), 3421);
	assert_counted_between(region_read(own, 1), 50, 500);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(sixteen_threads_read_their_own_counters),
		TEST(sixteen_threads_read_their_own_counterless_events),
		TEST(sixteen_threads_account_for_each_nanosecond),
		TEST(sixteen_threads_account_for_each_nanosecond_beside_counters),
		TEST(region_of_all_is_exact_for_threads_born_and_gone_inside_it),
		TEST(disabling_perf_events_on_any_thread_changes_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
