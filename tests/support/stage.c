// SPDX-License-Identifier: MIT
#include "support/stage.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

#define FEW_SLOTS 7
#define SHORT_THREAD "short"
#define ONE_IN(count) (random_below(&stage->random, count) == 0)

struct order {
	int calls;
	int spin_us;
	bool in_new_thread;
	bool resumes_hooks; /* first */
	bool stalls_hooks;  /* last */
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

void stage_play(struct stage *stage, bool loses_switches, bool loses_slots)
{
	stage->random = random_seeded();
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
}
