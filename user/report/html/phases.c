// SPDX-License-Identifier: MIT
#include "report/html/phases.h"

#include "model/readings/states.h"

const struct phase phases[PHASE_COUNT] = {
	{ PHASE_RUNNING, false, "run", "on a CPU" },
	{ WAIT_RUNQUEUE, false, "runq", "waiting for a CPU" },
	{ WAIT_THROTTLED, false, "quota", "held back by a quota" },
	{ WAIT_DISK, false, "disk", "disk" },
	{ WAIT_KERNEL, false, "kernel", "kernel" },
	{ WAIT_FUTEX, true, "futex", "lock or condition" },
	{ WAIT_FD, true, "fd", "socket, pipe or poll" },
	{ WAIT_TIMER, true, "timer", "timer" },
	{ WAIT_OTHER, true, "sleep", "other sleep" },
};

static struct amount wait_amount(const struct report *report, const struct row *row, enum wait wait)
{
	const int event = states_find(&report->events, wait);

	return event == NO_SUCH_EVENT ? (struct amount){ 0 } : amount_of(&row->measurements[event]);
}

/* A sum with the idle task is exact even if it is in doubt how much of it was idle. */
static uint64_t idle_margin_ns(const struct report *report, const struct row *row)
{
	uint64_t margin_ns = 0;

	if (row == report->total && report->idle)
		return report->idle->judged_margin_ns;
	for (size_t i = 0; row->idle_part && i < report->events.count; i++) {
		if (report->events.infos[i].role == ROLE_TASK_CLOCK)
			return row->idle_part[i].raw.margin;
		if (row->idle_part[i].raw.margin)
			margin_ns = MARGIN_UNKNOWN;
	}
	return margin_ns;
}

struct amount phase_amount(const struct phase *phase, const struct report *report,
			   const struct row *row)
{
	struct amount amount;

	if (phase->wait == PHASE_RUNNING)
		return amount_of_time(
			report_running_ns(report, row),
			add_saturating(row->judged_margin_ns, idle_margin_ns(report, row)));
	amount = wait_amount(report, row, phase->wait);
	if (phase->wait == WAIT_RUNQUEUE) {
		const struct amount throttled = wait_amount(report, row, WAIT_THROTTLED);

		amount_subtract(&amount, &throttled);
	}
	return amount;
}
