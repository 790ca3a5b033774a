/* SPDX-License-Identifier: MIT */
/* After the flushes, the reader has every wait that was going on at the edge handed over. */
#ifndef BPFSTAT_BPF_SCAN_H
#define BPFSTAT_BPF_SCAN_H

#include "books.h"

/* How far the two clocks may disagree, before an arrival is taken to lie before the edge. */
#define CLOCK_SLACK_NS 100000

/* Global, so that the verifier checks it once. */
int scan_slot(__u32 index, const struct scan_arguments *scan);

/* This is all that a sleeper costs of its task: one cache line, or two if sleeps are classed. */
static __always_inline bool sleeps_on(const struct absence *absence)
{
	const struct task_struct *task = absent_task(absence);
	__u32 state;

	if (absence->resting_ns != absence->since_ns || arrivals_since(absence, task, false))
		return false;
	if (!wants_sleeps())
		return !BPF_CORE_READ(task, sched_info.last_queued);
	state = BPF_CORE_READ(task, __state);
	return state != TASK_RUNNING && !!(state & TASK_SET_ASIDE) == absence->is_aside;
}

/* Whether it was frozen or thawed in its sleep. */
static __always_inline bool sleep_has_changed(const struct absence *absence)
{
	const struct task_struct *task = absent_task(absence);
	const __u32 state = BPF_CORE_READ(task, __state);

	return wants_sleeps() && wait_is_sleep(absence->wait) && state != TASK_RUNNING &&
	       !(state & TASK_WAKING) && !!(state & TASK_SET_ASIDE) != absence->is_aside;
}

/* What an earlier COMMAND has left behind is a bystander. */
static __always_inline bool has_wait_to_tell(const struct absence *absence, __u64 edge_ns)
{
	const struct task_struct *task = absent_task(absence);

	return task && !absence->is_away && absence->since_ns < edge_ns &&
	       absence->edge_ns != edge_ns &&
	       (settings.scope != SCOPE_TASKS ||
		is_target_id(BPF_CORE_READ(task, pid), BPF_CORE_READ(task, tgid)));
}

/* The task's own hook may do the same meanwhile, with the same result but for microseconds. */
static __always_inline void tell_wait(__u32 index, struct absence *absence,
				      const struct scan_arguments *scan)
{
	const struct task_struct *task = absent_task(absence);
	const __u16 arrivals = BPF_CORE_READ(task, sched_info.pcount);
	struct wait_so_far wait = {};
	__u64 until_ns = bpf_ktime_get_ns();

	if (!task_is_waiting(task)) {
		if (arrivals != absence->arrivals || !absence->wait)
			until_ns = task_arrival_ns(task);
	} else if ((!absence->wait || (__s16)(arrivals - absence->arrivals) > 0 ||
		    sleep_has_changed(absence)) &&
		   absence->since_ns < scan->edge_ns) {
		correct_absence(index, scan->start_ns, 0, 0);
	}
	measure_absence(absence, until_ns, &wait);
	/* It has a CPU that was not flushed. */
	if (until_ns + CLOCK_SLACK_NS < scan->edge_ns)
		wait.is_unsure = true;
	if (__sync_val_compare_and_swap(&absence->edge_ns, 0, 0) == scan->edge_ns ||
	    wait.since_ns >= scan->edge_ns)
		return;
	hand_over(absence, &wait, until_ns, scan->edge_ns);
	absence->is_unsure = false;
}

#if WAITS
__noinline int scan_slot(__u32 index, const struct scan_arguments *scan)
{
	struct absence *absence = array_at(&absences, index);

	if (!tracks_waits() || !absence || !scan || !absence->since_ns ||
	    (!scan->wakes_all && absence->task && sleeps_on(absence)))
		return 0;
	if (scan->audits)
		note_unseen_run(index, scan->epoch, false, scan->start_ns);
	if (has_wait_to_tell(absence, scan->edge_ns))
		tell_wait(index, absence, scan);
	if (absence->resting_ns || absence->strayed_ns || absence->edge_ns == scan->edge_ns)
		set_dirty(scan->epoch, index);
	return 0;
}
#endif

#endif
