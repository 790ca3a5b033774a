/* SPDX-License-Identifier: MIT */
/* The thread table: opening, naming and closing accounts. Only the reader frees a slot. */
#ifndef BPFSTAT_BPF_SLOTS_H
#define BPFSTAT_BPF_SLOTS_H

#include "absences.h"
#include "slot_index.h"
#include "targets.h"
#include "task_events.h"

#define POP_ATTEMPTS 8

/* Global, so that the verifier checks each once. */
__u32 take_free_slot(void);
int add_reason(__u64 epoch, __u32 account, __u32 reason);
int take_name(__u32 index, __u64 address, bool is_of_process);
int close_slot(__u32 index, enum slot_state state);
int close_account_at(__u64 address, enum slot_state state);

/* NO_ACCOUNT if there is none. Used slots go first: they are likely to be in a cache. */
__noinline __u32 take_free_slot(void)
{
	__u32 index;

#pragma nounroll
	for (int attempt = 0; attempt < POP_ATTEMPTS; attempt++) {
		const __u64 top = *(volatile __u64 *)&shared.free_top;
		const struct slot *slot = array_at(&slots, (__u32)top - 1);

		if (!slot)
			break;
		if (__sync_bool_compare_and_swap(&shared.free_top, top,
						 top >> 32 << 32 | slot->next_free))
			return (__u32)top - 1;
	}
	/* Looking first keeps a full table from wrapping the count. */
	if (shared.slots_touched >= settings.slot_count)
		return NO_ACCOUNT;
	index = __sync_fetch_and_add(&shared.slots_touched, 1);
	return index < settings.slot_count ? index : NO_ACCOUNT;
}

static __always_inline void set_dirty(__u64 epoch, __u32 index)
{
	struct dirty_line *line = array_at(&dirty, bank_index(index / CACHE_LINE, epoch));

	if (line)
		line->slots[index % CACHE_LINE] = 1;
}

/* This says nothing of how much is in doubt; a span does. */
__noinline int add_reason(__u64 epoch, __u32 account, __u32 reason)
{
	struct tally *tally = array_at(&tallies, bank_index(account, epoch));

	if (!tally)
		return 0;
	__sync_fetch_and_or(&tally->reasons, reason);
	if (account < settings.slot_count)
		set_dirty(epoch, account);
	return 0;
}

/* Word by word: left to itself, the compiler goes through names byte by byte. */
static __always_inline __u64 comm_word(const struct comm *comm, int word)
{
	return ((const volatile __u64 *)comm->words)[word];
}

static __always_inline bool same_comm(const struct comm *a, const struct comm *b)
{
	return comm_word(a, 0) == comm_word(b, 0) && comm_word(a, 1) == comm_word(b, 1);
}

static __always_inline void copy_comm(struct comm *to, const struct comm *from)
{
	to->words[0] = comm_word(from, 0);
	to->words[1] = comm_word(from, 1);
}

/* Only the CPU that runs the task calls this, so the sequence has one writer. */
static __always_inline void set_name(struct slot *slot, struct comm *name, const struct comm *comm)
{
	/* An exchange is a full barrier on every architecture; an unused addition is not. */
	__sync_lock_test_and_set(&slot->name_sequence, slot->name_sequence + 1);
	copy_comm(name, comm);
	__sync_lock_test_and_set(&slot->name_sequence, slot->name_sequence + 1);
}

/* An exec renames the task before the hook that closes its account: that name is not taken. */
__noinline int take_name(__u32 index, __u64 address, bool is_of_process)
{
	const struct task_struct *task = (const void *)address;
	struct slot *slot = array_at(&slots, index);
	struct comm comm;

	if (slot && !bpf_core_read(&comm, sizeof(comm), &task->comm) &&
	    (__u32)BPF_CORE_READ(task, self_exec_id) == slot->program && !task_is_execing(task))
		set_name(slot, is_of_process ? &slot->process_comm : &slot->comm, &comm);
	return 0;
}

static __always_inline void note_uid(__u32 index, const struct task_struct *task)
{
	struct slot_extra *extra = wants_uids() ? array_at(&slot_extras, index) : NULL;

	if (extra && extra->uid != task->real_cred->uid.val)
		extra->uid = task->real_cred->uid.val;
}

__noinline int close_slot(__u32 index, enum slot_state state)
{
	struct slot_extra *extra = wants_process_ends() ? array_at(&slot_extras, index) : NULL;
	struct absence *absence = tracks_waits() ? array_at(&absences, index) : NULL;
	struct odometer *odometer = counts_itself() ? array_at(&odometers, index) : NULL;
	struct slot *slot = array_at(&slots, index);
	const struct cpu_state *cpu = this_cpu();

	if (!slot || !cpu)
		return 0;
	if (odometer) {
		odometer->tid = 0;
		odometer->sequence++;
	}
	/* A life ends where its times do, so that they add up to it. */
	if (extra)
		extra->closed_ns = absence ? absence->since_ns : bpf_ktime_get_ns();
	if (absence)
		absence->task = 0;
	slot->task = 0;
	slot->state = state;
	/* After this the slot is the reader's, which may look before the CPU is flushed. */
	__sync_lock_test_and_set(&slot->closed_epoch, cpu->epoch);
	set_dirty(cpu->epoch, index);
	if (__sync_fetch_and_add(&shared.closes_until_wakeup, -1) == 1)
		wake_reader();
	return 0;
}

__noinline int close_account_at(__u64 address, enum slot_state state)
{
	const __u32 index = find_slot_at(address);

	if (unindex_slot(address, index))
		close_slot(index, state);
	return 0;
}

static __always_inline void close_account(const struct task_struct *task, enum slot_state state)
{
	close_account_at(address_of(task), state);
}

static __always_inline void note_exit(struct slot *slot, const struct task_struct *task)
{
	slot->exiting = true;
	if (wants_process_ends())
		slot->ends_process = task_ends_process(task);
}

/* The thread's last slice may not have been counted, so its exit is noted here too. */
static __always_inline void on_task_dead(const struct task_struct *task)
{
	struct slot *slot = wants_process_ends() ? array_at(&slots, find_slot(task)) : NULL;

	if (slot)
		note_exit(slot, task);
	close_account(task, SLOT_EXITED);
}

/* The task has been moved out of the account's cgroup. */
static __always_inline bool is_elsewhere(const struct slot *slot, const struct task_struct *task)
{
	return tracks_cgroups() && slot->cgroup_id != task_cgroup_id(task);
}

static __always_inline void note_books(struct slot *slot, const struct task_struct *task,
				       __u32 switches)
{
	slot->runtime_ns = task->se.sum_exec_runtime;
	slot->switches = switches;
}

static __always_inline void describe_task(struct slot *slot, const struct task_struct *task)
{
	const struct task_struct *leader = task->group_leader;

	copy_comm(&slot->comm, task_comm(task));
	slot->cgroup_id = task_cgroup_id(task);
	slot->migrated = false;
	slot->cgroup_announced = false;
	slot->exiting = false;
	slot->ends_process = false;
	slot->execing = false;
	slot->is_leader = task->pid == task->tgid;
	slot->is_kernel_thread = !!(task->flags & PF_KTHREAD);
	copy_comm(&slot->process_comm, task_comm(leader));
	slot->process_start_ns = leader->start_time;
	slot->global_pid = task->tgid;
	slot->program = (__u32)task->self_exec_id;
	slot->pid = task_visible_id(leader);
	slot->tid = task_visible_id(task);
	slot->ppid = task_visible_id(task->real_parent->group_leader);
}

/*
 * Continues the serial of the task's account `old_index` in its place, or with NO_ACCOUNT starts
 * its first. If the task `is_here`, its slice has just begun.
 */
static __noinline __u32 open_account(const struct cpu_state *cpu, const struct task_struct *task,
				     __u32 old_index, bool is_here)
{
	const struct slot *old = tracks_cgroups() ? array_at(&slots, old_index) : NULL;
	const __u32 index = take_free_slot();
	struct slot *slot = array_at(&slots, index);
	const __u64 address = address_of(task);

	if (!slot)
		return NO_ACCOUNT;
	slot->number = __sync_fetch_and_add(&shared.slots_taken, 1) + 1;
	describe_task(slot, task);
	note_uid(index, task);
	if (wants_task_totals())
		forget_task_totals(index);
	if (tracks_waits())
		open_absence(index, task, is_here ? cpu->slice_start_ns : bpf_ktime_get_ns());
	note_books(slot, task, task_switches(task));
	/* The audit goes by this, and must not see it before the books. */
	__sync_lock_test_and_set(&slot->task, address);
	if (!index_slot(address, index, old_index)) {
		/* Without a serial, the reader frees it unreported. */
		close_slot(index, SLOT_EXITED);
		return find_slot_at(address);
	}
	/* A task that runs elsewhere may switch until its slot can be found. */
	if (!is_here)
		note_books(slot, task, task_switches(task));
	slot->serial = old && old->serial ? old->serial : slot->number;
	return index;
}

#endif
