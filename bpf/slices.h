/* SPDX-License-Identifier: MIT */
/*
 * A slice is what one thread did on one CPU between two hooks. Who pays for it is settled when
 * it begins. When it ends, the same amounts go to the payer and to the CPU's total, in the same
 * bank: that is why the books balance.
 */
#ifndef BPFSTAT_BPF_SLICES_H
#define BPFSTAT_BPF_SLICES_H

#include "books.h"
#include "counters.h"
#include "firings.h"
#include "odometers.h"

/* What has not been read when a switch is missed is in doubt with that span, so it is kept short.
 */
#define LONGEST_UNREAD_NS 1000000

/* Global, so that the verifier checks it once. */
int refresh_slot(void);

static __always_inline bool is_counted(const struct cpu_state *cpu, const struct task_struct *task)
{
	return cpu->counting && is_target(task);
}

/* For a target whose slot is missing, or belongs to the cgroup that it has left. */
static __noinline __u32 reopen_account(struct cpu_state *cpu, const struct task_struct *task,
				       __u32 old_index)
{
	const struct slot *old = tracks_cgroups() ? array_at(&slots, old_index) : NULL;
	const __u64 history = tid_flags_get(task->pid);
	__u32 index;

	/* A wait belongs to the cgroup in which it began. */
	if (old && tracks_waits())
		end_absence(old_index, cpu->slice_start_ns);
	/* It was moved in the last moments of an exec, and a serial is one program's. */
	if (old && old->execing) {
		close_account(task, SLOT_EXECED);
		old = NULL;
	}
	index = open_account(cpu, task, old ? old_index : NO_ACCOUNT, true);
	cpu->migrated |= !!(history & TID_MIGRATED);
	if (history & (TID_MIGRATED | TID_TABLE_FULL) || index == NO_ACCOUNT)
		tid_flags_set(task->pid, TID_MIGRATED | TID_TABLE_FULL,
			      index == NO_ACCOUNT ? TID_TABLE_FULL : 0);
	if (index == NO_ACCOUNT) {
		if (old)
			add_reason(cpu->epoch, old_index, REASON_TABLE_FULL);
		return cpu->ledger + LEDGER_UNATTRIBUTED;
	}
	if (history & TID_TABLE_FULL)
		add_reason(cpu->epoch, index, REASON_TABLE_FULL);
	if (old && index != old_index)
		close_slot(old_index, SLOT_MOVED);
	return index;
}

static __always_inline void announce_slot_cgroup(__u32 index, const struct task_struct *task)
{
	struct slot *slot;

	if (!tracks_cgroups())
		return;
	slot = array_at(&slots, index);
	if (slot && !slot->cgroup_announced)
		slot->cgroup_announced = announce_cgroup((__u64)task_cgroup(task));
}

/* The guess if it is right, which needs no search; else NO_ACCOUNT. */
static __always_inline __u32 guess_payer(const struct cpu_state *cpu,
					 const struct task_struct *task, __u32 switches,
					 __u32 guess)
{
	const struct slot *slot = array_at(&slots, guess);

	if (!slot || !task_is_at(task, slot->task) || !cpu->counting ||
	    (tracks_cgroups() && !slot->cgroup_announced) || is_elsewhere(slot, task) ||
	    slot->migrated || slot->switches != switches)
		return NO_ACCOUNT;
	return guess;
}

static __always_inline __u32 find_payer(struct cpu_state *cpu, const struct task_struct *task,
					__u32 switches)
{
	struct slot *slot;
	__u32 index;

	if (settings.scope == SCOPE_HOST && !task->pid)
		return cpu->ledger + LEDGER_IDLE;
	index = find_slot(task);
	slot = array_at(&slots, index);
	if (slot && slot->switches != switches)
		note_unseen_run(index, cpu->epoch, true, cpu->edge_ns);
	if (slot && slot->migrated) {
		slot->migrated = false;
		cpu->migrated = true;
	}
	if (!slot || is_elsewhere(slot, task))
		index = reopen_account(cpu, task, index);
	announce_slot_cgroup(index, task);
	return index;
}

static __always_inline __u32 payer_if_counted(struct cpu_state *cpu, const struct task_struct *task)
{
	return is_counted(cpu, task) ? find_payer(cpu, task, task_switches(task)) : NO_ACCOUNT;
}

/* The clock must just have been read, unless the payer is NO_ACCOUNT. */
static __always_inline void begin_slice(struct cpu_state *cpu, const struct task_struct *task,
					__u32 switches, __u32 payer, bool switched)
{
	cpu->task = (__u64)task;
	cpu->task_switches = switches;
	cpu->began_at_cut = !switched;
	cpu->previous_payer = cpu->payer;
	cpu->payer = payer;
	if (wants_task_totals() && payer != NO_ACCOUNT)
		begin_task_totals(cpu, task);
	if (tracks_waits() && payer == cpu->ledger + LEDGER_UNATTRIBUTED)
		cpu->run_delay_ns = task->sched_info.run_delay;
	if (counts_itself() && payer != NO_ACCOUNT)
		start_odometer(cpu, task, switched);
}

static __always_inline void add_slice(struct tally *tally, __u64 slice_ns, bool switched)
{
	tally->on_cpu_ns += slice_ns;
	tally->slices++;
	tally->switches += switched;
}

/* Keeps the names in the running task's slot fresh, and has the reader look at it. */
__noinline int refresh_slot(void)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	const struct cpu_state *cpu = this_cpu();
	struct slot *slot = cpu ? array_at(&slots, cpu->payer) : NULL;

	if (!slot)
		return 0;
	set_dirty(cpu->epoch, cpu->payer);
	if (!same_comm(task_comm(task), &slot->comm))
		take_name(cpu->payer, address_of(task), false);
	if (!same_comm(task_comm(task->group_leader), &slot->process_comm))
		take_name(cpu->payer, address_of(task->group_leader), true);
	/* The hook at its exec could not run, so the account holds two programs. */
	if ((__u32)task->self_exec_id != slot->program && !task_is_execing(task))
		add_reason(cpu->epoch, cpu->payer, REASON_MISSED_SWITCH);
	return 0;
}

static __always_inline void touch_slot(const struct cpu_state *cpu, const struct task_struct *task,
				       __u32 switches, bool first_in_epoch)
{
	struct slot *slot = array_at(&slots, cpu->payer);

	/* An exec takes over the leader's tid well before its hook runs. */
	if (settings.has_lone_threads && task->pid == task->tgid && !(slot && slot->is_leader))
		tid_flags_set(task->pid, TID_TARGET, TID_TARGET);
	if (!slot) {
		/* It keeps the slot of a cgroup that it has left, or has got one in mid-slice. */
		if ((tracks_cgroups() || tracks_waits()) && task->pid)
			excuse_unseen_runs();
		return;
	}
	if (first_in_epoch || !same_comm(task_comm(task), &slot->comm))
		refresh_slot();
	note_books(slot, task, switches);
	note_uid(cpu->payer, task);
	/* A parent's wait returns, and the run may end, before the task's last switch. */
	if (task->exit_state)
		note_exit(slot, task);
}

static __always_inline void charge(struct cpu_state *cpu, const struct task_struct *task,
				   __u32 switches, struct tallies to, __u64 slice_ns, bool switched)
{
	struct tally *own = to.own, *total = to.total;

	slice_ns += cpu->owed_ns;
	cpu->owed_ns = 0;
	touch_slot(cpu, task, switches, !own->slices);
	add_slice(own, slice_ns, switched);
	add_slice(total, slice_ns, switched);
	if (cpu->migrated) {
		cpu->migrated = false;
		own->migrations++;
		total->migrations++;
	}
	if (wants_task_totals())
		charge_task_totals(cpu, task, own, total, slice_ns);
	if (tracks_waits())
		charge_waits(cpu, task, to, slice_ns, switched);
}

/* How long ago the clock was last read here. The next slice starts now. */
static __always_inline __u64 advance_clock(struct cpu_state *cpu)
{
	/* This clock may step back by a few nanoseconds when it is adjusted. */
	const __s64 step_ns = (__s64)(bpf_ktime_get_ns() - cpu->slice_start_ns);
	const __u64 slice_ns = step_ns > 0 ? step_ns : 0;

	cpu->slice_start_ns += slice_ns;
	return slice_ns;
}

/* Charges the payer, if there is one, with all but the counters. */
static __always_inline void end_slice(struct cpu_state *cpu, const struct task_struct *task,
				      __u32 switches, struct tallies to, bool switched)
{
	const __u64 slice_ns = advance_clock(cpu);

	cpu->unread_ns += slice_ns;
	if (hooks_tracepoints())
		charge_firings();
	if (cpu->payer == NO_ACCOUNT)
		return;
	if (counts_itself())
		stop_odometer(slice_ns, switched);
	charge(cpu, task, switches, to, slice_ns, switched);
}

/* For two accounts. A thread that exits can outlive its program, and even its process id. */
static __noinline bool are_of_one_grain(__u32 payer, __u32 next_payer,
					const struct task_struct *arriving)
{
	const struct slot *slot = array_at(&slots, payer), *next = array_at(&slots, next_payer);

	if (!slot || !next || (tracks_cgroups() && slot->cgroup_id != next->cgroup_id))
		return false;
	return settings.grain == GRAIN_CGROUP ||
	       (slot->global_pid == next->global_pid && !slot->exiting && !arriving->exit_state);
}

/* Whether the next payer may pay for what the counters have advanced so far. */
static __always_inline bool may_spare_read(const struct cpu_state *cpu, __u32 next_payer,
					   const struct task_struct *next)
{
	return settings.grain != GRAIN_THREAD && cpu->unread_ns < LONGEST_UNREAD_NS &&
	       cpu->payer != NO_ACCOUNT && next_payer != NO_ACCOUNT && !cpu->hotplugged &&
	       !keeps_pieces(cpu) &&
	       (settings.grain == GRAIN_CPU || are_of_one_grain(cpu->payer, next_payer, next));
}

#endif
