// SPDX-License-Identifier: MIT
/* A thread's time on a CPU and its waits equal the time that was counted, whatever it does. */
#include <sched.h>
#include <unistd.h>

#include "base/clock.h"
#include "support/procfs.h"
#include "support/remote.h"
#include "support/sabotage.h"
#include "support/scratch.h"
#include "support/states.h"

#define WORKERS 3

static int last_cpu(void)
{
	return machine_cpu(machine_online_cpus() > 1);
}

/* One never sleeps, one hardly stays awake, and one changes its CPU all the time. */
static struct process *start_workers(pid_t tids[WORKERS])
{
	struct process *actor =
		actor_start("say=ready thread [ tid repeat [ spin=50 ] ] "
			    "thread [ tid repeat [ nap=%d ] ] "
			    "thread [ tid repeat [ cpu=%d calls=99 cpu=%d sleep=1 ] ] wait",
			    machine_scale(100, 3000), machine_cpu(0), last_cpu());

	for (int i = 0; i < WORKERS; i++)
		tids[i] = actor_read_id(actor);
	return actor;
}

static void assert_all_add_up(const struct report *report, const struct process *actor,
			      const pid_t tids[WORKERS])
{
	assert_adds_up(report, actor->pid);
	for (int i = 0; i < WORKERS; i++)
		assert_adds_up(report, tids[i]);
}

/* The sums would be right even if the reader made up all of it, but it would say so. */
static bool has_made_up_any(const struct report *report, const pid_t tids[WORKERS])
{
	for (int i = 0; i < WORKERS; i++) {
		const json_t *rows = report_rows(report, .tid = tids[i]), *row;
		size_t index;

		json_array_foreach(rows, index, row)
			if (!rows_marked(row, "task-clock") && rows_marked(row, "other-wait"))
				return true;
	}
	return false;
}

static void in_every_interval_through_migrations(void)
{
	pid_t tids[WORKERS];
	const struct process *actor = start_workers(tids);
	const struct report *report =
		bpfstat_report("--states -e user_time,system_time -I 10 --interval-count %d -p %d",
			       machine_scale(100, 20), actor->pid);
	const json_t *row;
	size_t i;

	assert_all_add_up(report, actor, tids);
	assert_false(has_made_up_any(report, tids));
	json_array_foreach(report->lines, i, row)
		assert_int_equal(rows_count(row, "user_time") + rows_count(row, "system_time"),
				 rows_count(row, "task-clock"));
}

static void through_pauses(void)
{
	const struct remote *remote = remote_new();
	pid_t tids[WORKERS];
	const struct process *actor = start_workers(tids);
	struct counting *counting = counting_spawn(
		"", "--states -I 20 -D -1 %s -p %d" ARMED_COMMAND, remote->option, actor->pid);
	const struct report *report;

	for (int cycle = 0; cycle < machine_scale(60, 10); cycle++) {
		remote_command(remote, "enable\n");
		usleep((useconds_t)(cycle % 7 * cycle % 5) * 9000);
		remote_command(remote, "enable\n");
		remote_command(remote, "disable\n");
		usleep((useconds_t)(cycle % 3) * 11000);
	}
	report = counting_stop(counting);
	assert_all_add_up(report, actor, tids);
	if (has_made_up_any(report, tids))
		test_repeat("a sleep is in doubt, as after a switch that is missed in a pause");
	assert_sleeps_only_in(report_rows(report, .tid = actor->pid), "fd-wait");
}

/* A process has a row for each of its programs, and the last one has its whole lifetime. */
static void to_each_lifetime_through_births_execs_and_exits(void)
{
	const int count = machine_scale(300, 12);
	struct process *actor = actor_start(
		"say=ready wait repeat=%d [ fork [ nap=200 exec actor name=child nap=300 ] "
		"fork [ name=child ] join ] say=done wait",
		count / 2);
	struct counting *counting =
		counting_start("--states --by process -I 5 --summary -p %d", actor->pid);
	const struct report *report;
	const json_t *children, *child;
	size_t i, checked = 0;

	actor_step(actor);
	report = counting_stop(counting);
	children = report_rows(report, .comm = "child", .summary = true);
	assert_row_count(report, children, count);
	json_array_foreach(children, i, child) {
		const json_t *programs = report_rows(
			report, .pid = (pid_t)member_integer(child, "pid"), .summary = true);

		if (rows_missed_switch(programs))
			continue;
		assert_int_equal(states_sum(programs), member_integer(child, "lifetime_ns"));
		checked++;
	}
	assert_between(checked, count - 2 * (double)report_missed_switches(report), count);
}

/* The old program's account ends within the period at whose start the CPUs were flushed. */
static void through_an_exec_in_the_first_period(void)
{
	struct process *actor = actor_start("say=ready wait exec actor say=done wait");
	struct counting *counting = counting_start("--states -p %d", actor->pid);
	const struct report *report;

	actor_step(actor);
	report = counting_stop(counting);
	if (report_missed_switches(report) &&
	    states_sum(report_rows(report, .tid = actor->pid)) != report_counted_ns(report, 1))
		test_repeat("a switch was missed in an account that has ended");
	assert_adds_up(report, actor->pid);
}

static void in_every_view_of_the_host(void)
{
	static const char *const views[] = { "thread", "process", "comm",
					     "cgroup", "cpu",     "app,user" };
	pid_t tids[WORKERS];
	const struct process *actor = start_workers(tids);

	/* Reading a report checks that its rows add up to its total. */
	for (size_t i = 0; i < (size_t)machine_scale(ARRAY_SIZE(views), 2); i++) {
		const struct report *report =
			bpfstat_report("--states -a --by %s -I 30 --interval-count 4", views[i]);

		if (!i)
			assert_all_add_up(report, actor, tids);
	}
}

static void over_the_cgroups_that_a_thread_is_moved_through(void)
{
	const struct cgroup top = scratch_cgroup();
	const struct cgroup homes[] = { scratch_cgroup_below(top, "a"),
					scratch_cgroup_below(top, "b") };
	const struct process *actor =
		actor_start("cgroup=%s say=ready repeat [ spin=2 sleep=3 ]", homes[0].folder);
	struct counting *counting = counting_start("--states --by cgroup -I 20 -G %s", top.path);
	const struct report *report;

	for (int move = 1; move <= machine_scale(30, 8); move++) {
		scratch_write(test_format("%s/cgroup.procs", homes[move % 2].folder),
			      test_format("%d", actor->pid));
		usleep(7000);
	}
	report = counting_stop(counting);
	for (size_t i = 1; i <= report->intervals; i++) {
		const json_t *total = report_row(report, .type = "total", .interval = i);

		/* The two accounts of a move are cut at the edge each by itself. */
		assert_between(states_sum(total), 0.5 * (double)report_counted_ns(report, i),
			       1.5 * (double)report_counted_ns(report, i));
	}
	assert_between(states_sum(report_rows(report, .type = "total")),
		       0.99 * (double)member_integer(report->run, "elapsed_ns"),
		       1.01 * (double)member_integer(report->run, "elapsed_ns"));
}

static void a_thread_that_has_left_the_target_waits_there_no_more(void)
{
	const struct cgroup inside = scratch_cgroup(), outside = scratch_cgroup();
	struct process *actor =
		actor_start("cgroup=%s say=ready wait cgroup=%s sleep=300 say=done wait",
			    inside.folder, outside.folder);
	struct counting *counting = counting_start("--states -I 50 -G %s", inside.path);
	const json_t *rows;

	actor_step(actor);
	rows = report_rows(counting_stop(counting), .tid = actor->pid);
	assert_true(rows_count(rows, "fd-wait"));
	assert_exact(rows, "timer-wait", 0);
	assert_exact(rows, "other-wait", 0);
}

static void on_some_cpus_only_for_threads_that_stay_there(void)
{
	const struct report *report;
	struct process *actor;
	pid_t inside, outside, both;
	const json_t *row;

	require_cpus(2);
	actor = actor_start("cpu=%d say=ready thread [ tid repeat [ sleep=3 ] ] wait "
			    "thread [ cpu=%d tid repeat [ sleep=3 ] ] wait "
			    "thread [ tid repeat [ cpu=%d sleep=3 cpu=%d sleep=3 ] ] wait",
			    machine_cpu(0), machine_cpu(1), machine_cpu(0), machine_cpu(1));
	inside = actor_read_id(actor);
	process_send(actor, "\n");
	outside = actor_read_id(actor);
	process_send(actor, "\n");
	both = actor_read_id(actor);
	report = bpfstat_report("--states --duration 0.5 -C %d -p %d", machine_cpu(0), actor->pid);
	assert_count_between(report_row(report, .tid = inside), "timer-wait", 1, UINT64_MAX);
	assert_int_equal(states_sum(report_row(report, .tid = inside)),
			 report_counted_ns(report, 1));
	assert_int_equal(states_sum(report_rows(report, .tid = outside)), 0);
	row = report_row(report, .tid = both);
	assert_string_equal(member_string(row_reading(row, "timer-wait"), "reason"),
			    rows_missed_switch(row) ? "missed-switch" : "other-cpu");
}

static void move_to_cpu(pid_t tid, int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	assert_ok(sched_setaffinity(tid, sizeof(set), &set));
}

#define STARVED_US 300000

/* It starves on the first CPU and is then moved to the second. Only one of them is counted. */
static void check_a_wait_that_is_carried_over(bool counts_the_first)
{
	struct process *victim, *hog;
	struct counting *counting;
	const json_t *row;
	int64_t margin_ns;
	uint64_t moved_ns;

	require_cpus(2);
	hog = actor_start("cpu=%d nice=-15 say=ready repeat [ spin=100 ]", machine_cpu(0));
	victim = actor_start("cpu=%d say=ready idle repeat [ spin=100 ]", machine_cpu(0));
	counting = counting_start("-e task-clock,runqueue-wait -C %d -t %d",
				  machine_cpu(!counts_the_first), victim->pid);
	usleep(STARVED_US);
	moved_ns = clock_ns(CLOCK_MONOTONIC);
	move_to_cpu(victim->pid, machine_cpu(1));
	process_release(hog);
	row = report_row(counting_stop(counting), .tid = victim->pid);
	margin_ns =
		json_integer_value(json_object_get(row_reading(row, "runqueue-wait"), "margin"));
	if (counts_the_first)
		assert_true(rows_count(row, "task-clock") + rows_count(row, "runqueue-wait") +
				    margin_ns >=
			    0.99 * STARVED_US * NS_PER_US);
	else
		assert_true(rows_count(row, "runqueue-wait") <=
			    clock_ns(CLOCK_MONOTONIC) - moved_ns + margin_ns);
}

static void a_wait_that_is_carried_off_the_counted_cpus_is_within_the_margin(void)
{
	check_a_wait_that_is_carried_over(true);
}

static void so_is_one_that_is_carried_onto_them(void)
{
	check_a_wait_that_is_carried_over(false);
}

static void sleepers_do_not_take_the_slot_of_a_thread_that_runs(void)
{
	struct process *actor = actor_start(
		"thread=20 [ hold ] gather=20 say=ready thread [ tid repeat [ spin=1 sleep=5 ] ] wait");
	const pid_t worker = actor_read_id(actor);
	const struct report *report =
		bpfstat_report("--states --max-threads 8 --duration 0.3 -p %d", actor->pid);

	assert_true(rows_count(report_row(report, .tid = worker), "task-clock"));
}

static void sleepers_without_a_slot_leave_the_total_in_doubt_until_they_have_one(void)
{
	struct process *actor =
		actor_start("thread=6 [ hold ] gather=6 thread=4 [ pause ] say=ready wait release "
			    "sleep=900 say=done wait");
	struct counting *counting =
		counting_start("--states --max-threads 8 -I 100 -p %d", actor->pid);
	const struct report *report;
	const json_t *first, *last;

	actor_step(actor);
	report = counting_stop(counting);
	first = row_reading(report_row(report, .type = "total", .interval = 1), "other-wait");
	assert_string_equal(member_string(first, "reason"), "table-full");
	assert_true(json_is_null(json_object_get(first, "margin")));
	last = report_row(report, .type = "total", .interval = report->intervals);
	assert_exact(last, "other-wait", 4 * report_counted_ns(report, report->intervals));
}

/* It changes from one sleep to another, and the hook does not see it run. */
static const struct report *miss_a_run(const char *options, pid_t *tid)
{
	const int cpu = machine_cpu(0);
	struct process *actor =
		actor_start("thread=2 [ hold ] gather=2 cpu=%d say=ready wait sleep=30 say=done "
			    "wait spin=50 say=done wait",
			    cpu);
	struct counting *counting = counting_start("--states %s -p %d", options, actor->pid);
	struct cpu_state *state = sabotage_entry(counting->process, "cpus", (uint32_t)cpu);

	*tid = actor->pid;
	sabotage_stay_on(cpu);
	sabotage_stall_hook(state);
	actor_step(actor);
	procfs_sleeping_thread(actor->pid);
	sabotage_resume_hook(state);
	actor_step(actor);
	return counting_stop(counting);
}

static void through_missed_switches_which_mark_the_row(void)
{
	pid_t tid;
	const struct report *report = miss_a_run("", &tid);
	const json_t *timer = row_reading(report_row(report, .tid = tid), "timer-wait");

	assert_adds_up(report, tid);
	assert_string_equal(member_string(timer, "reason"), "missed-switch");
	assert_true(member_integer(timer, "count") + member_integer(timer, "margin") >= 30000000);
}

static void in_each_run_of_a_command(void)
{
	const struct report *report = bpfstat_report(
		"--states --by comm -r 3 -- actor name=parent fork [ name=orphan pause ] "
		"sleep=20 exit=0");
	const json_t *orphans = report_row(report, .comm = "orphan");

	/* What an earlier run has left behind is no target. */
	assert_true(states_sum(orphans) < report_counted_ns(report, 1));
	assert_true(rows_count(orphans, "other-wait"));
	assert_int_equal(member_integer(report_total(report), "threads_lived"), 3 * 2);
}

/* Most sleeps are 0, of which any margin would be too large a part. The status must be 0. */
static void the_margin_of_a_state_is_held_against_all_of_the_time(void)
{
	pid_t tid;
	const struct report *report = miss_a_run("-e task-clock --max-margin 100", &tid);

	assert_true(member_integer(row_reading(report_total(report), "futex-wait"), "margin"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(in_every_interval_through_migrations),
		TEST(through_pauses),
		TEST(to_each_lifetime_through_births_execs_and_exits),
		TEST(through_an_exec_in_the_first_period),
		TEST(in_every_view_of_the_host),
		TEST(over_the_cgroups_that_a_thread_is_moved_through),
		TEST(a_thread_that_has_left_the_target_waits_there_no_more),
		TEST(on_some_cpus_only_for_threads_that_stay_there),
		TEST(a_wait_that_is_carried_off_the_counted_cpus_is_within_the_margin),
		TEST(so_is_one_that_is_carried_onto_them),
		TEST(sleepers_do_not_take_the_slot_of_a_thread_that_runs),
		TEST(sleepers_without_a_slot_leave_the_total_in_doubt_until_they_have_one),
		TEST(through_missed_switches_which_mark_the_row),
		TEST(in_each_run_of_a_command),
		TEST(the_margin_of_a_state_is_held_against_all_of_the_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
