/* SPDX-License-Identifier: MIT */
/*
 * Keeps each target's odometer. A tally gets a wait and a migration with the slice that follows
 * them; an odometer has them when that slice begins, since its thread may look at any time.
 * Counters and totals are added to it wherever they are to a tally.
 */
#ifndef BPFSTAT_BPF_ODOMETERS_H
#define BPFSTAT_BPF_ODOMETERS_H

#include "waits.h"

/* Such a share of a run may be interrupts or stolen time, which the books can leave out. */
#define UNBOOKED_SHARE 8

/* Global, so that the verifier checks each once. */
int wipe_odometer(__u32 index);
int stop_odometer(__u64 slice_ns, bool switched);

__noinline int wipe_odometer(__u32 index)
{
	struct odometer *odometer = counts_itself() ? array_at(&odometers, index) : NULL;
	const struct slot *slot = array_at(&slots, index);
	volatile __u64 *sums;

	if (!odometer || !slot)
		return 0;
	sums = (volatile __u64 *)&odometer->unseen;
#pragma nounroll
	for (__u32 i = 0; i < settings.odometer_words; i++)
		sums[i] = 0;
	odometer->account = slot->number;
	odometer->tid = slot->tid;
	return 0;
}

/* The whole of it: an odometer knows no edges. */
static __always_inline void add_absence(struct odometer *odometer, __u32 index,
					const struct task_struct *task, __u64 until_ns,
					__u64 run_delay_ns)
{
	const struct absence *absence = array_at(&absences, index);
	const __u64 length_ns = time_between(odometer->since_ns, until_ns);
	struct wait_so_far wait;

	if (!absence)
		return;
	measure_wait_to(absence, task, true, until_ns, run_delay_ns, &wait);
	wait.is_unsure |= wait.since_ns != odometer->since_ns;
	if (wants_sleeps())
		wait_limit(&wait, length_ns);
	add_wait(tally_waits(sums_of(odometer), &settings), &wait,
		 time_between(wait.queued_ns, length_ns));
}

/* For the time up to `until_ns`, of which only the books can tell. Returns what the task ran. */
static __always_inline __u64 add_unseen(struct odometer *odometer, const struct task_struct *task,
					__u64 until_ns, __u32 switches)
{
	const __u64 length_ns = time_between(odometer->since_ns, until_ns);
	const __u64 ran_ns = at_most(task->se.sum_exec_runtime - odometer->runtime_ns, length_ns);

	sums_of(odometer)->on_cpu_ns += ran_ns;
	sums_of(odometer)->switches += switches - odometer->switches;
	odometer->unseen.times++;
	odometer->unseen.ns += length_ns;
	odometer->unseen.switches += switches - odometer->switches;
	/* The books of a running task are up to a tick old, at either end. */
	odometer->unseen.run_margin_ns +=
		at_most(ran_ns / UNBOOKED_SHARE + 2ULL * settings.tick_ns, length_ns);
	return ran_ns;
}

static __always_inline void note_sighting(struct odometer *odometer, const struct cpu_state *cpu,
					  const struct task_struct *task, bool is_running)
{
	odometer->since_ns = cpu->slice_start_ns;
	odometer->runtime_ns = task->se.sum_exec_runtime;
	odometer->switches = task_switches(task);
	odometer->is_running = is_running;
	odometer->sequence++;
}

/* The payer has left unseen. If it returns unseen too, no hook of its own tells it so. */
static __always_inline void lose_odometer(const struct cpu_state *cpu)
{
	struct odometer *odometer = payers_odometer(cpu);

	if (!odometer)
		return;
	odometer->lost_since_ns = cpu->slice_start_ns;
	__sync_fetch_and_add(&odometer->sequence, 1);
}

/* When a slice has begun. */
static __noinline void start_odometer(const struct cpu_state *cpu, const struct task_struct *task,
				      bool switched)
{
	struct odometer *odometer = payers_odometer(cpu);
	__u64 ran_ns = 0;

	if (!odometer)
		return;
	if (!odometer->tid) {
		wipe_odometer(cpu->payer);
	} else {
		if (odometer->is_running || odometer->switches != task_switches(task))
			ran_ns = add_unseen(odometer, task, cpu->slice_start_ns,
					    task_switches(task));
		if (tracks_waits() && switched)
			add_absence(odometer, cpu->payer, task, cpu->slice_start_ns - ran_ns,
				    task_run_delay_on_arrival(task, cpu->slice_start_ns));
	}
	sums_of(odometer)->migrations += cpu->migrated;
	note_sighting(odometer, cpu, task, true);
}

/* When the clock has been read at the end of a slice, and before anything is charged. */
__noinline int stop_odometer(__u64 slice_ns, bool switched)
{
	const struct cpu_state *cpu = counts_itself() ? this_cpu() : NULL;
	struct odometer *odometer = cpu ? payers_odometer(cpu) : NULL;
	const struct task_struct *task = bpf_get_current_task_btf();
	struct tally *sum;
	__u64 ran_ns;

	if (!odometer)
		return 0;
	sum = sums_of(odometer);
	if (!odometer->tid) {
		wipe_odometer(cpu->payer);
	} else if (odometer->is_running && odometer->since_ns + slice_ns == cpu->slice_start_ns &&
		   odometer->switches + switched == task_switches(task)) {
		sum->on_cpu_ns += slice_ns;
	} else {
		ran_ns = add_unseen(odometer, task, cpu->slice_start_ns,
				    task_switches(task) - switched);
		sum->migrations += cpu->migrated;
		if (tracks_waits())
			add_absence(odometer, cpu->payer, task, cpu->slice_start_ns - ran_ns,
				    task->sched_info.run_delay);
	}
	sum->slices++;
	sum->switches += switched;
	note_sighting(odometer, cpu, task, false);
	return 0;
}

#endif
