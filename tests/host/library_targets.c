// SPDX-License-Identifier: MIT
/* The library as an agent uses it: on other processes, with a descriptor to poll and laps. */
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "support/regions.h"
#include "support/scratch.h"

#define HOUR_NS (3600 * NS_PER_SECOND)

static bool is_readable(const struct bpfstat *handle)
{
	return poll(&(struct pollfd){ .fd = bpfstat_fd(handle), .events = POLLIN }, 1, 0) == 1;
}

static void pids_have_a_row_each_and_bystanders_none(void)
{
	struct process *first = actor_start("name=first say=ready wait calls=5 say=done wait");
	struct process *second = actor_start(
		"name=second say=ready wait thread [ name=helper calls=70 tid ] join say=done wait");
	struct process *bystander = actor_start("say=ready wait calls=900 say=done wait");
	const pid_t pids[] = { first->pid, second->pid };
	struct bpfstat *handle = regions_open(.events = ORACLE, .pids = pids, .pid_count = 2);
	struct bpfstat_region *region = region_begun(handle, BPFSTAT_ALL);
	const struct bpfstat_row *row;
	pid_t helper;

	actor_step(first);
	process_send(second, "\n");
	helper = actor_read_id(second);
	process_await(second, &second->out, "done");
	actor_step(bystander);
	region_work_calls(8000);
	region_end(region);

	assert_counted(region_read(region, 0), 75);
	assert_counted(region_read_row(region_row_of(region, first->pid), 0), 5);
	row = region_row_of(region, helper);
	assert_counted(region_read_row(row, 0), 70);
	assert_int_equal(row->pid, second->pid);
	assert_string_equal(row->comm, "helper");
	assert_string_equal(row->process_comm, "second");
	assert_int_not_equal(row->serial, region_row_of(region, first->pid)->serial);
	assert_null(bpfstat_row_label(row, BPFSTAT_LABEL_CGROUP));
	assert_int_equal(bpfstat_region_row_count(region), 3);
	assert_rows_add_up(handle, region);
}

static void earlier_children_count_only_with_descendants(void)
{
	for (int with = 0; with < 2; with++) {
		struct process *actor = actor_start(
			"fork [ hold calls=40 ] gather=1 say=ready wait calls=1 release "
			"fork [ calls=500 ] join say=done wait");
		struct bpfstat_region *region =
			region_begun(regions_open(.events = ORACLE, .pids = &actor->pid,
						  .pid_count = 1, .with_descendants = with),
				     BPFSTAT_ALL);

		actor_step(actor);
		region_end(region);
		assert_counted(region_read(region, 0), with ? 541 : 501);
	}
}

static void default_target_has_the_processes_that_it_starts(void)
{
	struct process *earlier = actor_start("say=ready wait calls=900 say=done wait");
	struct bpfstat_region *region = region_begun(regions_open(.events = ORACLE), BPFSTAT_ALL);

	process_output("actor calls=12");
	actor_step(earlier);
	region_end(region);
	assert_counted(region_read(region, 0), 12);
}

static void cgroup_has_those_below_it_and_rows_have_their_labels(void)
{
	const struct cgroup top = scratch_cgroup(),
			    below = scratch_cgroup_below(top, "web.service");
	struct process *inside = actor_start(
		"cgroup=%s uid=65534 say=ready wait calls=5 say=done wait", below.folder);
	struct process *outside = actor_start("say=ready wait calls=900 say=done wait");
	struct bpfstat *handle =
		regions_open(.events = ORACLE, .cgroup = top.path,
			     .labels = BPFSTAT_LABEL_CGROUP | BPFSTAT_LABEL_COMMAND |
				       BPFSTAT_LABEL_APP | BPFSTAT_LABEL_USER |
				       BPFSTAT_LABEL_SERVICE | BPFSTAT_LABEL_POD);
	struct bpfstat_region *region = region_begun(handle, BPFSTAT_ALL);
	const struct bpfstat_row *row;

	actor_step(inside);
	actor_step(outside);
	region_end(region);

	assert_counted(region_read(region, 0), 5);
	assert_int_equal(bpfstat_region_row_count(region), 1);
	row = region_row_of(region, inside->pid);
	assert_string_equal(bpfstat_row_label(row, BPFSTAT_LABEL_CGROUP), below.path);
	assert_contains(bpfstat_row_label(row, BPFSTAT_LABEL_COMMAND), "wait calls=5 say=done");
	assert_contains(bpfstat_row_label(row, BPFSTAT_LABEL_APP), "actor");
	assert_contains(bpfstat_row_label(row, BPFSTAT_LABEL_USER), "nobody");
	assert_contains(bpfstat_row_label(row, BPFSTAT_LABEL_SERVICE), "web");
	assert_null(bpfstat_row_label(row, BPFSTAT_LABEL_POD));
	assert_null(bpfstat_row_label(row, BPFSTAT_LABEL_CGROUP | BPFSTAT_LABEL_APP));
}

static void host_has_every_thread_and_then_the_idle_task(void)
{
	struct process *actor = actor_start("say=ready wait calls=5 say=done wait");
	struct bpfstat *handle = regions_open(.events = ORACLE ",task-clock", .whole_host = 1);
	struct bpfstat_region *region = region_make(handle, BPFSTAT_ALL);
	uint64_t most_ns = -clock_ns(CLOCK_MONOTONIC), least_ns;
	const uint64_t cpus = (uint64_t)machine_online_cpus();
	bool threads_are_over = false;

	region_begin(region);
	least_ns = -clock_ns(CLOCK_MONOTONIC);
	actor_step(actor);
	region_work_calls(70);
	usleep(10000);
	least_ns += clock_ns(CLOCK_MONOTONIC);
	region_end(region);
	most_ns += clock_ns(CLOCK_MONOTONIC);

	assert_counted(region_read_row(region_row_of(region, actor->pid), 0), 5);
	assert_counted(region_read_row(region_row_of(region, gettid()), 0), 70);
	assert_counted_between(region_read(region, 1), cpus * least_ns, cpus * most_ns);
	assert_rows_add_up(handle, region);
	for (ssize_t i = 0; i < bpfstat_region_row_count(region); i++) {
		const struct bpfstat_row *row = bpfstat_region_row(region, (size_t)i);

		assert_false(threads_are_over && row->kind == BPFSTAT_ROW_THREAD);
		threads_are_over = row->kind != BPFSTAT_ROW_THREAD;
		assert_true(!threads_are_over || (row->pid == -1 && row->tid == -1));
	}
}

#define BURSTS 100
#define BURST_CALLS 2000

/* The actor works while the laps are taken, and exits when it is done. */
static void laps_lose_nothing_between_them(void)
{
	struct process *actor = actor_start("say=ready wait repeat=%d [ calls=%d nap=500 ] wait",
					    BURSTS, BURST_CALLS);
	struct bpfstat *handle = regions_open(.events = ORACLE, .pids = &actor->pid, .pid_count = 1,
					      .interval_ns = NS_PER_MS);
	struct bpfstat_region *whole = region_begun(handle, BPFSTAT_ALL);
	struct bpfstat_region *region = region_make(handle, BPFSTAT_ALL);
	uint64_t calls = 0, elapsed_ns = 0, least_ns, last_lap_ns = 0;
	int busy_laps = 0, has_gone = 0;

	region_begin(region);
	least_ns = -clock_ns(CLOCK_MONOTONIC);
	process_send(actor, "\n");
	while (!has_gone) {
		process_await_fd(bpfstat_fd(handle));
		last_lap_ns = clock_ns(CLOCK_MONOTONIC);
		has_gone = bpfstat_region_lap(region);
		assert_in_range(has_gone, 0, 1);
		assert_rows_add_up(handle, region);
		calls += region_read(region, 0).count;
		elapsed_ns += bpfstat_region_elapsed_ns(region);
		if (region_read(region, 0).count && ++busy_laps == 1)
			process_send(actor, "\n");
	}
	region_end(whole);

	assert_int_equal(calls, region_read(whole, 0).count);
	assert_counted(region_read(whole, 0), BURSTS * BURST_CALLS);
	assert_in_range(elapsed_ns, least_ns + last_lap_ns, bpfstat_region_elapsed_ns(whole));
	if (busy_laps < 2)
		test_repeat("the test got no CPU while the actor worked");
}

static void descriptor_is_readable_for_good_once_the_target_has_gone(void)
{
	struct process *actor = actor_start("say=ready wait calls=5 say=done wait calls=70");
	struct bpfstat *handle = regions_open(.events = ORACLE, .pids = &actor->pid, .pid_count = 1,
					      .interval_ns = HOUR_NS);
	struct bpfstat_region *region = region_begun(handle, BPFSTAT_ALL);

	actor_step(actor);
	assert_false(is_readable(handle));
	assert_int_equal(bpfstat_region_lap(region), 0);
	assert_counted(region_read(region, 0), 5);
	assert_false(region_row_of(region, actor->pid)->exited);

	process_send(actor, "\n");
	process_await_fd(bpfstat_fd(handle));
	assert_int_equal(bpfstat_region_lap(region), 1);
	assert_counted(region_read(region, 0), 70);
	assert_true(is_readable(handle));
	assert_int_equal(bpfstat_region_lap(region), 1);
	assert_int_equal(region_read(region, 0).count, 0);
	assert_true(is_readable(handle));
}

static void lap_makes_the_descriptor_wait_for_the_next_interval(void)
{
	const uint64_t interval_ns = 20 * NS_PER_MS, before_ns = clock_ns(CLOCK_MONOTONIC);
	struct bpfstat *handle = regions_open(.events = ORACLE, .interval_ns = interval_ns);
	struct bpfstat_region *region = region_begun(handle, BPFSTAT_ALL);

	/* Far more than the open takes. A busy machine can only make them later. */
	for (uint64_t laps = 1; laps <= 10; laps++) {
		process_await_fd(bpfstat_fd(handle));
		assert_true(clock_ns(CLOCK_MONOTONIC) - before_ns >= laps * interval_ns);
		assert_int_equal(bpfstat_region_lap(region), 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(pids_have_a_row_each_and_bystanders_none),
		TEST(earlier_children_count_only_with_descendants),
		TEST(default_target_has_the_processes_that_it_starts),
		TEST(cgroup_has_those_below_it_and_rows_have_their_labels),
		TEST(host_has_every_thread_and_then_the_idle_task),
		TEST(laps_lose_nothing_between_them),
		TEST(descriptor_is_readable_for_good_once_the_target_has_gone),
		TEST(lap_makes_the_descriptor_wait_for_the_next_interval),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
