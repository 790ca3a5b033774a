// SPDX-License-Identifier: MIT
/* Between threads that no view tells apart the counters are not read, and no row is the worse. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/bpfstat.h"
#include "support/reading.h"
#include "support/sabotage.h"
#include "support/scratch.h"
#include "support/serve.h"

/* Two processes, whose threads take turns on one CPU. The last of `few` has a name of its own. */
#define TURNS(calls) "repeat=100 [ calls=" #calls " yield ]"
#define FEW "thread=2 [ hold " TURNS(1) " ] thread [ name=odd hold " TURNS(3) " ]"
#define MANY "thread=3 [ hold " TURNS(7) " ]"
#define CALLS_OF_ODD 300
#define CALLS_OF_FEW 500
#define CALLS_OF_MANY 2100
#define CALLS_OF_ALL (CALLS_OF_FEW + CALLS_OF_MANY)

struct crew {
	struct process *actor;
	struct cgroup cgroup; /* `many` is in one below it */
	struct cgroup inner;
	pid_t few;
};

static struct crew crew_start(void)
{
	struct crew crew = { .cgroup = scratch_cgroup() };

	crew.inner = scratch_cgroup_below(crew.cgroup, "many");
	crew.actor = actor_start("cpu=%d cgroup=%s fork [ name=many cgroup=%s " MANY " ] gather=3 "
				 "fork [ name=few say=ready tid " FEW " ] gather=6 say=held "
				 "wait release join say=done wait",
				 machine_cpu(0), crew.cgroup.folder, crew.inner.folder);
	crew.few = actor_read_id(crew.actor);
	process_await(crew.actor, &crew.actor->out, "held");
	return crew;
}

static struct cpu_state *state_of(const struct process *bpfstat)
{
	return sabotage_entry(bpfstat, "cpus", (uint32_t)machine_cpu(0));
}

static void crew_work(const struct crew *crew)
{
	process_send(crew->actor, "\n");
	process_await(crew->actor, &crew->actor->out, "done");
}

static const struct report *count_crew(const struct crew *crew, const char *options, bool spares)
{
	struct counting *counting = counting_start("-e " ORACLE " %s", options);
	const struct cpu_state *state = state_of(counting->process);

	crew_work(crew);
	assert_int_equal(state->spared_reads > 0, spares);
	return counting_stop(counting);
}

static void processes_are_exact(void)
{
	const struct crew crew = crew_start();
	const struct report *report = count_crew(&crew, "-a --by process", true);

	assert_exact(report_row(report, .pid = crew.few), ORACLE, CALLS_OF_FEW);
	assert_exact(report_row(report, .comm = "many"), ORACLE, CALLS_OF_MANY);
}

static void cgroups_are_exact(void)
{
	const struct crew crew = crew_start();
	const struct report *report = count_crew(&crew, "-a --by cgroup", true);

	assert_exact(report_row(report, .cgroup = crew.cgroup.path), ORACLE, CALLS_OF_FEW);
	assert_exact(report_row(report, .cgroup = crew.inner.path), ORACLE, CALLS_OF_MANY);
}

static void views_of_threads_spare_no_read(void)
{
	const struct {
		const char *options;
		struct row_filter row;
	} views[] = {
		{ "--by comm", { .comm = "odd" } },
		{ "--by process --comm odd", { .type = "process" } },
		{ "--by cgroup --where comm=odd", { .type = "cgroup" } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		const struct crew crew = crew_start();
		const char *options = test_format("-p %d %s", crew.few, views[i].options);

		assert_exact(report_select(count_crew(&crew, options, false), &views[i].row),
			     ORACLE, CALLS_OF_ODD);
	}
}

static void recording_has_threads_whatever_the_view(void)
{
	const struct crew crew = crew_start();
	const char *path = scratch_path("crew.rec");

	count_crew(&crew, test_format("-p %d --by process --record %s", crew.few, path), false);
	assert_exact(report_row(bpfstat_report("--replay %s", path), .comm = "odd"), ORACLE,
		     CALLS_OF_ODD);
}

static void check_total(const struct crew *crew, const char *target, uint64_t calls)
{
	struct witness *witness = witness_start("-G %s", crew->cgroup.path);
	struct process *bpfstat =
		process_start("bpfstat -x, -e " ORACLE " %s" ARMED_COMMAND, target);
	const struct cpu_state *state;

	process_await(bpfstat, &bpfstat->out, "armed");
	state = state_of(bpfstat);
	crew_work(crew);
	assert_true(state->spared_reads > 0);
	process_finish(bpfstat);
	assert_witnessed(strtoull(bpfstat->err.text, NULL, 10), calls, witness);
}

static void total_of_a_process_leaves_out_its_neighbour(void)
{
	const struct crew crew = crew_start();

	check_total(&crew, test_format("-p %d", crew.few), CALLS_OF_FEW);
}

static void total_of_two_processes_is_exact(void)
{
	const struct crew crew = crew_start();

	check_total(&crew, test_format("--tree -p %d", crew.actor->pid), CALLS_OF_ALL);
}

static void exporter_without_threads_spares_reads(void)
{
	const struct crew crew = crew_start();
	struct serving *serving = serving_start(
		SERVE_TICK "--levels host,cgroup,process -e " ORACLE " -G %s", crew.cgroup.path);
	struct witness *witness = witness_start("-G %s", crew.cgroup.path);
	const struct metrics *page;

	crew_work(&crew);
	page = serving_settle(serving);
	assert_true(state_of(serving->process)->spared_reads > 0);
	assert_witnessed(metrics_sum(page, "bpfstat_process_events_total", "process=\"few\""),
			 CALLS_OF_FEW, witness);
	assert_witnessed(metrics_sum(page, "bpfstat_process_events_total", "process=\"many\""),
			 CALLS_OF_MANY, witness);
}

/* There, a thread that has exited and one that lives can be in two series of one process. */
static void exporter_with_long_intervals_spares_none(void)
{
	const struct crew crew = crew_start();
	const struct serving *serving =
		serving_start("-I 6000 --levels process -e " ORACLE " -p %d", crew.few);

	crew_work(&crew);
	assert_true(state_of(serving->process)->switches > 0);
	assert_int_equal(state_of(serving->process)->spared_reads, 0);
}

struct relay {
	atomic_bool is_over;
	uint64_t calls;
};

static void *call_and_yield(void *context)
{
	struct relay *relay = context;
	struct itimerval timer;

	for (; !relay->is_over; sched_yield())
		relay->calls += !getitimer(ITIMER_REAL, &timer);
	return NULL;
}

/* The calls are still unread when the hooks lose track, and they next see another process. */
static void what_was_unread_at_a_missed_switch_is_in_the_margin(void)
{
	struct counting *counting = counting_start("-e " ORACLE " --by process -a");
	struct cpu_state *state = state_of(counting->process);
	struct relay relay = { 0 };
	const struct report *report;
	pthread_t thread;
	pid_t child;

	sabotage_stay_on(machine_cpu(0));
	assert_int_equal(pthread_create(&thread, NULL, call_and_yield, &relay), 0);
	for (;; sabotage_resume_hook(state)) {
		sched_yield();
		sabotage_stall_hook(state);
		if (state->unread_ns)
			break;
	}
	relay.is_over = true;
	child = fork();
	if (!child) {
		sabotage_resume_hook(state);
		_exit(0);
	}
	assert_int_equal(waitpid(child, NULL, 0), child);
	pthread_join(thread, NULL);
	report = counting_stop(counting);

	assert_true(rows_missed_switch(report_row(report, .pid = getpid())));
	assert_margin_holds(report_row(report, .pid = getpid()), ORACLE, relay.calls);
	assert_margin_holds(report_row(report, .pid = child), ORACLE, 0);
}

static void count_of_faults_is_copied_and_that_of_a_clock_is_read(void)
{
	struct process *actor = actor_start("say=ready wait faults=500 spin=20 say=done wait");
	struct counting *counting = counting_start("-e page-faults,cpu-clock -p %d", actor->pid);
	const struct cpu_state *state = state_of(counting->process);
	const json_t *total;

	assert_true(state->baselines[0].count_address);
	assert_false(state->baselines[1].count_address);
	actor_step(actor);
	total = report_total(counting_stop(counting));
	assert_count_between(total, "page-faults", 500, 520);
	assert_count_between(total, "cpu-clock", 10e6, 1e12);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(processes_are_exact),
		TEST(cgroups_are_exact),
		TEST(views_of_threads_spare_no_read),
		TEST(recording_has_threads_whatever_the_view),
		TEST(total_of_a_process_leaves_out_its_neighbour),
		TEST(total_of_two_processes_is_exact),
		TEST(exporter_without_threads_spares_reads),
		TEST(exporter_with_long_intervals_spares_none),
		TEST(what_was_unread_at_a_missed_switch_is_in_the_margin),
		TEST(count_of_faults_is_copied_and_that_of_a_clock_is_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
