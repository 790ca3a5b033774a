// SPDX-License-Identifier: MIT
/* Events that follow from the switch itself, against the kernel's own accounts. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "support/bpfstat.h"
#include "support/machine.h"
#include "support/procfs.h"
#include "support/scratch.h"

struct observation {
	const json_t *row;
	struct thread_account truth; /* what /proc's figures advanced */
	uint64_t interrupted_ns;
};

/* The thread sleeps when counting starts and when it ends, so both accounts span the same. */
static struct observation observe(const char *events, const char *work)
{
	const int cpu = machine_cpu(0);
	struct process *actor = actor_start("cpu=%d say=ready wait %s say=done wait", cpu, work);
	const struct thread_account before = procfs_sleeping_thread(actor->pid);
	struct counting *counting = counting_start("-e %s -p %d", events, actor->pid);
	const struct cpu_account cpu_before = procfs_cpu(cpu);
	struct observation seen;

	actor_step(actor);
	seen.truth = procfs_sleeping_thread(actor->pid);
	seen.interrupted_ns = procfs_cpu(cpu).interrupted_ns - cpu_before.interrupted_ns;
	seen.row = report_row(counting_stop(counting), .tid = actor->pid);
	seen.truth.on_cpu_ns -= before.on_cpu_ns;
	seen.truth.runqueue_wait_ns -= before.runqueue_wait_ns;
	seen.truth.voluntary_switches -= before.voluntary_switches;
	seen.truth.involuntary_switches -= before.involuntary_switches;
	return seen;
}

/* It sleeps often, and then competes with two threads for its CPU. */
#define CONTENDED "repeat=50 [ nap=500 ] thread=2 [ spin=100 ] spin=100 join"

static void switch_counts_equal_those_of_proc(void)
{
	const struct observation seen =
		observe("context-switches,voluntary-switches,involuntary-switches", CONTENDED);

	assert_true(seen.truth.voluntary_switches > 10 && seen.truth.involuntary_switches > 0);
	assert_exact(seen.row, "voluntary-switches", seen.truth.voluntary_switches);
	assert_exact(seen.row, "involuntary-switches", seen.truth.involuntary_switches);
	assert_exact(seen.row, "context-switches",
		     seen.truth.voluntary_switches + seen.truth.involuntary_switches);
}

/* So that each guest's kernel is asked for them too; host/disk_bytes has a disk. */
static void writing_to_a_pipe_is_no_disk_write(void)
{
	assert_exact(observe("disk-read-bytes,disk-write-bytes", "nap=100").row, "disk-write-bytes",
		     0);
}

static void runqueue_wait_agrees_with_schedstat(void)
{
	const struct observation seen = observe("runqueue-wait", CONTENDED);
	const double truth_ns = (double)seen.truth.runqueue_wait_ns;

	assert_true(truth_ns > 50 * NS_PER_MS);
	assert_count_between(seen.row, "runqueue-wait", 0.98 * truth_ns, 1.02 * truth_ns);
}

/* A slice includes interrupts and stolen time, which the scheduler may leave out. */
static double longest_slices_ns(double cpu_ns, uint64_t interrupted_ns)
{
	return 1.02 * cpu_ns + (double)(interrupted_ns + 3 * PROCFS_TICK_NS);
}

static void clocks_of_a_busy_thread_agree_with_its_cpu_time(void)
{
	const struct observation seen = observe("task-clock,cpu-clock", "spin=500");
	const double truth_ns = (double)seen.truth.on_cpu_ns;
	const double most_ns = longest_slices_ns(truth_ns, seen.interrupted_ns);

	assert_true(truth_ns >= 500 * NS_PER_MS);
	assert_count_between(seen.row, "task-clock", 0.98 * truth_ns, most_ns);
	assert_count_between(seen.row, "cpu-clock", 0.98 * truth_ns, most_ns);
}

static void each_move_between_cpus_is_one_migration(void)
{
	const struct observation seen =
		observe("cpu-migrations", test_format("repeat=25 [ cpu=%d nap=100 cpu=%d ]",
						      machine_cpu(1), machine_cpu(0)));

	assert_exact(seen.row, "cpu-migrations", 50);
}

static void pinned_thread_never_migrates(void)
{
	assert_exact(observe("cpu-migrations", "repeat=20 [ nap=100 ]").row, "cpu-migrations", 0);
}

/* A thread that shares its CPU can fall into step with the ticks, so this one gets it to itself. */
static struct counting *count_times_of(int cpu, int user_ms, int kernel_ms)
{
	struct counting *counting = counting_spawn(
		"",
		"-e task-clock,user_time,system_time,duration_time -- actor cpu=%d tid wait thread [ name=worker spin=%d kernel=%d rusage ]",
		cpu, user_ms, kernel_ms);

	assert_ok(setpriority(PRIO_PROCESS, (id_t)actor_read_id(counting->process), -20));
	process_send(counting->process, "\n");
	return counting;
}

/* Most kernels tell user from system time by sampling at each tick, so the split is coarse. */
#define SPLIT_SLACK 0.15

static void assert_share_of_task_clock(const json_t *row, const char *event, double share)
{
	const double whole_ns = (double)rows_count(row, "task-clock");

	assert_count_between(row, event, share > SPLIT_SLACK ? (share - SPLIT_SLACK) * whole_ns : 0,
			     (share + SPLIT_SLACK) * whole_ns);
}

static void check_times_against_rusage(int user_ms, int kernel_ms)
{
	const int cpu = machine_cpu(0);
	const struct cpu_account cpu_before = procfs_cpu(cpu);
	struct counting *counting = count_times_of(cpu, user_ms, kernel_ms);
	char *numbers = process_read_line(counting->process, &counting->process->out);
	const struct report *report = counting_stop(counting);
	const uint64_t interrupted_ns = procfs_cpu(cpu).interrupted_ns - cpu_before.interrupted_ns;
	const json_t *worker = report_row(report, .comm = "worker");
	const double user_ns = strtod(numbers, &numbers), system_ns = strtod(numbers, &numbers);
	const double cpu_ns = user_ns + system_ns;

	if (fabs(system_ns / cpu_ns - (double)kernel_ms / (user_ms + kernel_ms)) > SPLIT_SLACK)
		test_repeat("rusage itself is far from the work done: %.0f ns user, %.0f ns system",
			    user_ns, system_ns);
	assert_count_between(worker, "task-clock", 0.98 * cpu_ns,
			     longest_slices_ns(cpu_ns, interrupted_ns));
	assert_share_of_task_clock(worker, "user_time", user_ns / cpu_ns);
	assert_share_of_task_clock(worker, "system_time", system_ns / cpu_ns);
	assert_between(rows_count(report_total(report), "duration_time"), cpu_ns,
		       member_integer(report->run, "elapsed_ns"));
}

static void times_of_mostly_user_work_agree_with_rusage(void)
{
	check_times_against_rusage(450, 150);
}

static void times_of_mostly_kernel_work_agree_with_rusage(void)
{
	check_times_against_rusage(100, 500);
}

static void user_and_system_time_add_up_to_the_time_on_a_cpu(void)
{
	const json_t *total = report_total(bpfstat_report(
		"-e task-clock,user_time,system_time -- actor thread=3 [ repeat=20 [ spin=1 kernel=1 nap=500 ] ] join"));

	assert_int_equal(rows_count(total, "user_time") + rows_count(total, "system_time"),
			 rows_count(total, "task-clock"));
}

/* The scheduler also books what lies between a wake-up and the switch, which is in no slice. */
static void times_of_a_frequent_sleeper_are_those_of_its_slices(void)
{
	const struct observation seen =
		observe("task-clock,user_time,system_time", "repeat=500 [ nap=100 ]");

	assert_int_equal(rows_count(seen.row, "user_time") + rows_count(seen.row, "system_time"),
			 rows_count(seen.row, "task-clock"));
	assert_count_between(seen.row, "task-clock", 1,
			     longest_slices_ns((double)seen.truth.on_cpu_ns, seen.interrupted_ns));
}

/* Each move between CPUs is the work of migration/N, which is far too brief for a tick. */
static void kernel_thread_has_only_system_time(void)
{
	const json_t *rows = report_rows(
		bpfstat_report(
			"-a -e task-clock,user_time,system_time -- actor repeat=5 [ cpu=%d cpu=%d ]",
			machine_cpu(0), machine_cpu(1)),
		.comm = "migration/*");

	assert_true(rows_count(rows, "task-clock") > 0);
	assert_int_equal(rows_count(rows, "user_time"), 0);
	assert_int_equal(rows_count(rows, "system_time"), rows_count(rows, "task-clock"));
}

static void idle_task_is_never_preempted(void)
{
	const json_t *idle = report_row(
		bpfstat_report(
			"-a -e voluntary-switches,involuntary-switches -- actor repeat=100 [ nap=1000 ]"),
		.type = "idle");

	assert_int_equal(rows_count(idle, "involuntary-switches"), 0);
	assert_int_equal(rows_count(idle, "voluntary-switches"), 0);
}

static void waiting_outside_the_target_cgroup_is_left_out(void)
{
	const struct cgroup inside = scratch_cgroup(), outside = scratch_cgroup();
	struct process *actor = actor_start(
		"cpu=%d say=ready wait cgroup=%s sleep=1 cgroup=%s say=left wait " CONTENDED
		" say=waited wait cgroup=%s sleep=1 say=back wait",
		machine_cpu(0), inside.folder, outside.folder, inside.folder);
	struct counting *counting = counting_start("-e runqueue-wait -G %s", inside.path);
	uint64_t outside_ns, all_ns;

	actor_step(actor);
	outside_ns = procfs_sleeping_thread(actor->pid).runqueue_wait_ns;
	actor_step(actor);
	outside_ns = procfs_sleeping_thread(actor->pid).runqueue_wait_ns - outside_ns;
	actor_step(actor);
	all_ns = procfs_sleeping_thread(actor->pid).runqueue_wait_ns;
	assert_true(outside_ns > 10 * NS_PER_MS);
	assert_count_between(report_row(counting_stop(counting), .tid = actor->pid),
			     "runqueue-wait", 0, all_ns - outside_ns);
}

static void time_from_before_the_attach_is_left_out(void)
{
	struct process *actor = actor_start("spin=150 kernel=150 say=ready wait say=done wait");
	struct counting *counting;
	const json_t *row;

	procfs_sleeping_thread(actor->pid);
	counting = counting_start("-e user_time,system_time -p %d", actor->pid);
	actor_step(actor);
	row = report_row(counting_stop(counting), .tid = actor->pid);
	assert_count_between(row, "user_time", 0, 50 * NS_PER_MS);
	assert_count_between(row, "system_time", 0, 50 * NS_PER_MS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(switch_counts_equal_those_of_proc),
		TEST(writing_to_a_pipe_is_no_disk_write),
		TEST(runqueue_wait_agrees_with_schedstat),
		TEST(clocks_of_a_busy_thread_agree_with_its_cpu_time),
		TEST(each_move_between_cpus_is_one_migration),
		TEST(pinned_thread_never_migrates),
		TEST(times_of_mostly_user_work_agree_with_rusage),
		TEST(times_of_mostly_kernel_work_agree_with_rusage),
		TEST(user_and_system_time_add_up_to_the_time_on_a_cpu),
		TEST(times_of_a_frequent_sleeper_are_those_of_its_slices),
		TEST(kernel_thread_has_only_system_time),
		TEST(idle_task_is_never_preempted),
		TEST(waiting_outside_the_target_cgroup_is_left_out),
		TEST(time_from_before_the_attach_is_left_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
