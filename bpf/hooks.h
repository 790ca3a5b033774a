/* SPDX-License-Identifier: MIT */
/* The hooks. docs/architecture.md tells how they work together with the reader. */
#ifndef BPFSTAT_BPF_HOOKS_H
#define BPFSTAT_BPF_HOOKS_H

#include "commands.h"
#include "moves.h"
#include "scan.h"
#include "spans.h"

#include <bpf/bpf_tracing.h>

/* A prime, so that the sample keeps step with no pattern of switches. */
#define SWITCHES_PER_TIMING 251

/* The helpers that read counters and kernel memory are for GPL-compatible programs only. */
char LICENSE[] SEC("license") = "Dual MIT/GPL";

/* A load from a task is guarded against faults, so what is needed twice is passed on. */
static __always_inline void switch_slices(struct cpu_state *cpu, const struct task_struct *prev,
					  const struct task_struct *next)
{
	const __u32 prev_switches = task_switches(prev), next_switches = task_switches(next);
	struct tallies paid;
	bool must_search;
	__u32 payer;

	if (may_have_lost_track(cpu, prev, prev_switches - 1))
		recover(true);
	if (cpu->payer == NO_ACCOUNT)
		note_uncounted_slice(cpu, true);
	await_moves(cpu, next);
	/* A CPU often returns to the thread that it has just left. */
	payer = guess_payer(cpu, next, next_switches, cpu->previous_payer);
	must_search = payer == NO_ACCOUNT && is_counted(cpu, next);
	if ((must_search || payer != NO_ACCOUNT || cpu->payer != NO_ACCOUNT) &&
	    find_tallies(cpu, &paid)) {
		end_slice(cpu, prev, prev_switches, paid, true);
		if (must_search)
			payer = find_payer(cpu, next, next_switches);
		if (settings.counter_count && may_spare_read(cpu, payer, next))
			cpu->spared_reads++;
		else
			advance_counters_quickly(cpu, paid);
	}
	begin_slice(cpu, next, next_switches, payer, true);
}

SEC("tp_btf/sched_switch")
int BPF_PROG(bpfstat_switch, bool preempt, const struct task_struct *prev,
	     const struct task_struct *next)
{
	struct cpu_state *cpu = this_cpu();

	if (!cpu)
		return 0;
	cpu->switches++;
	if (!cpu->switches_until_timed--)
		cpu->timed_since_ns = bpf_ktime_get_ns();

	if (tracks_waits())
		cpu->preempted = preempt;
	if (cpu->busy)
		skip_switch();
	else
		switch_slices(cpu, prev, next);
	if (task_is_dead(prev))
		on_task_dead(prev);

	if (cpu->timed_since_ns) {
		cpu->timed_ns += bpf_ktime_get_ns() - cpu->timed_since_ns;
		cpu->timed_switches++;
		cpu->timed_since_ns = 0;
		cpu->switches_until_timed = SWITCHES_PER_TIMING - 1;
	}
	return 0;
}

/* An account that was opened after the exec had renamed the thread is the new program's. */
static __always_inline void end_program(const struct task_struct *task)
{
	struct slot *slot = array_at(&slots, find_slot(task));

	if (slot && !slot->execing && same_comm(task_comm(task), &slot->comm))
		slot->program = (__u32)task->self_exec_id;
	else
		close_account(task, SLOT_EXECED);
}

/*
 * A target's flag follows it to the leader's tid at the end of a counted slice. If the slice in
 * which it took that tid was not counted, it has passed for a bystander since.
 */
static __always_inline void reclaim_target(const struct cpu_state *cpu,
					   const struct task_struct *task, __u32 old_tid)
{
	if (is_target(task) || !(tid_flags_get(old_tid) & TID_TARGET))
		return;
	tid_flags_set(task->pid, TID_TARGET, TID_TARGET);
	if (!cpu->counting || cpu->payer != NO_ACCOUNT)
		return;
	excuse_unseen_runs();
	add_reason(cpu->epoch, running_payer(), REASON_PAUSED_EXEC);
	add_reason(cpu->epoch, cpu->ledger + LEDGER_TOTAL, REASON_PAUSED_EXEC);
}

/* A thread other than the leader comes out of exec with the leader's tid. */
static __always_inline void follow_exec(const struct task_struct *task, __u32 old_tid)
{
	__u64 thread = tid_flags_get(old_tid) & TID_TARGET;

	if (shared.awaited_pid && task_visible_id(task) == shared.awaited_pid) {
		shared.awaited_pid = 0;
		thread = TID_TARGET;
	}
	tid_flags_set(task->pid, TID_TARGET | TID_TABLE_FULL, thread);
	end_program(task);
}

/* After an epoch with a missed switch: who else has run unseen? */
static __always_inline int audit(const struct audit_arguments *arguments)
{
#pragma nounroll
	for (__u32 i = 0; i < AUDIT_BATCH; i++)
		note_unseen_run(arguments->first_slot + i, arguments->epoch, false, 0);
	return FLUSH_DONE;
}

/* A cut runs with interrupts on, and may be preempted: `busy` keeps other hooks off the CPU's
 * state. */
static __always_inline bool claim_cpu(struct cpu_state *cpu)
{
	if (!cpu || cpu->busy)
		return false;
	cpu->busy = true;
	barrier();
	return true;
}

static __always_inline void release_cpu(struct cpu_state *cpu)
{
	barrier();
	cpu->busy = false;
}

/* The quick way to read the counters takes more code. */
static __always_inline void end_running_slice(struct cpu_state *cpu, const struct task_struct *task,
					      bool is_quick)
{
	const __u32 switches = task_switches(task);
	struct tallies paid;

	if (may_have_lost_track(cpu, task, switches))
		recover(false);
	if (cpu->payer == NO_ACCOUNT)
		note_uncounted_slice(cpu, false);
	await_moves(cpu, task);
	if (!find_tallies(cpu, &paid))
		return;
	end_slice(cpu, task, switches, paid, false);
	if (is_quick)
		advance_counters_quickly(cpu, paid);
	else
		advance_counters(cpu);
}

/*
 * Cuts the running thread's slice in two. One program serves several callers, as verifying it is
 * much of what a start costs; the first argument tells them apart.
 *
 *   the reader's flush   0            the CPU takes on a new epoch and gate
 *   sched_process_exec   the thread   its account is closed
 *   cgroup_attach_task   a cgroup     a thread that moved itself is followed at once
 *   the reader's audit   AUDIT        no cut, but it needs the same code
 */
SEC("raw_tp")
int bpfstat_cut(const __u64 *arguments)
{
	const struct flush_arguments *flush = (const void *)arguments;
	const struct task_struct *task = bpf_get_current_task_btf();
	const bool is_exec = task_is_at(task, arguments[0]);
	struct cpu_state *cpu = this_cpu();

	if (arguments[0] == AUDIT)
		return audit((const void *)arguments);
	if (tracks_cgroups() && arguments[0] && !is_exec)
		tell_of_move(arguments[0], (const void *)arguments[2]);
	if (!claim_cpu(cpu))
		return FLUSH_BUSY;
	if (settings.has_lone_threads && is_exec)
		reclaim_target(cpu, task, arguments[1]);
	end_running_slice(cpu, task, false);

	if (!arguments[0]) {
		cpu->epoch = flush->epoch;
		cpu->counting = flush->counting;
		cpu->edge_ns = shared.edge_ns;
	} else if (is_exec) {
		follow_exec(task, arguments[1]);
	}

	begin_slice(cpu, task, task_switches(task), running_payer(), false);
	release_cpu(cpu);
	return FLUSH_DONE;
}

/*
 * A thread's own cut, which brings its odometer up to date. It is a program of its own since
 * arguments would cost an allocation in the kernel, a tenth of the call.
 */
SEC("raw_tp")
int bpfstat_own_cut(void *context)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	struct cpu_state *cpu = this_cpu();
	__u32 switches, payer;

	if (!counts_itself() || !claim_cpu(cpu))
		return FLUSH_BUSY;
	end_running_slice(cpu, task, true);
	switches = task_switches(task);
	payer = guess_payer(cpu, task, switches, cpu->payer);
	begin_slice(cpu, task, switches, payer == NO_ACCOUNT ? running_payer() : payer, false);
	release_cpu(cpu);
	return FLUSH_DONE;
}

/* Run once, before the start, by a thread that is not to be counted. */
SEC("raw_tp")
int bpfstat_spare(void *context)
{
	shared.spared_tid = (__u32)bpf_get_current_pid_tgid();
	return FLUSH_DONE;
}

/*
 * The kernel's timer rotates events at multiples of their turn, so the first timer to expire in a
 * turn comes just before that, whichever it is. Attached only while events take turns.
 */
SEC("raw_tp/hrtimer_expire_entry")
int bpfstat_turn(void *context)
{
	struct cpu_state *cpu = this_cpu();
	const __u32 turn = bpf_ktime_get_ns() / shared.turn_ns;

	if (!cpu || cpu->turn == turn || !claim_cpu(cpu))
		return 0;
	if (cpu->payer != NO_ACCOUNT && task_is_at(bpf_get_current_task_btf(), cpu->task))
		note_pieces(false);
	cpu->turn = turn;
	release_cpu(cpu);
	return 0;
}

static __always_inline void close_stale_account(const struct task_struct *task)
{
	const struct cpu_state *cpu = this_cpu();

	if (cpu)
		add_reason(cpu->epoch, find_slot(task), REASON_MISSED_SWITCH);
	close_account(task, SLOT_EXITED);
}

/* The account is opened at the task's first slice: one that never runs here needs none. */
SEC("raw_tp/task_newtask")
int BPF_PROG(bpfstat_birth, const struct task_struct *child)
{
	const bool inherits = settings.scope == SCOPE_TASKS && settings.inherit &&
			      is_target_task(bpf_get_current_task_btf());

	tid_flags_set(BPF_CORE_READ(child, pid), TID_FLAG_MASK, inherits ? TID_TARGET : 0);
	/* An account at this address is a dead thread's, whose last switch was missed. */
	if (find_slot(child) != NO_ACCOUNT)
		close_stale_account(child);
	return 0;
}

/* The last moment at which a task in exec has its old name. */
SEC("raw_tp/task_rename")
int BPF_PROG(bpfstat_rename, __u64 renamed)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	struct slot *slot;

	if (!task_is_at(task, renamed) || !task_is_execing(task))
		return 0;
	slot = array_at(&slots, find_slot(task));
	if (!slot)
		return 0;
	slot->execing = true;
	set_name(slot, &slot->comm, task_comm(task));
	if (slot->is_leader)
		set_name(slot, &slot->process_comm, task_comm(task));
	return 0;
}

/* As in perf, a migration is noted here and counted on the CPU that next runs the task. */
SEC("tp_btf/sched_migrate_task")
int BPF_PROG(bpfstat_migrate, const struct task_struct *task, __u32 to)
{
	struct slot *slot;
	__u32 index;

	if (shared.paused || !is_target(task))
		return 0;
	index = find_slot(task);
	slot = array_at(&slots, index);
	if (slot)
		slot->migrated = true;
	else
		tid_flags_set(task->pid, TID_MIGRATED, TID_MIGRATED);
	if (tracks_waits() && waits_follow_migrations(&settings))
		note_migration(index, task, to);
	return 0;
}

/* A CPU takes the steps of going offline, and of coming back, that end and allow its events. */
SEC("raw_tp/cpuhp_enter")
int BPF_PROG(bpfstat_hotplug, __u32 changing_cpu)
{
	struct cpu_state *cpu = this_cpu();

	if (cpu && changing_cpu == bpf_get_smp_processor_id())
		cpu->hotplugged = true;
	return 0;
}

/* A bit for each event_input. */
static __always_inline int waits_told(void)
{
	const int all = (1 << INPUT_COUNT) - (1 << INPUT_FIRST_WAIT);
	const int of_queues = 1 << INPUT_RUNQUEUE_WAIT | 1 << INPUT_THROTTLED_TIME;

	return (kernel_tells_syscalls() ? all : of_queues) &
	       ~(!kernel_tells_throttling() << INPUT_THROTTLED_TIME);
}

/* Run once by the reader, to learn its namespaces. Returns a bit for each total or wait kept. */
SEC("raw_tp")
int bpfstat_setup(void *context)
{
	const struct task_struct *reader;
	const struct pid *pid;
	__u64 total;
	int kept = 0;

	if (LEAN)
		return 0;
	shared.clock_ns = bpf_ktime_get_ns();
	reader = bpf_get_current_task_btf();
	pid = BPF_CORE_READ(reader, thread_pid);
	shared.pid_level = BPF_CORE_READ(pid, level);
	shared.pid_namespace = (__u64)pid_at_level(pid, shared.pid_level).ns;
	/* A kernel without that controller has no such constant, and can only have v2. */
	if (settings.hierarchy == HIERARCHY_V1_PERF_EVENT)
		shared.v1_controller =
			bpf_core_enum_value(enum cgroup_subsys_id, perf_event_cgrp_id);
	/* The path to the reader's own cgroup shows where its visible root is. */
	if (tracks_cgroups())
		announce_cgroup((__u64)task_cgroup(reader));
	for_each_input(event)
		kept |= task_total(reader, event, &total) << event;
	return tracks_waits() ? kept | waits_told() : kept;
}

SEC("iter/task")
int bpfstat_list(const struct bpf_iter__task *context)
{
	const struct task_struct *task = context->task;
	struct task_record record;

	if (!task)
		return 0;
	record = (struct task_record){
		.global_tid = task->pid,
		.global_pid = task->tgid,
		.global_ppid = task->real_parent->tgid,
		.tid = task_visible_id(task),
		.pid = task_visible_id(task->group_leader),
		.is_kernel_thread = !!(task->flags & PF_KTHREAD),
		.process = task_process(task),
	};
	copy_comm(&record.comm, task_comm(task));
	bpf_seq_write(context->meta->seq, &record, sizeof(record));
	return 0;
}

static __always_inline bool lacks_account(const struct task_struct *task)
{
	return !task->exit_state && is_target(task) && find_slot(task) == NO_ACCOUNT;
}

/* For a target that may not run for a long time. Returns its new slot, or NO_ACCOUNT. */
static __always_inline __u32 announce_task(const struct task_struct *task, bool has_room)
{
	const struct cpu_state *cpu = this_cpu();
	__u32 index;

	if (!cpu)
		return NO_ACCOUNT;
	index = has_room ? open_account(cpu, task, NO_ACCOUNT, false) : NO_ACCOUNT;
	if (index == NO_ACCOUNT) {
		if (tracks_waits()) {
			tid_flags_set(task->pid, TID_TABLE_FULL, TID_TABLE_FULL);
			shared.lacks_slots = true;
		}
		return NO_ACCOUNT;
	}
	announce_slot_cgroup(index, task);
	add_reason(cpu->epoch, index, TALLY_ANNOUNCED);
	if (tracks_waits() && tid_flags_get(task->pid) & TID_TABLE_FULL)
		add_reason(cpu->epoch, index, REASON_TABLE_FULL);
	if (task_is_dead(task))
		close_account(task, SLOT_EXITED);
	return index;
}

/* Opens an account for each target that has none, so that threads which only sleep are known. */
SEC("iter/task")
int bpfstat_sleepers(const struct bpf_iter__task *context)
{
	const struct task_struct *task = context->task;
	const enum slots_for what = tracks_waits() ? shared.slots_for : SLOTS_FOR_ALL;
	__u32 index = 0;

	if (!task || !lacks_account(task))
		return 0;
	if (what != SLOTS_FOR_NOBODY)
		index = announce_task(task, what == SLOTS_FOR_ALL || task->__state == TASK_RUNNING);
	/* Output makes the reader's read() return now and then, to empty the ring of names. */
	if (index != NO_ACCOUNT)
		bpf_seq_write(context->meta->seq, &index, sizeof(index));
	return 0;
}

/* A new thread may starve before its first slice. Loaded only for waits, as are the next two. */
SEC("tp_btf/sched_wakeup_new")
int BPF_PROG(bpfstat_newborn, const struct task_struct *task)
{
	if (tracks_waits() && lacks_account(task))
		announce_task(task, true);
	return 0;
}

/* Attached only where a task can be woken into a queue that is throttled. */
SEC("tp_btf/sched_wakeup")
int BPF_PROG(bpfstat_wakeup, const struct task_struct *task)
{
	const __u64 queue = tracks_waits() ? task_quota_queue(task, true) : 0;
	struct absence *absence;

	if (!queue || (settings.scope == SCOPE_TASKS && !is_target_task(task)) ||
	    task_is_on_cpu(task))
		return 0;
	absence = array_at(&absences, find_slot(task));
	if (absence && wait_is_sleep(absence->wait))
		join_queue(absence, queue);
	return 0;
}

/* Run by the reader. Without an edge it only compares the clocks, and tells of the kernel. */
SEC("raw_tp")
int bpfstat_scan(const struct scan_arguments *arguments)
{
	struct scan_arguments scan = *arguments;

	if (!tracks_waits())
		return false;
	if (!scan.edge_ns) {
		compare_clocks();
		return wants_throttling() && !kernel_throttles_tasks();
	}
#pragma nounroll
	for (__u32 i = 0; i < SCAN_BATCH; i++)
		scan_slot(scan.first_slot + i, &scan);
	return false;
}

#endif
