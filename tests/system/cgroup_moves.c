// SPDX-License-Identifier: MIT
/* A thread is moved between cgroups by another, within one long slice on a CPU of its own. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "support/bpfstat.h"
#include "support/procfs.h"
#include "support/reading.h"
#include "support/sabotage.h"
#include "support/scratch.h"

struct stage {
	struct cgroup parent, first, second, third;
	int cpu; /* the spinner's */
};

static struct stage set_stage(void)
{
	struct stage stage = { .parent = scratch_cgroup(), .cpu = machine_cpu(1) };

	stage.first = scratch_cgroup_below(stage.parent, "first");
	stage.second = scratch_cgroup_below(stage.parent, "second");
	stage.third = scratch_cgroup_below(stage.parent, "third");
	sabotage_stay_on(machine_cpu(0));
	return stage;
}

static void move(const struct process *actor, struct cgroup cgroup)
{
	scratch_write(test_format("%s/cgroup.procs", cgroup.folder), test_format("%d", actor->pid));
}

static uint64_t usage_ns(struct cgroup cgroup)
{
	const char *key = "usage_usec",
		   *text = scratch_read(test_format("%s/cpu.stat", cgroup.folder));

	return strtoull(strstr(text, key) + strlen(key), NULL, 10) * NS_PER_US;
}

static bool has_used_100_ms(void *cgroup)
{
	return usage_ns(*(const struct cgroup *)cgroup) >= 100 * NS_PER_MS;
}

static void move_and_let_run(const struct process *actor, struct cgroup cgroup)
{
	move(actor, cgroup);
	process_await_condition(has_used_100_ms, &cgroup, "the spinner");
}

/* The scheduler books a tick at a time, and leaves stolen time out, so this is only a floor. */
static void assert_covers_usage(const json_t *row, struct cgroup cgroup, bool with_margin)
{
	const json_t *reading = row_reading(row, "task-clock");
	const json_t *margin = json_object_get(reading, "margin");

	/* A row that is in doubt and was never seen to run has no value. */
	if (with_margin && row_value_is_null(row, "task-clock"))
		return;
	assert_false(json_is_null(margin));
	assert_between(member_integer(reading, "count") +
			       (with_margin ? json_integer_value(margin) : 0),
		       0.9 * (double)usage_ns(cgroup) - 2 * PROCFS_TICK_NS, UINT64_MAX);
}

/* After a missed switch, nobody knows when in the slice the move came. Its margin must say so. */
static void assert_time_between(const json_t *row, uint64_t low_ns, uint64_t high_ns)
{
	const uint64_t ns = rows_count(row, "task-clock");

	if (ns >= low_ns && ns <= high_ns)
		return;
	if (!rows_marked(row, "task-clock"))
		test_fail("%s lacks or exceeds its part of the slice", test_show_json(row));
	if (!row_value_is_null(row, "task-clock"))
		assert_margin_holds(row, "task-clock", ns < low_ns ? low_ns : high_ns);
	test_repeat("task-clock is off in %s", test_show_json(row));
}

static void each_cgroup_gets_its_part_of_the_slice(void)
{
	struct stage stage = set_stage();
	struct counting *leaving = counting_start("-e task-clock -G %s", stage.first.path);
	struct counting *entering = counting_start("-e task-clock -G %s", stage.second.path);
	const uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	struct process *actor = actor_start("cpu=%d cgroup=%s spin=50 say=ready repeat [ spin=1 ]",
					    stage.cpu, stage.first.folder);
	uint64_t moved_ns;

	move(actor, stage.second);
	moved_ns = clock_ns(CLOCK_MONOTONIC);
	process_await_condition(has_used_100_ms, &stage.second, "the spinner");
	process_release(actor);
	assert_covers_usage(report_total(counting_stop(entering)), stage.second, false);
	assert_time_between(report_total(counting_stop(leaving)), 45 * NS_PER_MS,
			    moved_ns - start_ns);
}

static void a_missed_switch_in_that_slice_leaves_the_first_cgroup_in_doubt(void)
{
	const struct stage stage = set_stage();
	struct counting *leaving = counting_start("-e task-clock -G %s", stage.first.path);
	struct cpu_state *state = sabotage_entry(leaving->process, "cpus", (uint32_t)stage.cpu);
	struct process *actor = actor_start("cpu=%d cgroup=%s spin=50 say=ready repeat [ spin=1 ]",
					    stage.cpu, stage.first.folder);

	state->skipped_switch = true;
	move_and_let_run(actor, stage.second);
	process_release(actor);
	assert_covers_usage(report_total(counting_stop(leaving)), stage.first, true);
}

static void system_time_stays_system_time(void)
{
	const struct stage stage = set_stage();
	struct counting *counting =
		counting_start("-e user_time,system_time -G %s", stage.parent.path);
	struct process *actor =
		actor_start("cpu=%d cgroup=%s say=ready kernel=300 say=moving repeat [ kernel=10 ]",
			    stage.cpu, stage.first.folder);
	const json_t *total;

	process_await(actor, &actor->out, "moving");
	move_and_let_run(actor, stage.second);
	process_release(actor);
	total = report_total(counting_stop(counting));
	assert_count_between(total, "user_time", 0, rows_count(total, "system_time") / 2);
}

enum detour_end {
	MOVES_ITSELF,
	IS_MOVED_BACK,
	IS_MOVED_BACK_UNTOLD, /* as when a hook comes between a move and its tracepoint */
};

static void move_untold(const struct process *actor, struct cgroup cgroup, struct cpu_state *state)
{
	const struct cpu_state before = *state;

	move(actor, cgroup);
	state->moves = MAX(before.moves, 1);
	state->moved_ns = before.moved_ns;
	state->moved_to = before.moved_to;
}

static void check_detour(enum detour_end end)
{
	const struct stage stage = set_stage();
	struct counting *alone = counting_start("-e task-clock -G %s", stage.second.path);
	struct counting *each = counting_start("-e task-clock --for-each-cgroup %s,%s",
					       stage.first.path, stage.second.path);
	struct cpu_state *state = sabotage_entry(alone->process, "cpus", (uint32_t)stage.cpu);
	struct process *actor =
		actor_start("cpu=%d cgroup=%s say=ready spin=400 cgroup=%s say=done wait",
			    stage.cpu, stage.first.folder, stage.third.folder);

	move(actor, stage.second);
	process_output("actor sleep=100");
	if (end == IS_MOVED_BACK)
		move(actor, stage.first);
	if (end == IS_MOVED_BACK_UNTOLD)
		move_untold(actor, stage.first, state);
	/* This ends its slice while it is back where it began. */
	if (end != MOVES_ITSELF)
		process_output("actor cpu=%d sleep=1", stage.cpu);
	process_await(actor, &actor->out, "done");
	assert_covers_usage(report_total(counting_stop(alone)), stage.second, true);
	assert_covers_usage(report_row(counting_stop(each), .cgroup = stage.second.path),
			    stage.second, true);
}

static void cgroup_that_it_only_passes_through_is_in_doubt(void)
{
	check_detour(IS_MOVED_BACK);
}

static void move_back_is_noticed_before_it_is_told(void)
{
	check_detour(IS_MOVED_BACK_UNTOLD);
}

static void its_own_move_does_not_hide_an_earlier_one(void)
{
	check_detour(MOVES_ITSELF);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(each_cgroup_gets_its_part_of_the_slice),
		TEST(a_missed_switch_in_that_slice_leaves_the_first_cgroup_in_doubt),
		TEST(system_time_stays_system_time),
		TEST(cgroup_that_it_only_passes_through_is_in_doubt),
		TEST(move_back_is_noticed_before_it_is_told),
		TEST(its_own_move_does_not_hide_an_earlier_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
