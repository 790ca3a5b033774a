// SPDX-License-Identifier: MIT
/*
 * Workers do a known amount at random, while the bpfstats that watch them lose switches, names and
 * slots, are stopped, and see their cgroups removed and made again. Each view is held to the truth:
 * the calls that were ordered, and the switches and times of a twin that nothing is done to.
 */
#include <fnmatch.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "support/bpfstat.h"
#include "support/random.h"
#include "support/reading.h"
#include "support/sabotage.h"
#include "support/scratch.h"

#define WORKERS 8
#define LEAVES 4 /* the first two are in the service that is restarted */
#define MOST_DEEDS 1000
#define FEW_SLOTS 7
#define SHORT_THREAD "short"
#define ONE_IN(count) (random_below(&stage->random, count) == 0)

enum target {
	ALL_CGROUPS,
	SERVICE,
	EACH_NAMED,
	EACH_MATCHED,
	OWN_CHILDREN,
	WHOLE_HOST,
};

static const struct view {
	enum target target;
	const char *options;
} views[] = {
	{ ALL_CGROUPS, "--by thread -I 20 --summary" },
	{ SERVICE, "--by process --show app,user,service" },
	{ ALL_CGROUPS, "--by comm" },
	{ ALL_CGROUPS, "--by app,user,comm" },
	{ ALL_CGROUPS, "--by cgroup" },
	{ SERVICE, "--by cgroup -I 50 --summary" },
	{ ALL_CGROUPS, "--comm w-0" },
	{ SERVICE, "--by cpu" },
	{ ALL_CGROUPS, "-A" },
	{ ALL_CGROUPS, "--by service,cgroup" },
	{ EACH_NAMED, "" },
	{ EACH_MATCHED, "-I 30 --summary" },
	{ OWN_CHILDREN, "--by thread" },
	{ WHOLE_HOST, "--by process" },
	{ SERVICE, "--by cgroup,comm -I 50 --summary" },
};
#define VIEWS ARRAY_SIZE(views)

struct order {
	int calls;
	int spin_us;
	bool in_new_thread;
	bool resumes_hooks; /* first */
	bool stalls_hooks;  /* last */
};

struct worker {
	pid_t pid; /* 0 if it has exited */
	int orders;
	size_t leaf;
	const char *name;
};

struct deed {
	pid_t pid;
	pid_t tid;
	const char *comm;
	const char *cgroup;
	int calls;
};

struct stage {
	struct random random;
	struct cgroup root, service, leaves[LEAVES];
	const struct view *views;
	size_t view_count;
	struct counting *victims[VIEWS], *twins[VIEWS];
	struct cpu_state *states[VIEWS];
	bool is_stalled;
	int cpu;
	int answers[2];
	struct worker workers[WORKERS];
	struct deed deeds[MOST_DEEDS];
	size_t deed_count;
};

struct score {
	size_t exact;
	size_t others;
	size_t held;
	bool allows_unknown; /* margins, in the view at hand */
};

static void set_hooks(const struct stage *stage, bool stalled)
{
	for (size_t i = 0; i < stage->view_count; i++)
		if (stalled)
			sabotage_stall_hook(stage->states[i]);
		else
			sabotage_resume_hook(stage->states[i]);
}

/* Returns its tid. */
static void *work(void *context)
{
	const struct order *order = context;
	const uint64_t until_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + order->spin_us * NS_PER_US;
	struct itimerval timer;

	if (order->in_new_thread)
		prctl(PR_SET_NAME, SHORT_THREAD);
	for (int i = 0; i < order->calls; i++)
		getitimer(ITIMER_REAL, &timer);
	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < until_ns)
		continue;
	return (void *)(intptr_t)gettid();
}

static NORETURN void obey(const struct stage *stage, const struct worker *worker, int orders)
{
	struct order order;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, worker->name);
	while (read(orders, &order, sizeof(order)) == sizeof(order)) {
		pthread_t thread;
		void *tid = NULL;

		if (order.resumes_hooks)
			set_hooks(stage, false);
		if (!order.in_new_thread)
			tid = work(&order);
		else if (!pthread_create(&thread, NULL, work, &order))
			pthread_join(thread, &tid);
		if (order.stalls_hooks)
			set_hooks(stage, true);
		if (write(stage->answers[1], &tid, sizeof(tid)) < 0)
			break;
	}
	_exit(EXIT_FAILURE);
}

static void give(struct stage *stage, const struct worker *worker, struct order order)
{
	void *tid;

	assert_ok(write(worker->orders, &order, sizeof(order)));
	assert_int_equal(read(stage->answers[0], &tid, sizeof(tid)), sizeof(tid));
	stage->is_stalled = order.stalls_hooks || (stage->is_stalled && !order.resumes_hooks);
	assert_true(stage->deed_count < MOST_DEEDS);
	stage->deeds[stage->deed_count++] = (struct deed){
		.pid = worker->pid,
		.tid = (pid_t)(intptr_t)tid,
		.comm = order.in_new_thread ? SHORT_THREAD : worker->name,
		.cgroup = stage->leaves[worker->leaf].path,
		.calls = order.calls,
	};
}

static void move(struct stage *stage, struct worker *worker)
{
	worker->leaf = random_below(&stage->random, LEAVES);
	scratch_write(test_format("%s/cgroup.procs", stage->leaves[worker->leaf].folder),
		      test_format("%d", worker->pid));
}

static void hire(struct stage *stage, struct worker *worker)
{
	int orders[2];

	assert_ok(pipe(orders));
	worker->name = test_format("w-%d", (int)random_below(&stage->random, 3));
	worker->orders = orders[1];
	worker->pid = fork();
	if (!worker->pid)
		obey(stage, worker, orders[0]);
	close(orders[0]);
	assert_ok(worker->pid);
	/* So that it has its name before it is in any target. */
	give(stage, worker, (struct order){ 0 });
	move(stage, worker);
}

static void dismiss(struct worker *worker)
{
	if (worker->pid <= 0)
		return;
	kill(worker->pid, SIGKILL);
	waitpid(worker->pid, NULL, 0);
	close(worker->orders);
	worker->pid = 0;
}

static void clear_stage(void *subject)
{
	struct stage *stage = subject;

	set_hooks(stage, false);
	for (size_t i = 0; i < WORKERS; i++)
		dismiss(&stage->workers[i]);
	for (size_t i = 0; i < stage->view_count; i++)
		kill(stage->victims[i]->process->pid, SIGCONT);
}

static void make_service(struct stage *stage)
{
	stage->service = scratch_cgroup_below(stage->root, "db.service");
	stage->leaves[0] = scratch_cgroup_below(stage->service, "job-0");
	stage->leaves[1] = scratch_cgroup_below(stage->service, "job-1");
}

static void restart_service(struct stage *stage)
{
	const size_t nameless = random_below(&stage->random, 3);

	for (size_t i = 0; i < WORKERS; i++)
		if (stage->workers[i].leaf < 2)
			dismiss(&stage->workers[i]);
	scratch_cgroup_remove(stage->service);
	make_service(stage);
	for (size_t i = 0; nameless < 2 && i < stage->view_count; i++)
		if (stage->views[i].target < OWN_CHILDREN)
			sabotage_lose_name(stage->victims[i]->process,
					   stage->leaves[nameless].folder);
}

static void take_step(struct stage *stage, bool loses_switches)
{
	struct worker *worker = &stage->workers[random_below(&stage->random, WORKERS)];
	struct process *reader =
		stage->victims[random_below(&stage->random, stage->view_count)]->process;

	if (ONE_IN(3))
		process_signal(reader, ONE_IN(2) ? SIGSTOP : SIGCONT);
	if (ONE_IN(25))
		restart_service(stage);
	if (!worker->pid)
		hire(stage, worker);
	else if (ONE_IN(10))
		move(stage, worker);
	if (loses_switches && !stage->is_stalled && ONE_IN(16)) {
		set_hooks(stage, true);
		stage->is_stalled = true;
	}
	give(stage, worker,
	     (struct order){
		     .calls = (int)random_below(&stage->random, 100),
		     .spin_us = (int)random_below(&stage->random, 2000),
		     .in_new_thread = ONE_IN(4),
		     .resumes_hooks = stage->is_stalled && ONE_IN(2),
		     .stalls_hooks = loses_switches && !stage->is_stalled && ONE_IN(16),
	     });
	if (ONE_IN(8))
		dismiss(worker);
	if (stage->is_stalled && ONE_IN(2)) {
		set_hooks(stage, false);
		stage->is_stalled = false;
	}
}

static struct counting *watch(const struct stage *stage, const struct view *view, const char *more)
{
	const char *const targets[] = {
		[ALL_CGROUPS] = test_format("-G %s", stage->root.path),
		[SERVICE] = test_format("-G %s", stage->service.path),
		[EACH_NAMED] = test_format("--for-each-cgroup %s,%s", stage->leaves[0].path,
					   stage->leaves[1].path),
		[EACH_MATCHED] =
			test_format("--for-each-cgroup %s.*job-[01]$", stage->root.path + 1),
		[OWN_CHILDREN] = test_format("-t %d", getpid()),
		[WHOLE_HOST] = "-a",
	};

	return counting_start("-e " ORACLE ",cs,task-clock %s %s %s", targets[view->target],
			      view->options, more);
}

static bool is_below(const char *path, const char *ancestor)
{
	return !fnmatch(ancestor, path, FNM_PATHNAME | FNM_LEADING_DIR);
}

static bool is_in_row(const struct deed *deed, const json_t *row)
{
	const char *type = member_string(row, "type");

	if (!strcmp(type, "thread"))
		return deed->tid == (pid_t)member_integer(row, "tid");
	if (!strcmp(type, "process"))
		return deed->pid == (pid_t)member_integer(row, "pid");
	if (!strcmp(type, "comm"))
		return !strcmp(deed->comm, member_string(row, "comm"));
	if (json_object_get(row, "subtree"))
		return is_below(deed->cgroup, member_string(row, "cgroup"));
	if (json_object_get(row, "cgroup") &&
	    strcmp(deed->cgroup, member_string(row, "cgroup")) != 0)
		return false;
	return !json_object_get(json_object_get(row, "labels"), "comm") ||
	       !strcmp(deed->comm, row_label(row, "comm"));
}

static bool is_hidden(const struct stage *stage, const struct deed *deed)
{
	for (const struct deed *at = stage->deeds; at < stage->deeds + stage->deed_count; at++)
		if (at->tid == deed->pid)
			return strcmp(at->comm, "w-0") != 0;
	return false;
}

/* False if the row is nobody's whose deeds are all known. */
static bool count_calls(const struct stage *stage, const struct view *view, const json_t *row,
			uint64_t *calls)
{
	const char *type = member_string(row, "type");
	const bool is_of_service = view->target != ALL_CGROUPS && view->target < OWN_CHILDREN;
	bool is_ours = view->target < OWN_CHILDREN;

	if (!strcmp(type, "unattributed") || strstr(test_show_json(row), "[unknown]") ||
	    json_is_null(json_object_get(json_object_get(row, "labels"), "app")))
		return false;
	if (!is_ours && !json_is_integer(json_object_get(row, "pid")))
		return false;
	*calls = 0;
	for (const struct deed *deed = stage->deeds; deed < stage->deeds + stage->deed_count;
	     deed++) {
		if ((is_of_service && !is_below(deed->cgroup, stage->service.path)) ||
		    !is_in_row(deed, row) || (!strcmp(type, "other") && !is_hidden(stage, deed)))
			continue;
		*calls += (uint64_t)deed->calls;
		is_ours = true;
	}
	return is_ours && (strcmp(type, "other") != 0 || view->target == ALL_CGROUPS);
}

static const json_t *twin_of(const json_t *twins, const json_t *row)
{
	static const char *const keys[] = {
		"type", "pid", "tid", "cpu", "comm", "cgroup", "labels"
	};
	const size_t key_count = json_object_get(row, "pid") ? 3 : ARRAY_SIZE(keys);

	for (size_t i = 0; i < json_array_size(twins); i++) {
		const json_t *twin = json_array_get(twins, i);
		size_t same = 0;

		while (same < key_count && (!json_object_get(row, keys[same]) ||
					    json_equal(json_object_get(row, keys[same]),
						       json_object_get(twin, keys[same]))))
			same++;
		if (same == key_count)
			return twin;
	}
	return NULL;
}

/* Two bpfstats read the clock a moment apart, so only the margins of a time are put to the test. */
static void judge(struct score *score, const struct view *view, const json_t *row,
		  const char *event, uint64_t truth)
{
	const bool is_time = !strcmp(event, "task-clock");
	const bool is_exact = !strcmp(row_status(row, event), "exact");
	const uint64_t slack = is_time ? member_integer(row, "slices") * NS_PER_US : 0;
	const char *miss =
		test_format("target %d, %s: %s of a %s row is truly %ju: %s", view->target,
			    view->options, event, member_string(row, "type"), (uintmax_t)truth,
			    test_show_json(row_reading(row, event)));

	if (row_value_is_null(row, event) || (is_time && (is_exact || machine_is_guest())))
		return;
	if (score->allows_unknown &&
	    json_is_null(json_object_get(row_reading(row, event), "margin")))
		return;
	score->exact += is_exact;
	score->others += !is_exact;
	if (row_margin_holds(row, event, truth, slack))
		score->held += !is_exact;
	else if (is_exact)
		test_fail("%s", miss);
	else
		print_message("outside its margin: %s\n", miss);
}

/*
 * A stall loses the switches of whatever else runs on its CPU too, and so can use up the spans. Or
 * the kernel skips a hook. After either, "unknown" is the right margin, which neither holds nor
 * fails.
 */
static bool has_lost_count(const struct report *report)
{
	const json_t *losses = json_object_get(report->run, "losses");

	/* A few of the spans are bystanders', which are no loss. */
	return member_integer(losses, "missed_switches") > SPAN_LIMIT * 3 / 4 ||
	       member_integer(losses, "recursion_misses");
}

static void check_view(const struct stage *stage, size_t index, struct score *score)
{
	const struct view *view = &stage->views[index];
	const bool summary = strstr(view->options, "--summary");
	const struct report *report = counting_stop(stage->victims[index]);
	const json_t *twins = report_rows(counting_stop(stage->twins[index]), .summary = summary);
	const json_t *rows = report_rows(report, .summary = summary);
	const bool has_unattributed = json_array_size(report_rows(report, .type = "unattributed"));

	score->allows_unknown = has_lost_count(report);
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i), *twin = twin_of(twins, row);
		const bool is_cpu = json_object_get(row, "cpu");
		uint64_t calls;

		/* A CPU's row is without what is unattributed, by definition. */
		if (!count_calls(stage, view, row, &calls) || (is_cpu && has_unattributed))
			continue;
		if (is_cpu && member_integer(row, "cpu") != (uint64_t)stage->cpu)
			calls = 0;
		judge(score, view, row, ORACLE, calls);
		if (!twin || strcmp(row_status(twin, "cs"), "exact") != 0)
			continue;
		judge(score, view, row, "cs", rows_count(twin, "cs"));
		judge(score, view, row, "task-clock", rows_count(twin, "task-clock"));
	}
}

/* A guest takes seconds to start a bpfstat, so there each test has one `third` of the views. */
static void play(bool loses_switches, bool loses_slots, int third)
{
	struct stage *stage = test_own(calloc(1, sizeof(*stage)));
	struct score score = { 0 };

	stage->random = random_seeded();
	stage->view_count = (size_t)machine_scale(VIEWS, VIEWS / 3);
	stage->views = views + (size_t)machine_scale(0, third) * stage->view_count;
	stage->cpu = machine_cpu(0);
	stage->root = scratch_cgroup();
	make_service(stage);
	stage->leaves[2] = scratch_cgroup_below(stage->root, "job-2");
	stage->leaves[3] = scratch_cgroup_below(stage->leaves[2], "job-3");
	for (size_t i = 0; i < stage->view_count; i++) {
		stage->twins[i] = watch(stage, &stage->views[i], "");
		stage->victims[i] =
			watch(stage, &stage->views[i],
			      loses_slots ? test_format("--max-threads %d", FEW_SLOTS) : "");
		stage->states[i] =
			sabotage_entry(stage->victims[i]->process, "cpus", (uint32_t)stage->cpu);
	}
	assert_ok(pipe(stage->answers));
	sabotage_stay_on(stage->cpu);
	test_defer(clear_stage, stage);
	for (int step = 0; step < machine_scale(200, 60); step++)
		take_step(stage, loses_switches);
	clear_stage(stage);
	/* Whoever has yet to make its last switch makes it now. */
	usleep(50000);

	for (size_t i = 0; i < stage->view_count; i++)
		check_view(stage, i, &score);
	print_message("%zu exact readings are right; %zu of %zu margins hold\n", score.exact,
		      score.held, score.others);
	assert_true(score.exact > 0);
	assert_true(score.others > 0);
	assert_between(score.held, 0.95 * (double)score.others, score.others);
}

static void lost_switches_leave_no_exact_row_wrong(void)
{
	play(true, false, 2);
}

static void lost_slots_leave_no_exact_row_wrong(void)
{
	play(false, true, 1);
}

static void all_losses_together_leave_no_exact_row_wrong(void)
{
	play(true, true, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(lost_switches_leave_no_exact_row_wrong),
		TEST(lost_slots_leave_no_exact_row_wrong),
		TEST(all_losses_together_leave_no_exact_row_wrong),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
