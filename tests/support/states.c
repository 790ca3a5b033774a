// SPDX-License-Identifier: MIT
#include "support/states.h"

#include <inttypes.h>
#include <string.h>

#include "support/controllers.h"
#include "support/procfs.h"

static const char *const sleeps[] = { "disk-wait",  "futex-wait",  "fd-wait",
				      "timer-wait", "kernel-wait", "other-wait" };

uint64_t states_sum(const json_t *rows)
{
	uint64_t sum = rows_count(rows, "task-clock") + rows_count(rows, "runqueue-wait");

	for (size_t i = 0; i < ARRAY_SIZE(sleeps); i++)
		sum += rows_count(rows, sleeps[i]);
	return sum;
}

uint64_t report_counted_ns(const struct report *report, size_t interval)
{
	return member_integer(report_row(report, .type = "total", .interval = interval),
			      "counted_ns");
}

void assert_adds_up(const struct report *report, pid_t tid)
{
	assert_true(report->intervals);
	for (size_t interval = 1; interval <= report->intervals; interval++) {
		const json_t *rows = report_rows(report, .tid = tid, .interval = interval);

		if (states_sum(rows) != report_counted_ns(report, interval))
			test_fail("period %zu counted %" PRIu64 " ns, and the states have %" PRIu64
				  ": %s",
				  interval, report_counted_ns(report, interval), states_sum(rows),
				  test_show_json(rows));
	}
}

void assert_sleeps_only_in(const json_t *row, const char *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(sleeps); i++)
		if (!event || strcmp(sleeps[i], event) != 0)
			assert_exact(row, sleeps[i], 0);
}

double blame_share(const json_t *row, const char *holder)
{
	const uint64_t whole = rows_count(row, "runqueue-wait") - rows_count(row, "throttled-time");
	uint64_t sum = 0, own = 0, before = UINT64_MAX;
	const json_t *entry;
	size_t i;

	json_array_foreach(json_object_get(row, "waited_for"), i, entry) {
		const uint64_t ns = member_integer(entry, "ns");

		assert_true(ns && ns <= before);
		before = ns;
		sum += ns;
		own += strcmp(member_string(entry, "holder"), holder) ? 0 : ns;
	}
	assert_int_equal(sum, whole);
	return whole ? (double)own / (double)whole : 0;
}

/* Many short periods, since the last may be throttled when the thread has gone to sleep. */
void check_throttling(bool quota_is_above)
{
	const struct controlled limited = controlled_cpu();
	const struct controlled home = quota_is_above ? controlled_cpu_below(limited) : limited;
	struct process *actor =
		actor_start("cpu=%d cgroup=%s say=ready wait spin=300 say=done wait",
			    machine_cpu(0), home.cgroup.folder);
	struct counting *counting;
	const json_t *rows;
	uint64_t truth_ns;

	controlled_set_quota(limited, 5, 20);
	counting = counting_start("--states -I 70 -p %d", actor->pid);
	truth_ns = controlled_throttled_ns(limited);
	actor_step(actor);
	procfs_sleeping_thread(actor->pid);
	truth_ns = controlled_throttled_ns(limited) - truth_ns;
	rows = report_rows(counting_stop(counting), .tid = actor->pid);

	print_message("throttled-time is %.4f of cpu.stat's\n",
		      (double)rows_count(rows, "throttled-time") / (double)truth_ns);
	assert_true(truth_ns > rows_count(rows, "task-clock"));
	assert_between(rows_count(rows, "throttled-time"), 0.95 * (double)truth_ns,
		       1.05 * (double)truth_ns);
	assert_true(rows_count(rows, "throttled-time") <= rows_count(rows, "runqueue-wait"));
}
