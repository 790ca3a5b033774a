/* SPDX-License-Identifier: MIT */
/*
 * Where a CPU's payer has changed unseen: a switch was missed, or the running thread was moved to
 * another cgroup. The time since the last hook is then no slice, but a span (struct span).
 */
#ifndef BPFSTAT_BPF_SPANS_H
#define BPFSTAT_BPF_SPANS_H

#include "moves.h"
#include "slices.h"

/* Global, so that the verifier checks each once. They find the running task for themselves. */
__u32 running_payer(void);
int describe_missed_switch(bool switched, __u64 span_ns);
int close_span(__u64 span_ns);
int recover(bool switched);
int skip_switch(void);

__noinline __u32 running_payer(void)
{
	struct cpu_state *cpu = this_cpu();

	return cpu ? payer_if_counted(cpu, bpf_get_current_task_btf()) : NO_ACCOUNT;
}

/* `switches` is what the running task's were when it got the CPU. */
static __always_inline bool missed_a_switch(const struct cpu_state *cpu,
					    const struct task_struct *running, __u32 switches)
{
	return !task_is_at(running, cpu->task) || cpu->skipped_switch ||
	       switches != cpu->task_switches;
}

/* If so, recover() looks closer. */
static __always_inline bool may_have_lost_track(const struct cpu_state *cpu,
						const struct task_struct *running, __u32 switches)
{
	return missed_a_switch(cpu, running, switches) || (tracks_cgroups() && cpu->moves);
}

static __always_inline bool was_moved(const struct cpu_state *cpu, const struct task_struct *task)
{
	const struct slot *slot = array_at(&slots, cpu->payer);

	if (!tracks_cgroups())
		return false;
	/* It may be back where it began. */
	if (moved_twice(cpu, task))
		return true;
	if (slot)
		return is_elsewhere(slot, task);
	return settings.scope == SCOPE_CGROUPS &&
	       (cpu->payer != NO_ACCOUNT) != is_counted(cpu, task);
}

/*
 * For how long it has had its CPU. Only the fair scheduler keeps that, and starts anew when the
 * task changes its group, as an exit can make it.
 */
static __always_inline void read_stay(const struct task_struct *task, bool switched,
				      struct party *party)
{
	if (task->pid && task_switches(task) == switched)
		party->ran_ns = task->se.sum_exec_runtime;
	else if (task->pid && task->prio >= MAX_RT_PRIO && !task->exit_state)
		party->ran_ns = task->se.sum_exec_runtime - task->se.prev_sum_exec_runtime;
	else
		party->lag_ns = BOOKS_UNREAD;
}

/* A running task's books are brought up to date at each tick. */
static __always_inline void describe_found(struct cpu_state *cpu, const struct task_struct *task,
					   bool switched, struct party *found)
{
	const __u32 index = find_slot(task);
	struct slot *slot = array_at(&slots, index);

	found->lag_ns = switched ? 0 : settings.tick_ns;
	if (!slot) {
		read_stay(task, switched, found);
		if (!task->pid && task_is_at(task, cpu->task))
			found->switches = task_switches(task) - switched - cpu->task_switches;
		return;
	}
	if (index == cpu->payer && cpu->began_at_cut)
		found->lag_ns = settings.tick_ns;
	found->ran_ns = task->se.sum_exec_runtime - slot->runtime_ns;
	found->switches = task_switches(task) - switched - slot->switches;
	if (wants_task_totals())
		found->has_totals = resume_task_totals(cpu, index, slot->switches);
	note_books(slot, task, task_switches(task));
}

static __always_inline void
describe_expected(struct cpu_state *cpu, const struct task_struct *running, struct party *expected)
{
	struct slot *slot = array_at(&slots, cpu->payer);

	expected->lag_ns = BOOKS_UNREAD;
	/* Then its books are those of `found`. */
	if (task_is_at(running, cpu->task))
		return;
	expected->migrated = cpu->migrated;
	cpu->migrated = false;
	/* It has been seen elsewhere since, and settled there. */
	if (slot && slot->task != cpu->task)
		return;
	expected->account = cpu->payer;
	if (slot && read_books(expected, false, cpu->edge_ns) && cpu->began_at_cut)
		expected->lag_ns = settings.tick_ns;
}

/* Nobody tells of the move of a thread that was not seen to run, so any move may have been its. */
static __always_inline bool may_have_moved(const struct cpu_state *cpu,
					   const struct task_struct *task, __u64 span_ns)
{
	const struct slot *slot;

	if (!tracks_cgroups() || !task->pid || shared.last_move_ns < cpu->slice_start_ns - span_ns)
		return false;
	slot = array_at(&slots, find_slot(task));
	if (slot)
		return is_elsewhere(slot, task);
	return is_counted(cpu, task);
}

__noinline int describe_missed_switch(bool switched, __u64 span_ns)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	struct cpu_state *cpu = this_cpu();

	if (!cpu)
		return 0;
	cpu->span.reason = REASON_MISSED_SWITCH;
	cpu->span.has_detour = cpu->moves || may_have_moved(cpu, task, span_ns);
	describe_expected(cpu, task, &cpu->span.expected);
	describe_found(cpu, task, switched, &cpu->span.found);
	cpu->has_totals = cpu->span.found.has_totals;
	return 0;
}

/* By the ticks that have hit it since the slice began. */
static __always_inline __u16 system_share(const struct cpu_state *cpu,
					  const struct task_struct *task)
{
	const __u64 system_ns = total_advance(cpu, task, INPUT_SYSTEM_TIME);

	return system_ns * SHARE_WHOLE /
	       (system_ns + total_advance(cpu, task, INPUT_USER_TIME) + 1);
}

static __always_inline void describe_move(struct cpu_state *cpu, const struct task_struct *task,
					  __u64 span_ns)
{
	struct span *span = &cpu->span;
	const __s64 since_ns = (__s64)(cpu->slice_start_ns - cpu->moved_ns);

	cpu->has_totals &= span->has_start;
	span->reason = REASON_CGROUP_MOVE;
	span->has_detour = moved_twice(cpu, task);
	span->expected.account = cpu->payer;
	if (since_ns > 0)
		span->found.ran_ns = (__u64)since_ns < span_ns ? since_ns : span_ns;
	span->expected.ran_ns = span_ns - span->found.ran_ns;
	if (wants_task_totals() && wants_cpu_times())
		span->expected.system_share = system_share(cpu, task);
}

/* What its books say; or all that the other's leave, if the rest is no more than they lag. */
static __always_inline __u64 time_of_found(struct span *span, __u64 span_ns)
{
	struct party *found = &span->found;
	const __u64 left_ns = span_ns - span->expected.ran_ns;

	if (found->ran_ns >= span_ns)
		return span_ns;
	if (span->expected.lag_ns || span->expected.ran_ns > span_ns - found->ran_ns ||
	    found->lag_ns > settings.tick_ns || left_ns - found->ran_ns > found->lag_ns)
		return found->ran_ns;
	found->lag_ns = 0;
	return left_ns;
}

/* The span's account takes its length, and what the counters advanced. */
__noinline int close_span(__u64 span_ns)
{
	struct cpu_state *cpu = this_cpu();
	struct tally *tally;
	struct span *span;

	if (!cpu)
		return 0;
	span = &cpu->span;
	if (span->found.account != NO_ACCOUNT)
		span->found_paid_ns = time_of_found(span, span_ns);
	if (wants_blame())
		log_tenure(span->expected.account, cpu->slice_start_ns - span->found_paid_ns,
			   span_ns - span->found_paid_ns);
	cpu->payer = file_span(span, cpu->epoch);
	tally = tally_of(cpu, cpu->payer);
	if (settings.grain != GRAIN_THREAD && span->unread_ns) {
		const __u32 reason = tally ? TALLY_ANNOUNCED : span->reason;

		add_reason(cpu->epoch, span->unread_account, reason);
		add_reason(cpu->epoch, cpu->ledger + LEDGER_TOTAL, reason);
	}
	/* With no room for it, the span stays a slice of the thread that was found, if it can. */
	if (!tally) {
		cpu->slice_start_ns -= span_ns;
		cpu->payer = span->has_start ? span->found.account : NO_ACCOUNT;
		return 0;
	}
	tally->on_cpu_ns = span_ns;
#pragma nounroll
	for (__u32 counter = 0; counter < settings.counter_count; counter++)
		advance_counter(counter, cpu->unread_ns + span_ns);
	cpu->unread_ns = 0;
	if (hooks_tracepoints())
		charge_firings();
	/* A span is no one thread's, and so no piece. */
	advance_marks(true);
	cpu->payer = span->found.account;
	cpu->owed_ns = span->found_paid_ns;
	return 0;
}

/* Ends the span, and leaves the CPU in a slice of the running task that has just begun. */
__noinline int recover(bool switched)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	struct cpu_state *cpu = this_cpu();
	__u64 span_ns;
	bool missed;

	if (!cpu)
		return 0;
	missed = missed_a_switch(cpu, task, task_switches(task) - switched);
	if (!missed && !was_moved(cpu, task))
		return 0;
	cpu->skipped_switch = false;
	if (missed)
		lose_odometer(cpu);
	if (cpu->payer == NO_ACCOUNT && !task_is_at(task, cpu->task))
		excuse_absent_task(cpu);
	/* No switch is delivered on a CPU that is offline, and that time is nobody's. */
	if (!cpu->task || (cpu->hotplugged && !task->pid) ||
	    (!cpu->counting && cpu->payer == NO_ACCOUNT)) {
		cpu->payer = NO_ACCOUNT;
		cpu->migrated = false;
		return 0;
	}
	span_ns = advance_clock(cpu);
	cpu->span = (struct span){ .expected.account = NO_ACCOUNT,
				   .unread_ns = cpu->payer == NO_ACCOUNT ? 0 : cpu->unread_ns,
				   .unread_account = cpu->payer,
				   .has_start = cpu->payer != NO_ACCOUNT };
	cpu->run_delay_ns = ~0ULL;
	if (missed) {
		describe_missed_switch(switched, span_ns);
	} else {
		describe_move(cpu, task, span_ns);
		excuse_unseen_runs();
		if (tracks_waits())
			end_absence(cpu->payer, cpu->slice_start_ns - span_ns);
	}
	cpu->span.found.account = running_payer();
	return close_span(span_ns);
}

/* A switch while another hook has the CPU's state. Only the task's books can tell of its run. */
__noinline int skip_switch(void)
{
	const struct task_struct *prev = bpf_get_current_task_btf();
	const __u32 index = find_slot(prev);
	const struct slot *slot = tracks_cgroups() ? array_at(&slots, index) : NULL;
	struct party party = { .switches = 1 };
	struct cpu_state *cpu = this_cpu();

	if (!cpu)
		return 0;
	cpu->skipped_switch = true;
	lose_odometer(cpu);
	if (!prev->pid)
		return 0;
	if (slot && is_elsewhere(slot, prev))
		excuse_unseen_runs();
	/* This opens an account, or else files the run under the one that the task has. */
	party.account = running_payer();
	if (party.account == NO_ACCOUNT) {
		note_uncounted_slice(cpu, true);
	} else if (party.account != index) {
		read_stay(prev, true, &party);
		file_run(&party, cpu->epoch);
	}
	return 0;
}

#endif
