// SPDX-License-Identifier: MIT
/* What bpfstat says when it has missed switches, and what it can repair. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/clock.h"
#include "support/bpfstat.h"
#include "support/procfs.h"
#include "support/reading.h"
#include "support/remote.h"
#include "support/sabotage.h"

/* With these, the oracle is counted where it fires. */
#define MANY_TRACEPOINTS "-e syscalls:sys_*_get*"
#define THREE_STEPS \
	"cpu=%d say=ready wait calls=5 say=1 wait calls=70 say=2 wait calls=900 say=3 wait"

static struct cpu_state *enter_cpu(const struct counting *counting, int cpu)
{
	sabotage_stay_on(cpu);
	return sabotage_entry(counting->process, "cpus", (uint32_t)cpu);
}

static void make_calls(int count)
{
	struct itimerval timer;

	while (count--)
		getitimer(ITIMER_REAL, &timer);
}

/* The actor's second step is not seen, and the test makes 3 calls beside it. */
static const struct report *hide_second_step(struct process *actor, const char *target)
{
	struct counting *counting = counting_start("-e " ORACLE " %s", target);
	struct cpu_state *state = enter_cpu(counting, machine_cpu(0));

	actor_step(actor);
	sabotage_stall_hook(state);
	actor_step(actor);
	make_calls(3);
	sabotage_resume_hook(state);
	actor_step(actor);
	return counting_stop(counting);
}

static void assert_marked(const struct report *report, const json_t *row)
{
	assert_string_equal(row_status(row, ORACLE), "approximate");
	assert_true(rows_missed_switch(row));
	assert_true(report_missed_switches(report) > 0);
}

static void unseen_slice_marks_its_thread_and_the_total(void)
{
	struct process *actor = actor_start(THREE_STEPS, machine_cpu(0));
	const struct report *report = hide_second_step(actor, test_format("-p %d", actor->pid));
	const json_t *row = report_row(report, .tid = actor->pid);

	assert_marked(report, row);
	assert_marked(report, report_total(report));
	assert_exact(row, ORACLE, 905);
	assert_exact(report_total(report), ORACLE, 905);
	assert_margin_holds(row, ORACLE, 975);
	assert_margin_holds(report_total(report), ORACLE, 975);
}

static void unseen_slice_leaves_the_total_of_the_host_exact(void)
{
	struct process *actor = actor_start(THREE_STEPS, machine_cpu(0));
	const struct report *report = hide_second_step(actor, "-a");
	const json_t *hidden = report_row(report, .tid = actor->pid);
	const json_t *found = report_row(report, .tid = getpid());

	assert_marked(report, hidden);
	assert_marked(report, found);
	assert_exact(hidden, ORACLE, 905);
	assert_exact(found, ORACLE, 73);
	assert_margin_holds(hidden, ORACLE, 975);
	assert_margin_holds(found, ORACLE, 3);
	assert_string_equal(row_status(report_total(report), ORACLE), "exact");
}

static void firings_of_an_unseen_slice_are_in_the_margins(void)
{
	struct process *actor = actor_start(THREE_STEPS, machine_cpu(0));
	const struct report *report =
		hide_second_step(actor, test_format(MANY_TRACEPOINTS " -p %d", actor->pid));

	assert_string_equal(row_status(report_total(report), ORACLE), "approximate");
	assert_exact(report_total(report), ORACLE, 905);
	assert_margin_holds(report_row(report, .tid = actor->pid), ORACLE, 975);
	assert_margin_holds(report_total(report), ORACLE, 975);
}

static void firings_of_an_unseen_slice_stay_in_the_total_of_the_host(void)
{
	struct process *actor = actor_start(THREE_STEPS, machine_cpu(0));
	const struct report *report = hide_second_step(actor, MANY_TRACEPOINTS " -a");

	assert_exact(report_row(report, .tid = getpid()), ORACLE, 73);
	assert_margin_holds(report_row(report, .tid = getpid()), ORACLE, 3);
	assert_margin_holds(report_row(report, .tid = actor->pid), ORACLE, 975);
	assert_string_equal(row_status(report_total(report), ORACLE), "exact");
}

static void thread_that_was_not_seen_to_arrive_is_charged_and_marked(void)
{
	struct counting *counting = counting_start("-e " ORACLE " -t %d", getpid());
	struct cpu_state *state = enter_cpu(counting, machine_cpu(0));
	const struct report *report;

	make_calls(5);
	/* The address of no task: the CPU was last seen with another. */
	__atomic_store_n(&state->task, 1, __ATOMIC_SEQ_CST);
	make_calls(70);
	report = counting_stop(counting);

	assert_marked(report, report_row(report, .tid = getpid()));
	assert_exact(report_row(report, .tid = getpid()), ORACLE, 75);
}

static void child_that_is_first_seen_at_its_exec_has_one_row(void)
{
	struct counting *counting = counting_start("-e " ORACLE " -a");
	struct cpu_state *state = enter_cpu(counting, machine_cpu(0));
	const struct report *report;
	struct process *child;

	sabotage_stall_hook(state);
	child = process_start_argv(process_split("once"), sabotage_resume_hook, state);
	assert_status(child, 0);
	report = counting_stop(counting);

	assert_true(rows_missed_switch(report_rows(report, .pid = child->pid)));
	assert_exact(report_row(report, .pid = child->pid, .comm = "once"), ORACLE, 1);
}

struct rally {
	struct cpu_state *state;
	sem_t turns[2];
	int rounds;
	pid_t tid;
};

/* Each time that it gets the CPU, that switch has gone unseen. */
static void *arrive_unseen(void *context)
{
	struct rally *rally = context;

	rally->tid = gettid();
	for (int round = 0; round <= rally->rounds; round++) {
		uint64_t until_ns;

		sem_post(&rally->turns[0]);
		sem_wait(&rally->turns[1]);
		sabotage_resume_hook(rally->state);
		until_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + 200 * NS_PER_US;
		while (round < rally->rounds && clock_ns(CLOCK_THREAD_CPUTIME_ID) < until_ns)
			continue;
	}
	return NULL;
}

/* Returns the thread's row, and sets its CPU time as the scheduler has it. */
static const json_t *count_rally(int rounds, bool stalls_reader, uint64_t *truth_ns)
{
	struct rally *rally = test_own(calloc(1, sizeof(*rally)));
	const struct remote *remote = remote_new();
	const int cpu = machine_cpu(0);
	struct counting *counting;
	pthread_t thread;

	sabotage_stay_on(cpu);
	rally->rounds = rounds;
	sem_init(&rally->turns[0], 0, 0);
	sem_init(&rally->turns[1], 0, 0);
	assert_int_equal(pthread_create(&thread, NULL, arrive_unseen, rally), 0);
	sem_wait(&rally->turns[0]);
	*truth_ns = procfs_sleeping_thread(rally->tid).on_cpu_ns;
	counting = counting_start("-e task-clock %s -t %d", remote->option, rally->tid);
	rally->state = sabotage_entry(counting->process, "cpus", (uint32_t)cpu);
	if (stalls_reader)
		process_signal(counting->process, SIGSTOP);
	for (int round = 1; round <= rounds; round++) {
		sabotage_stall_hook(rally->state);
		sem_post(&rally->turns[1]);
		sem_wait(&rally->turns[0]);
		if (!stalls_reader && round % (SPAN_LIMIT / 8) == 0)
			remote_let_catch_up(remote);
	}
	*truth_ns = procfs_sleeping_thread(rally->tid).on_cpu_ns - *truth_ns;
	process_signal(counting->process, SIGCONT);

	const struct report *report = counting_stop(counting);

	sem_post(&rally->turns[1]);
	pthread_join(thread, NULL);
	assert_true(report_missed_switches(report) >= (uint64_t)rounds);
	return report_row(report, .tid = rally->tid);
}

static void time_lost_in_a_burst_of_missed_switches_is_repaired(void)
{
	uint64_t truth_ns;
	const json_t *row = count_rally(machine_scale(4000, 400), false, &truth_ns);

	assert_margin_holds(row, "task-clock", truth_ns);
	assert_between(rows_count(row, "task-clock"), 0.9 * (double)truth_ns, UINT64_MAX);
	assert_between(rows_sum(row, "task-clock", "margin"), 1, (double)truth_ns / 2);
}

static void margin_is_null_once_more_was_missed_than_can_be_kept(void)
{
	uint64_t truth_ns;
	const json_t *reading =
		row_reading(count_rally(2 * SPAN_LIMIT, true, &truth_ns), "task-clock");

	assert_string_equal(member_string(reading, "status"), "approximate");
	assert_true(json_is_null(json_object_get(reading, "margin")));
}

/* Its slot is set back, as if neither switch of its last run had been delivered. */
static void thread_that_ran_between_two_missed_switches_is_found_by_its_books(void)
{
	struct process *actor = actor_start("cpu=%d say=ready wait say=done wait", machine_cpu(0));
	struct counting *counting = counting_start("-e task-clock,cs -p %d", actor->pid);
	struct cpu_state *state = enter_cpu(counting, machine_cpu(0));
	struct slot *slot = sabotage_entry(counting->process, "slots", 0);
	const struct thread_account before = procfs_sleeping_thread(actor->pid);
	const struct report *report;
	uint64_t switches;

	actor_step(actor);
	switches = procfs_sleeping_thread(actor->pid).voluntary_switches +
		   procfs_sleeping_thread(actor->pid).involuntary_switches -
		   before.voluntary_switches - before.involuntary_switches;
	slot->runtime_ns -= 5 * NS_PER_MS;
	slot->switches -= 3;
	state->skipped_switch = true;
	report = counting_stop(counting);

	assert_true(rows_missed_switch(report_total(report)));
	assert_true(rows_missed_switch(report_row(report, .tid = actor->pid)));
	assert_exact(report_row(report, .tid = actor->pid), "cs", switches + 3);
}

static void switches_missed_among_bystanders_are_not_the_targets_loss(void)
{
	struct process *actor = actor_start("say=ready wait");
	struct counting *counting;
	struct cpu_state *state;
	const struct report *report;

	procfs_sleeping_thread(actor->pid);
	counting = counting_start("-e " ORACLE " -p %d", actor->pid);
	state = enter_cpu(counting, machine_cpu(0));
	for (int round = 0; round < 20; round++) {
		sabotage_stall_hook(state);
		usleep(100);
		sabotage_resume_hook(state);
		usleep(100);
	}
	report = counting_stop(counting);
	assert_int_equal(report_missed_switches(report), 0);
	assert_string_equal(row_status(report_total(report), ORACLE), "exact");
}

/* About one flush in 500 interrupts the hook of an exec, which is the same program. */
static void a_flush_that_is_sent_again_is_no_loss(void)
{
	const struct process *actor =
		actor_start("say=ready fork=2 [ repeat [ fork [ exec actor ] join ] ] wait");
	const struct report *report =
		bpfstat_report("-e task-clock --by cpu -I 1 --duration %d --tree -p %d",
			       machine_scale(2, 1), actor->pid);

	assert_int_equal(member_integer(json_object_get(report->run, "losses"), "recursion_misses"),
			 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(unseen_slice_marks_its_thread_and_the_total),
		TEST(unseen_slice_leaves_the_total_of_the_host_exact),
		TEST(firings_of_an_unseen_slice_are_in_the_margins),
		TEST(firings_of_an_unseen_slice_stay_in_the_total_of_the_host),
		TEST(thread_that_was_not_seen_to_arrive_is_charged_and_marked),
		TEST(child_that_is_first_seen_at_its_exec_has_one_row),
		TEST(time_lost_in_a_burst_of_missed_switches_is_repaired),
		TEST(margin_is_null_once_more_was_missed_than_can_be_kept),
		TEST(thread_that_ran_between_two_missed_switches_is_found_by_its_books),
		TEST(switches_missed_among_bystanders_are_not_the_targets_loss),
		TEST(a_flush_that_is_sent_again_is_no_loss),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
