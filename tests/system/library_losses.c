// SPDX-License-Identifier: MIT
/* What a region says when its thread's switches were missed, its table is full, or it was moved. */
#include <fcntl.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "support/procfs.h"
#include "support/region_truth.h"
#include "support/sabotage.h"
#include "support/scratch.h"

#define SPIN_NS (10 * NS_PER_MS)
#define ABSENCE_NS (60 * NS_PER_MS)

/* Which switches around a thread's sleep go unseen, and where the sleep is. */
enum loss {
	DEPARTURE = 1 << 0,
	ARRIVAL = 1 << 1,
	BEFORE_BEGIN = 1 << 2,
};

struct sleeper {
	struct bpfstat *handle;
	struct cpu_state *state;
	unsigned int loss;
	atomic_int tid; /* once it is about to sleep */
	sem_t alarm;
	struct bracket bracket;
	uint64_t asleep_ns; /* at most */
};

static void sleep_unseen(struct sleeper *sleeper)
{
	if (sleeper->loss & DEPARTURE)
		sabotage_stall_hook(sleeper->state);
	sleeper->asleep_ns = -clock_ns(CLOCK_MONOTONIC);
	sleeper->tid = gettid();
	sem_wait(&sleeper->alarm);
	sleeper->asleep_ns += clock_ns(CLOCK_MONOTONIC);
	if (sleeper->loss & ARRIVAL)
		sabotage_resume_hook(sleeper->state);
}

static void *measure_sleep(void *context)
{
	struct sleeper *sleeper = context;

	bracket_open(&sleeper->bracket, sleeper->handle);
	if (sleeper->loss & BEFORE_BEGIN) {
		sleep_unseen(sleeper);
		region_work_calls(4000);
		region_work_spin(SPIN_NS);
	}
	bracket_begin(&sleeper->bracket);
	region_work_calls(5);
	region_work_spin(SPIN_NS);
	if (!(sleeper->loss & BEFORE_BEGIN))
		sleep_unseen(sleeper);
	region_work_calls(70);
	region_work_spin(SPIN_NS);
	bracket_end(&sleeper->bracket);
	bracket_close(&sleeper->bracket);
	return NULL;
}

static struct cpu_state *own_cpu_state(int cpu)
{
	const struct process self = { .pidfd = (int)syscall(SYS_pidfd_open, getpid(), 0) };
	struct cpu_state *state = sabotage_entry(&self, "cpus", (uint32_t)cpu);

	close(self.pidfd);
	return state;
}

static void run_sleeper(struct sleeper *sleeper)
{
	pthread_t thread;

	sem_init(&sleeper->alarm, 0, 0);
	thread = region_work_start(measure_sleep, sleeper);
	while (!sleeper->tid)
		usleep(1000);
	procfs_await_syscall(sleeper->tid, SYS_futex);
	if (sleeper->loss & DEPARTURE)
		sabotage_resume_hook(sleeper->state);
	usleep(ABSENCE_NS / NS_PER_US);
	if (sleeper->loss & ARRIVAL)
		sabotage_stall_hook(sleeper->state);
	sem_post(&sleeper->alarm);
	pthread_join(thread, NULL);
}

static void check_allows(const struct sleeper *sleeper, const char *name, uint64_t low,
			 uint64_t high)
{
	const int event = bpfstat_event_find(sleeper->handle, name);
	struct bpfstat_reading reading;

	if (event < 0)
		return;
	reading = region_read(sleeper->bracket.region, (size_t)event);
	if (!region_reading_allows(reading, low, high) ||
	    (!(sleeper->loss & BEFORE_BEGIN) && strcmp(reading.reason, "missed-switch")))
		test_fail("with loss %u, %s should be marked, and from %lu to %lu:\n%s",
			  sleeper->loss, name, low, high,
			  region_text(sleeper->bracket.region, "jsonl"));
}

static void check_sleeper(const struct sleeper *sleeper)
{
	const uint64_t *least = sleeper->bracket.least, *most = sleeper->bracket.most;
	const bool is_inside = !(sleeper->loss & BEFORE_BEGIN);

	assert_in_range(bpfstat_region_elapsed_ns(sleeper->bracket.region), least[TRUTH_ELAPSED],
			most[TRUTH_ELAPSED]);
	check_allows(sleeper, ORACLE, 75, 75);
	check_allows(sleeper, "page-faults", least[TRUTH_FAULTS], most[TRUTH_FAULTS]);
	check_allows(sleeper, "cs", least[TRUTH_SWITCHES], most[TRUTH_SWITCHES]);
	check_allows(sleeper, "voluntary-switches", least[TRUTH_VOLUNTARY], most[TRUTH_VOLUNTARY]);
	check_allows(sleeper, "migrations", 0, 0);
	check_allows(sleeper, "task-clock", 2 * SPIN_NS * 3 / 4,
		     most[TRUTH_ELAPSED] - (is_inside ? ABSENCE_NS : 0));
	check_allows(sleeper, "futex-wait", is_inside ? ABSENCE_NS * 9 / 10 : 0,
		     is_inside ? sleeper->asleep_ns : 0);
	/* An unknown margin would hold anything. */
	assert_true(
		region_read(sleeper->bracket.region, regions_event(sleeper->handle, "task-clock"))
			.margin <= most[TRUTH_ELAPSED]);
}

static void free_sleeper(void *sleeper)
{
	bpfstat_region_free(((struct sleeper *)sleeper)->bracket.region);
}

static void check_each_loss(const char *events)
{
	struct bpfstat *handle = regions_open(.events = events);
	const int cpu = machine_cpu(0);
	struct cpu_state *state = own_cpu_state(cpu);

	sabotage_stay_on(cpu);
	for (unsigned int loss = 1; loss < 2 * BEFORE_BEGIN; loss++) {
		struct sleeper *sleeper = test_own(calloc(1, sizeof(*sleeper)));

		*sleeper = (struct sleeper){ .handle = handle, .state = state, .loss = loss };
		test_defer(free_sleeper, sleeper);
		run_sleeper(sleeper);
		check_sleeper(sleeper);
	}
}

static void missed_switches_mark_counterless_events_within_their_margins(void)
{
	check_each_loss(COUNTERLESS "," EVERY_WAIT);
}

static void missed_switches_mark_counters_within_their_margins(void)
{
	check_each_loss(ORACLE ",page-faults,voluntary-switches," COUNTERLESS);
}

#define NAPS 5

struct stall {
	struct cpu_state *state;
	pid_t sleeper;
};

static void *stall_once_asleep(void *context)
{
	const struct stall *stall = context;

	procfs_await_syscall(stall->sleeper, SYS_futex);
	sabotage_stall_hook(stall->state);
	return NULL;
}

/* From its first arrival on, no hook sees the thread until the region has ended. */
static void check_blind_naps(struct bpfstat *handle, struct cpu_state *state,
			     bool is_blind_at_begin)
{
	struct bpfstat_region *region = region_make(handle, BPFSTAT_THREAD);
	struct stall stall = { state, gettid() };
	struct bpfstat_reading clock;

	if (!is_blind_at_begin)
		region_begin(region);
	pthread_join(region_work_start(stall_once_asleep, &stall), NULL);
	if (is_blind_at_begin)
		region_begin(region);
	for (int i = 0; i < NAPS; i++)
		usleep(ABSENCE_NS / NAPS / NS_PER_US);
	region_end(region);
	sabotage_resume_hook(state);

	clock = region_read(region, 0);
	assert_string_equal(clock.reason, "missed-switch");
	assert_true(clock.margin <= bpfstat_region_elapsed_ns(region));
	assert_true(
		region_reading_allows(clock, 0, bpfstat_region_elapsed_ns(region) - ABSENCE_NS));
	assert_true(region_reading_allows(region_read(region, 1), NAPS, UINT32_MAX));
}

static void sleeps_after_a_missed_arrival_are_no_exact_time_on_a_cpu(void)
{
	struct bpfstat *handle = regions_open(.events = "task-clock,cs");
	const int cpu = machine_cpu(0);
	struct cpu_state *state = own_cpu_state(cpu);

	sabotage_stay_on(cpu);
	check_blind_naps(handle, state, true);
	check_blind_naps(handle, state, false);
}

#define SLOTS 4
#define CROWD 12

struct tenant {
	struct bpfstat *handle;
	pthread_barrier_t *all_alive;
	pthread_t thread;
	pid_t tid;
	struct bpfstat_reading reading;
};

static void *measure_in_full_table(void *context)
{
	struct tenant *tenant = context;
	struct bpfstat_region *region = bpfstat_region_new(tenant->handle, BPFSTAT_THREAD);

	tenant->tid = gettid();
	pthread_barrier_wait(tenant->all_alive);
	bpfstat_region_begin(region);
	region_work_calls(100);
	bpfstat_region_end(region);
	bpfstat_region_reading(region, 0, &tenant->reading);
	pthread_barrier_wait(tenant->all_alive);
	bpfstat_region_free(region);
	return NULL;
}

static void full_table_is_marked_and_never_exact(void)
{
	struct bpfstat *handle = regions_open(.events = ORACLE, .max_threads = SLOTS);
	struct bpfstat_region *all = region_begun(handle, BPFSTAT_ALL);
	const struct bpfstat_row *rest;
	struct tenant tenants[CROWD];
	pthread_barrier_t all_alive;
	int without_slot = 0;

	pthread_barrier_init(&all_alive, NULL, CROWD);
	for (int i = 0; i < CROWD; i++) {
		tenants[i] = (struct tenant){ .handle = handle, .all_alive = &all_alive };
		tenants[i].thread = region_work_start(measure_in_full_table, &tenants[i]);
	}
	for (int i = 0; i < CROWD; i++)
		pthread_join(tenants[i].thread, NULL);
	region_end(all);

	for (const struct tenant *tenant = tenants; tenant < tenants + CROWD; tenant++) {
		const struct bpfstat_row *row = region_find_row(all, tenant->tid);

		assert_true(!row || region_reading_allows(region_read_row(row, 0), 100, 100));
		if (strcmp(tenant->reading.reason, "table-full")) {
			assert_honest(tenant->reading, 100, 100);
			continue;
		}
		assert_int_equal(tenant->reading.status, BPFSTAT_NOT_COUNTED);
		assert_int_equal(tenant->reading.value, BPFSTAT_UNKNOWN);
		without_slot++;
	}
	assert_true(without_slot >= CROWD - SLOTS);
	/* The total needs no slots. */
	assert_counted(region_read(all, 0), 100 * CROWD);
	rest = bpfstat_region_row(all, (size_t)bpfstat_region_row_count(all) - 1);
	assert_int_equal(rest->kind, BPFSTAT_ROW_UNATTRIBUTED);
	assert_int_equal(rest->tid, -1);
	assert_int_equal(region_read_row(rest, 0).count, 100 * without_slot);
	assert_rows_add_up(handle, all);
}

struct move {
	struct cgroup from, to;
	unsigned int labels;
	bool is_by_another;
	atomic_bool is_done;
};

static void enter(struct cgroup cgroup)
{
	char path[512];
	int fd;

	snprintf(path, sizeof(path), "%s/cgroup.procs", cgroup.folder);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (write(fd, "0", 1) != 1)
		abort();
	close(fd);
}

static void *move_process(void *context)
{
	struct move *move = context;

	enter(move->to);
	move->is_done = true;
	return NULL;
}

static void check_moved(const struct move *move, struct bpfstat_reading reading)
{
	if (move->labels && !strcmp(reading.reason, "cgroup-move"))
		assert_true(region_reading_allows(reading, 210, 210) && reading.value);
	else
		assert_counted(reading, 210);
}

static void measure_move(void *context)
{
	struct move *move = context;
	struct bpfstat_region *all, *own;
	struct bpfstat *handle;

	enter(move->from);
	handle = regions_open(.events = ORACLE "," COUNTERLESS, .labels = move->labels);
	all = region_begun(handle, BPFSTAT_ALL);
	own = region_begun(handle, BPFSTAT_THREAD);
	region_work_calls(10);
	if (move->is_by_another)
		pthread_detach(region_work_start(move_process, move));
	else
		move_process(move);
	while (!move->is_done)
		continue;
	region_work_calls(200);
	region_end(own);
	region_end(all);

	check_moved(move, region_read(own, 0));
	check_moved(move, region_read(all, 0));
	check_moved(move, region_read_row(region_row_of(all, gettid()), 0));
	assert_rows_add_up(handle, all);
	/* A thread has one row, with its last labels. */
	if (move->labels)
		assert_string_equal(
			bpfstat_row_label(region_row_of(all, gettid()), BPFSTAT_LABEL_CGROUP),
			move->to.path);

	/* The region goes on in the new account. */
	assert_int_equal(bpfstat_region_reset(own), 0);
	region_begin(own);
	region_work_calls(3);
	region_end(own);
	assert_counted(region_read(own, 0), 3);
}

static void check_move(unsigned int labels, bool is_by_another)
{
	struct move move = { .labels = labels, .is_by_another = is_by_another };

	require_root();
	move.from = scratch_cgroup();
	move.to = scratch_cgroup();
	regions_in_child(measure_move, &move);
}

static void move_to_another_cgroup_costs_a_region_without_labels_nothing(void)
{
	check_move(0, false);
}

static void thread_that_moves_itself_loses_no_count_unmarked(void)
{
	check_move(BPFSTAT_LABEL_CGROUP, false);
}

static void thread_that_is_moved_while_it_runs_loses_no_count_unmarked(void)
{
	check_move(BPFSTAT_LABEL_CGROUP, true);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(missed_switches_mark_counterless_events_within_their_margins),
		TEST(missed_switches_mark_counters_within_their_margins),
		TEST(sleeps_after_a_missed_arrival_are_no_exact_time_on_a_cpu),
		TEST(full_table_is_marked_and_never_exact),
		TEST(move_to_another_cgroup_costs_a_region_without_labels_nothing),
		TEST(thread_that_moves_itself_loses_no_count_unmarked),
		TEST(thread_that_is_moved_while_it_runs_loses_no_count_unmarked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
