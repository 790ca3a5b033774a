// SPDX-License-Identifier: MIT
/* Hundreds of tracepoints in one run: the counts, the memory, the losses and the recordings. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "bpf/firing_abi.h"
#include "report/number.h"
#include "support/perf_comparison.h"
#include "support/procfs.h"
#include "support/reading.h"
#include "support/remote.h"
#include "support/replays.h"
#include "support/residue.h"
#include "support/sabotage.h"
#include "support/scratch.h"
#include "support/table.h"

#define CALLS "syscalls:sys_enter_*"
#define WRITE "syscalls:sys_enter_write"
#define MEMORY_LIMIT 100e6
#define GETPID_OF_32_BITS 20 /* which is writev for 64 */

/* Holds the rows to each line of perf's -x that begins with `thread`, and returns how many are not
 * 0. */
static int compare_with_perf(const json_t *rows, const char *lines, const char *thread)
{
	char *rest = test_format("%s", lines);
	int events = 0, fired = 0;

	for (char *line; (line = strsep(&rest, "\n"));) {
		char event[128];
		uint64_t count;

		if (strncmp(line, thread, strlen(thread)) != 0 || !strstr(line, ",,syscalls:"))
			continue;
		count = strtoull(line + strlen(thread), &line, 10);
		assert_int_equal(sscanf(line, ",,%127[^,]", event), 1);
		assert_exact(rows, event, count);
		events++;
		fired += count > 0;
	}
	assert_between(events, 300, 1024);
	return fired;
}

static void every_system_call_of_a_command_counts_as_in_perf(void)
{
	const char *command = "actor calls=9 sleep=1 faults=3 exec /bin/ls -l /usr";
	const char *path = scratch_path("perf.csv");
	const struct report *report;

	require_root();
	require_program("perf");
	process_output(PERF_STAT " -x, -o %s -e " CALLS " -- %s", path, command);
	report = counting_stop(
		counting_spawn("contain env LC_ALL=C", "-e " CALLS " -- %s", command));
	assert_between(compare_with_perf(report_total(report), scratch_read(path), ""), 15, 100);
}

static void await_rest(const struct process *actor, const pid_t workers[2])
{
	procfs_await_syscall(actor->pid, SYS_read);
	procfs_await_syscall(workers[0], SYS_futex);
	procfs_await_syscall(workers[1], SYS_futex);
}

static void every_system_call_of_each_thread_counts_as_in_perf(void)
{
	struct process *actor = actor_start(
		"name=t say=ready thread [ tid hold calls=11 nap=50 yield hold ] gather=1 "
		"thread [ tid hold calls=222 faults=5 nice=1 hold ] gather=2 "
		"wait release gather=2 say=done wait");
	const pid_t workers[] = { actor_read_id(actor), actor_read_id(actor) };
	const pid_t tids[] = { actor->pid, workers[0], workers[1] };
	const char *path = scratch_path("perf.csv");
	const struct report *report;
	struct counting *counting;
	struct process *perf;

	require_root();
	require_program("perf");
	await_rest(actor, workers);
	perf = process_start(PERF_STAT " -x, -o %s --per-thread -e " CALLS " -p %d" ARMED_COMMAND,
			     path, actor->pid);
	process_await(perf, &perf->out, "armed");
	counting = counting_start("-e " CALLS " -p %d", actor->pid);
	actor_step(actor);
	await_rest(actor, workers);
	report = counting_stop(counting);
	process_finish(perf);

	for (size_t i = 0; i < ARRAY_SIZE(tids); i++)
		assert_between(compare_with_perf(report_row(report, .tid = tids[i]),
						 scratch_read(path), test_format("t-%d,", tids[i])),
			       3, 20);
	assert_exact(report_row(report, .tid = workers[1]), ORACLE, 222);
}

static void calls_of_32_bit_code_are_left_out_as_in_perf(void)
{
#ifdef __x86_64__
	struct counting *counting = counting_start("-e " CALLS " -t %d", getpid());
	const pid_t child = fork();
	const json_t *total;
	int status;

	if (!child) {
		long result = GETPID_OF_32_BITS;

		__asm__ volatile("int $0x80" : "+a"(result) : : "r8", "r9", "r10", "r11", "memory");
		_exit(result != getpid());
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	total = report_total(counting_stop(counting));
	if (WIFSIGNALED(status))
		test_skip("this kernel runs no 32-bit code");
	assert_int_equal(status, 0);
	assert_exact(total, "syscalls:sys_enter_exit_group", 1);
	assert_exact(total, "syscalls:sys_enter_writev", 0);
#else
	test_skip("only x86 lets a 64-bit program make a 32-bit call");
#endif
}

static void limit_of_1024_tracepoints_leaves_room_for_other_events(void)
{
	const char *list = "task-clock,{" ORACLE "},syscalls:*";
	const json_t *total;
	int count = 0;
	char *names;

	require_root();
	names = test_format("%s", process_output("bpfstat list --names tracepoint"));
	for (const char *at = names; (at = strstr(at, "\nsyscalls:")); at++)
		count++;
	for (char *name; count < 1024 && (name = strsep(&names, "\n")) && *name;) {
		if (strstr(name, "syscalls:") || strstr(name, "ftrace:"))
			continue;
		list = test_format("%s,%s", list, name);
		count++;
	}
	assert_int_equal(count, 1024);
	total = report_total(bpfstat_report("-e %s -- actor calls=13", list));
	assert_int_equal(json_object_size(json_object_get(total, "events")), 1026);
	assert_exact(total, ORACLE, 13);
	assert_exact(total, ORACLE "#2", 13);
}

/* So many rows are packed when the period ends, and the first step is in an earlier snapshot. */
static void each_of_300_live_threads_keeps_its_counts_over_snapshots(void)
{
	struct process *actor = actor_start(
		"thread=300 [ name=worker hold calls=3 hold calls=4 hold ] gather=300 say=ready "
		"wait release gather=300 sleep=1100 release gather=300 say=done wait");
	struct counting *counting = counting_start("-e " CALLS " -p %d", actor->pid);
	const struct report *report;

	actor_step(actor);
	report = counting_stop(counting);
	assert_row_count(report, report_rows(report, .comm = "worker"), 300);
	assert_each_exact(report, report_rows(report, .comm = "worker"), ORACLE, 7);
}

static void pause_leaves_out_what_fires_meanwhile(void)
{
	const struct remote *remote = remote_new();
	struct process *actor =
		actor_start("say=ready repeat [ wait calls=1000 say=1 wait calls=37 say=2 ]");
	struct counting *counting = counting_spawn("", "-e " CALLS " -D -1 %s -p %d" ARMED_COMMAND,
						   remote->option, actor->pid);

	remote_command(remote, "ping\n");
	for (int cycle = 0; cycle < 3; cycle++) {
		actor_step(actor);
		remote_command(remote, "enable\n");
		actor_step(actor);
		remote_command(remote, "disable\n");
	}
	assert_exact(report_total(counting_stop(counting)), ORACLE, 111);
}

/* One slot has 16 cells, and a reader that is stopped frees none. */
static void firings_without_a_cell_are_unattributed_and_the_total_stays_exact(void)
{
	struct process *actor =
		actor_start("say=ready wait nice=1 yield faults=1 cpu=%d name=a perf-off say=full "
			    "wait calls=70 say=done wait",
			    machine_cpu(0));
	const struct report *report;
	struct counting *counting;
	const json_t *thread;
	siginfo_t stopped;

	procfs_await_syscall(actor->pid, SYS_read);
	counting = counting_start("-e syscalls:* --max-threads 1 -p %d", actor->pid);
	process_signal(counting->process, SIGSTOP);
	assert_ok(waitid(P_PID, (id_t)counting->process->pid, &stopped, WSTOPPED));
	actor_step(actor);
	procfs_await_syscall(actor->pid, SYS_read);
	actor_step(actor);
	procfs_await_syscall(actor->pid, SYS_read);
	process_signal(counting->process, SIGCONT);
	report = counting_stop(counting);

	thread = report_row(report, .tid = actor->pid);
	assert_exact(report_total(report), ORACLE, 70);
	assert_exact(report_row(report, .type = "unattributed"), ORACLE, 70);
	assert_reading(thread, ORACLE, "approximate", "table-full");
	assert_margin_holds(thread, ORACLE, 70);
	assert_exact(thread, "syscalls:sys_enter_socket", 0);
	assert_contains(counting->process->err.text, "which are unattributed; raise --max-threads");
}

static void firings_that_a_probe_lost_are_in_the_margins(void)
{
	struct process *actor = actor_start("say=ready wait calls=7 say=done wait");
	const char *path = scratch_path("recording");
	struct counting *counting =
		counting_start("-e " CALLS " -p %d --record %s", actor->pid, path);
	struct cpu_firings *firings =
		sabotage_entry(counting->process, "firings", (uint32_t)machine_cpu(0));
	const struct report *report;

	actor_step(actor);
	firings->lost += 3;
	report = counting_stop(counting);
	assert_reading(report_total(report), ORACLE, "approximate", "skipped-probe");
	assert_margin_holds(report_total(report), ORACLE, 10);
	assert_reading(report_total(bpfstat_replay("%s", path).report), ORACLE, "approximate",
		       "skipped-probe");
}

static void recording_of_all_system_calls_replays_whole(void)
{
	const char *events = "-e task-clock," CALLS ",page-faults,runqueue-wait";
	const char *command =
		"actor thread=3 [ name=worker calls=40 sleep=1 ] join exec actor calls=2";
	const char *path = scratch_path("recording");
	const json_t *total;

	require_root();
	check_replay(events, "--format jsonl", command);
	bpfstat_report("%s --record %s -- %s", events, path, command);
	total = report_total(
		bpfstat_replay("%s -e " ORACLE "," WRITE "*,page-faults", path).report);
	assert_int_equal(json_object_size(json_object_get(total, "events")), 4);
	assert_exact(total, ORACLE, 122);
	assert_count_between(total, "page-faults", 1, UINT64_MAX);
}

/* More of them than a frame could have rows for. No interval sees more than a few start. */
static void replay_can_start_among_6000_sleepers(void)
{
	struct process *actor =
		actor_start("say=ready wait repeat=6 [ thread=1000 [ pause ] sleep=200 ] "
			    "say=asleep wait sleep=300 calls=9 say=done wait");
	const char *path = scratch_path("recording");
	struct counting *counting = counting_start(
		"-e syscalls:* --limit 1 -I 100 --record %s -p %d", path, actor->pid);
	struct timestamp from;

	actor_step(actor);
	from = number_timestamp(clock_ns(CLOCK_REALTIME) + 200 * NS_PER_MS);
	actor_step(actor);
	counting_stop(counting);
	assert_exact(report_total(bpfstat_replay("%s --from %s --limit 1", path, from.text).report),
		     ORACLE, 9);
}

static void probes_do_not_outlive_a_bpfstat_that_is_killed(void)
{
	struct counting *counting = counting_start("-e page-faults," CALLS ",kmem:* -a");
	struct residue *residue = residue_of(counting->process);

	process_signal(counting->process, SIGKILL);
	process_wait(counting->process);
	assert_gone(residue);
}

/* Its peak, and its maps in full, though the peak has those that it has touched. */
static void check_memory(const char *options, const char *script)
{
	const char *path = scratch_path("report");
	struct process *bpfstat;
	double map_bytes;

	require_root();
	map_bytes = (double)member_integer(
		json_object_get(bpfstat_report("-e " CALLS " -- actor")->run, "overhead"),
		"map_bytes");
	bpfstat = process_run("bpfstat -e " CALLS " -o %s %s -- actor %s", path, options, script);
	assert_status(bpfstat, 0);
	assert_lacks(bpfstat->err.text, "unattributed");
	print_message("%s %s: %ld KiB, and maps of %.0f KiB\n", options, script,
		      bpfstat->usage.ru_maxrss, map_bytes / 1024);
	assert_between((double)bpfstat->usage.ru_maxrss * 1024 + map_bytes, 0, MEMORY_LIMIT);
}

static void memory_stays_under_100_mb_with_4000_busy_threads_on_the_host(void)
{
	check_memory(
		"-a",
		"thread=4000 [ hold repeat=5 [ calls=1 yield sleep=300 ] ] gather=4000 release join");
}

static void memory_stays_under_100_mb_with_a_command_that_makes_30000_threads(void)
{
	check_memory("", "repeat=1500 [ thread=20 [ calls=1 ] join ]");
}

static void table_lists_what_fired_in_each_thread_the_most_frequent_first(void)
{
	const char *table, *list;
	struct witness *witness;

	require_root();
	witness = witness_of_commands();
	table = process_output("env LC_ALL=C bpfstat -o - -e " CALLS
			       " -- actor name=boss calls=500 "
			       "thread [ name=worker calls=1200 repeat=70 [ yield ] ]");
	if (!strstr(table_words(table), ") 1,200 getitimer 70 sched_yield ") ||
	    !strstr(table_words(table), ") 500 getitimer "))
		repeat_if_marked(witness, .comm = "*");
	assert_table_is_tidy(table, 100);
	assert_contains(table, " tracepoints fired (" CALLS ").");
	list = strstr(table, "\nworker (");
	assert_non_null(list);
	assert_contains(table_words(list), ") 1,200 getitimer 70 sched_yield ");
	assert_contains(table_words(table), ") 500 getitimer ");
	assert_contains(table_words(list), "total 1,700 getitimer 70 sched_yield ");
	assert_lacks(table, "socket");
}

/* So many rows take several passes. A replay of one event prints that event's lines directly. */
static void perfs_lines_by_thread_are_the_same_among_many_events(void)
{
	const char *path = scratch_path("recording");
	const char *all, *alone;

	require_root();
	all = process_output("bpfstat -x, -o - --per-thread --sort " ORACLE " -e " CALLS
			     " --record %s -- actor "
			     "calls=3 thread [ calls=7 ] repeat=400 [ fork [ calls=1 ] join ]",
			     path);
	alone = process_output("bpfstat -x, -o - --per-thread -e " ORACLE " --replay %s", path);
	assert_between(strlen(alone), 400 * strlen(ORACLE), 400 * 100);
	assert_non_null(strstr(all, alone));
	all = process_output("bpfstat -x, -o - --per-thread --replay %s", path);
	/* Each event has its own order: the largest count first. */
	assert_memory_equal(strstr(all, ",," ORACLE ",") - 1, strstr(alone, ",," ORACLE ",") - 1,
			    1);
}

static void table_of_repeated_runs_has_the_spread_of_what_fired(void)
{
	require_root();
	assert_contains(
		table_words(process_output("bpfstat -o - -r 2 -e " CALLS " -- actor calls=5")),
		"% getitimer");
}

static void filter_counts_only_where_it_holds_and_makes_another_event(void)
{
	const char *path = scratch_path("recording");
	const json_t *total;

	require_root();
	total = report_total(bpfstat_report(
		"-e " WRITE " --filter 'fd == 1' --filter count>2 -e " WRITE " -e " WRITE
		" --filter fd==2 --record %s -- actor say=a say=long say=longer",
		path));
	assert_exact(total, WRITE, 2);
	assert_exact(total, WRITE "#2", 3);
	assert_exact(total, WRITE "#3", 0);
	assert_contains(process_run("bpfstat -e " WRITE
				    " --filter fd==7 --baseline %s --fail-above " WRITE
				    "=1 -- actor",
				    path)
				->err.text,
			"baseline");
}

static void filter_counts_and_prints_as_in_perf(void)
{
	perf_compare_runs(
		"-e " WRITE " --filter count>2 -e " ORACLE " -- actor say=a say=long calls=4", 2);
}

static void filter_that_cannot_work_is_refused_with_its_cause(void)
{
	static const char *const cases[][2] = {
		{ "-e " WRITE " --filter 'fd == 1 && (size > 1)'", "has no field 'size'" },
		{ "-e " WRITE " --filter size>1", " fd buf count" },
		{ "-e " WRITE " --filter 'fd === 1'", "cannot parse the filter 'fd === 1'" },
		{ "-e " WRITE " --filter (fd==1", "cannot parse the filter" },
		{ "-e " WRITE " --filter comm==\"a", "cannot parse the filter" },
		{ "-e " WRITE " --filter ' '", "an expression of 1 to 4095 bytes" },
		{ "-e " WRITE ",page-faults --filter fd==1", "'page-faults' is not a tracepoint" },
		{ "--filter fd==1 -e " WRITE, "the -e before it" },
		{ "-e " CALLS " --filter common_pid>1", "none with a filter" },
		{ "-e uprobe:/bin/bash:readline", "makes no uprobes" },
	};

	require_root();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct process *bpfstat = process_run("bpfstat %s -- actor say=ran", cases[i][0]);

		assert_status(bpfstat, 2);
		assert_contains(bpfstat->err.text, cases[i][1]);
		assert_lacks(bpfstat->out.text, "ran");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		/* First: a child's peak is at least the size of this program when it forked. */
		TEST(memory_stays_under_100_mb_with_4000_busy_threads_on_the_host),
		TEST(memory_stays_under_100_mb_with_a_command_that_makes_30000_threads),
		TEST(every_system_call_of_a_command_counts_as_in_perf),
		TEST(every_system_call_of_each_thread_counts_as_in_perf),
		TEST(calls_of_32_bit_code_are_left_out_as_in_perf),
		TEST(limit_of_1024_tracepoints_leaves_room_for_other_events),
		TEST(each_of_300_live_threads_keeps_its_counts_over_snapshots),
		TEST(pause_leaves_out_what_fires_meanwhile),
		TEST(firings_without_a_cell_are_unattributed_and_the_total_stays_exact),
		TEST(firings_that_a_probe_lost_are_in_the_margins),
		TEST(recording_of_all_system_calls_replays_whole),
		TEST(replay_can_start_among_6000_sleepers),
		TEST(probes_do_not_outlive_a_bpfstat_that_is_killed),
		TEST(table_lists_what_fired_in_each_thread_the_most_frequent_first),
		TEST(perfs_lines_by_thread_are_the_same_among_many_events),
		TEST(table_of_repeated_runs_has_the_spread_of_what_fired),
		TEST(filter_counts_only_where_it_holds_and_makes_another_event),
		TEST(filter_counts_and_prints_as_in_perf),
		TEST(filter_that_cannot_work_is_refused_with_its_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
