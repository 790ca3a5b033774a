/* SPDX-License-Identifier: MIT */
/*
 * A wait is charged with the slice that follows it, since only then has the kernel booked its time
 * on the run queue. As with a slice, the same amounts go to the account and to the CPU's total.
 */
#ifndef BPFSTAT_BPF_WAITS_H
#define BPFSTAT_BPF_WAITS_H

#include "blame.h"
#include "slots.h"

/* Global, so that the verifier checks each once. */
int charge_wait(__u32 index, struct wait_so_far *wait, __u64 until_ns);
int end_absence(__u32 index, __u64 until_ns);
int note_unpaid_stay(bool switched);

static __always_inline void add_wait(struct wait_sums *sums, const struct wait_so_far *wait,
				     __u64 asleep_ns)
{
	__u64 sleep = wait->wait;

	*wait_sum(sums, WAIT_RUNQUEUE) += wait->queued_ns - wait->throttled_ns;
	if (wait->throttled_ns)
		*wait_sum(sums, WAIT_THROTTLED) += wait->throttled_ns;
	if (wait->throttling_is_unsure)
		sums->unsure_throttled_ns += throttling_margin(wait);
	if (!asleep_ns || !wants_sleeps())
		return;
	/* Or clang tests a copy of the byte, and older verifiers learn nothing of the index. */
	barrier_var(sleep);
	if (sleep < FIRST_SLEEP || sleep >= WAIT_COUNT)
		sleep = WAIT_OTHER;
	barrier_var(sleep);
	sums->ns[sleep - 1] += asleep_ns;
	if (wait->is_unsure)
		sums->unsure_ns += asleep_ns;
}

static __always_inline void add_wait_to_both(struct tallies to, const struct wait_so_far *wait,
					     __u64 until_ns)
{
	const __u64 asleep_ns = time_between(wait->since_ns + wait->queued_ns, until_ns);
	const __u64 offset = waits_offset(&settings);

	add_wait((void *)((char *)to.own + offset), wait, asleep_ns);
	add_wait((void *)((char *)to.total + offset), wait, asleep_ns);
}

/* What is left of a wait once the part before the edge is the reader's. */
static __always_inline void cut_at_edge(struct absence *absence, struct wait_so_far *wait,
					__u64 until_ns, __u64 edge_ns)
{
	if (absence->edge_ns != edge_ns)
		hand_over(absence, wait, until_ns, edge_ns);
	if (absence->handover.since_ns == wait->since_ns)
		wait_subtract(wait, &absence->handover);
	wait->since_ns = edge_ns;
	if (wants_sleeps())
		wait_limit(wait, time_between(edge_ns, until_ns));
}

#if WAITS
/* Leaves in `wait` what was charged. Only the CPU that has the task may call this. */
__noinline int charge_wait(__u32 index, struct wait_so_far *wait, __u64 until_ns)
{
	struct absence *absence = array_at(&absences, index);
	const struct cpu_state *cpu = this_cpu();
	struct tallies to;

	if (!tracks_waits() || !cpu || !wait)
		return false;
	if (absence && wait->since_ns < cpu->edge_ns)
		cut_at_edge(absence, wait, until_ns, cpu->edge_ns);
	to = (struct tallies){ tally_of(cpu, index), total_of(cpu) };
	if (!to.own || !to.total || !cpu->counting)
		return false;
	add_wait_to_both(to, wait, until_ns);
	return true;
}

/* For an account that its thread leaves, or whose wait is over while nobody has the details. */
__noinline int end_absence(__u32 index, __u64 until_ns)
{
	struct absence *absence = array_at(&absences, index);
	const struct cpu_state *cpu = this_cpu();
	struct wait_so_far wait;

	if (!tracks_waits() || !absence || !absence->wait || !cpu || cpu->skipped_switch)
		return 0;
	wait = (struct wait_so_far){};
	measure_absence(absence, until_ns, &wait);
	if (charge_wait(index, &wait, until_ns))
		add_reason(cpu->epoch, index, TALLY_ANNOUNCED);
	absence->since_ns = until_ns;
	absence->wait = WAIT_NONE;
	absence->arrivals = BPF_CORE_READ(absent_task(absence), sched_info.pcount);
	return 0;
}
#endif

/* Without an account, only what the kernel booked in this slice is known. */
static __always_inline void charge_unattributed_wait(const struct cpu_state *cpu,
						     const struct task_struct *task)
{
	struct wait_so_far wait = { .queued_ns = task->sched_info.run_delay - cpu->run_delay_ns };

	shared.lacks_slots = true;
	if (cpu->run_delay_ns != ~0ULL)
		charge_wait(cpu->payer, &wait, 0);
}

/* A thread that has left the target cgroups keeps its account, but no wait of its goes there. */
static __always_inline void note_membership(const struct cpu_state *cpu, __u32 index,
					    struct absence *absence, bool is_away)
{
	if (absence->is_away == is_away)
		return;
	absence->is_away = is_away;
	if (cpu->counting)
		add_reason(cpu->epoch, index, TALLY_INTERRUPTED);
}

/*
 * The task has been on its CPU from `arrival_ns` to `now_ns`. That ends one absence, and begins
 * another. `paid` is NULL unless its account pays for the slice.
 */
static __always_inline void note_stay(const struct cpu_state *cpu, const struct task_struct *task,
				      __u32 index, const struct tallies *paid, __u64 arrival_ns,
				      __u64 now_ns, bool switched)
{
	struct absence *absence = array_at(&absences, index);
	struct wait_so_far wait;
	enum wait next;

	if (!absence)
		return;
	if (!absence->is_away && (absence->wait || arrivals_since(absence, task, true))) {
		bool is_charged = paid && cpu->counting;

		measure_wait(absence, task, true, arrival_ns, &wait);
		if (is_charged && wait.since_ns >= cpu->edge_ns)
			add_wait_to_both(*paid, &wait, arrival_ns);
		else
			is_charged = charge_wait(index, &wait, arrival_ns);
		if (wants_blame() && is_charged)
			blame_wait(index, arrival_ns, wait.queued_ns - wait.throttled_ns);
	} else if (paid && arrival_ns < absence->since_ns && arrival_ns < absence->born_ns) {
		/* The account was opened at the end of a span, of which it has a part. */
		absence->born_ns = arrival_ns;
	}
	note_membership(cpu, index, absence,
			!paid && (cpu->payer != NO_ACCOUNT || !is_target(task)));
	if (!switched || absence->is_away)
		next = WAIT_NONE;
	else
		next = cpu->preempted ? WAIT_RUNQUEUE : task_wait(task, true, absence);
	begin_absence(absence, task, true, next, now_ns);
}

#if WAITS
/* At the end of a slice for which no slot pays. The running thread may have one all the same. */
__noinline int note_unpaid_stay(bool switched)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	const struct cpu_state *cpu = this_cpu();
	__u64 now_ns;
	__u32 index;

	if (!tracks_waits() || !cpu || !task->pid)
		return 0;
	if (cpu->payer == cpu->ledger + LEDGER_UNATTRIBUTED)
		charge_unattributed_wait(cpu, task);
	index = find_slot(task);
	if (index == NO_ACCOUNT)
		return 0;
	now_ns = bpf_ktime_get_ns();
	note_stay(cpu, task, index, NULL, at_most(task_arrival_ns(task), now_ns), now_ns, switched);
	return 0;
}
#endif

/*
 * A thread is often pulled to an idle CPU after it has waited on a busy one. Its whole wait is
 * charged on the new CPU, which is wrong if only one of the two is counted.
 */
static __always_inline void note_migration(__u32 index, const struct task_struct *task, __u32 to)
{
	const __u32 from = task_cpu(task);
	const struct cpu_state *old = array_at(&cpus, from), *new = array_at(&cpus, to);
	struct absence *absence = array_at(&absences, index);

	if (!absence || !old || !new)
		return;
	absence->migrated_from = from;
	absence->migrated_ns = bpf_ktime_get_ns();
	if (settings.leaves_cpus_out && old->counting != new->counting)
		__sync_fetch_and_add(
			&absence->strayed_ns,
			time_between(absence->run_delay_ns, task->sched_info.run_delay));
}

static __always_inline void charge_waits(const struct cpu_state *cpu,
					 const struct task_struct *task, struct tallies to,
					 __u64 slice_ns, bool switched)
{
	const __u64 now_ns = cpu->slice_start_ns;

	tally_waits(to.own, &settings)->cpu = bpf_get_smp_processor_id();
	if (cpu->payer < settings.slot_count)
		note_stay(cpu, task, cpu->payer, &to, now_ns - slice_ns, now_ns, switched);
	else if (cpu->payer != cpu->ledger + LEDGER_IDLE)
		note_unpaid_stay(switched);
	if (wants_blame())
		log_tenure(cpu->payer, cpu->slice_start_ns, slice_ns);
}

#endif
