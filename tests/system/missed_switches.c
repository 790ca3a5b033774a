// SPDX-License-Identifier: MIT
/*
 * What bpfstat says when it has missed switches. No kernel drops one on demand, so these tests
 * stay on one CPU and write to that CPU's state in bpfstat's map.
 */
#include <bpf/bpf.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "bpf/abi.h"
#include "support/bpfstat.h"

#define DESCRIPTORS_TO_SEARCH 4096
#define THREE_STEPS \
	"cpu=%d say=ready wait calls=5 say=1 wait calls=70 say=2 wait calls=900 say=3 wait"

struct seat {
	void *mapping;
	size_t size;
	cpu_set_t earlier_cpus;
};

static int open_map(const struct process *bpfstat, const char *name, struct bpf_map_info *info)
{
	for (int fd = 0; fd < DESCRIPTORS_TO_SEARCH; fd++) {
		const int copy = (int)syscall(SYS_pidfd_getfd, bpfstat->pidfd, fd, 0);
		uint32_t size = sizeof(*info);

		*info = (struct bpf_map_info){ 0 };
		if (copy < 0)
			continue;
		if (!bpf_obj_get_info_by_fd(copy, info, &size) && !strcmp(info->name, name))
			return copy;
		close(copy);
	}
	test_fail("bpfstat has no map called %s", name);
}

static void leave_cpu(void *subject)
{
	const struct seat *seat = subject;

	sched_setaffinity(0, sizeof(seat->earlier_cpus), &seat->earlier_cpus);
	munmap(seat->mapping, seat->size);
}

/* Moves the test to the CPU, so that no hook runs there while it writes. */
static struct cpu_state *enter_cpu(const struct counting *counting, int cpu)
{
	struct seat *seat = test_own(calloc(1, sizeof(*seat)));
	struct bpf_map_info info;
	const int fd = open_map(counting->process, "cpus", &info);
	cpu_set_t one;

	seat->size = (size_t)info.max_entries * info.value_size;
	seat->mapping = mmap(NULL, seat->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	assert_ptr_not_equal(seat->mapping, MAP_FAILED);
	assert_ok(sched_getaffinity(0, sizeof(seat->earlier_cpus), &seat->earlier_cpus));
	test_defer(leave_cpu, seat);
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	assert_ok(sched_setaffinity(0, sizeof(one), &one));
	return (void *)((char *)seat->mapping + (size_t)cpu * info.value_size);
}

/* As if a hook had been preempted there: switches go unseen until it goes on. */
static void stall_a_hook(struct cpu_state *state)
{
	if (__atomic_exchange_n(&state->busy, true, __ATOMIC_SEQ_CST))
		test_repeat("a real hook was preempted on this CPU");
}

static void resume_the_hook(void *state)
{
	__atomic_store_n(&((struct cpu_state *)state)->busy, false, __ATOMIC_SEQ_CST);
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
	stall_a_hook(state);
	actor_step(actor);
	make_calls(3);
	resume_the_hook(state);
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

	stall_a_hook(state);
	child = process_start_argv(process_split("once"), resume_the_hook, state);
	assert_status(child, 0);
	report = counting_stop(counting);

	assert_true(rows_missed_switch(report_rows(report, .pid = child->pid)));
	assert_exact(report_row(report, .pid = child->pid, .comm = "once"), ORACLE, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(unseen_slice_marks_its_thread_and_the_total),
		TEST(unseen_slice_leaves_the_total_of_the_host_exact),
		TEST(thread_that_was_not_seen_to_arrive_is_charged_and_marked),
		TEST(child_that_is_first_seen_at_its_exec_has_one_row),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
