/* SPDX-License-Identifier: MIT */
/*
 * The scheduler keeps books on every task: how often it has left a CPU, and how long it has run.
 * A slot has them as a hook last saw them, so any difference is a run that no hook saw.
 */
#ifndef BPFSTAT_BPF_BOOKS_H
#define BPFSTAT_BPF_BOOKS_H

#include "waits.h"

/* Global, so that the verifier checks each once. */
__u32 file_span(const struct span *span, __u64 epoch);
int file_run(const struct party *party, __u64 epoch);
int read_books(struct party *party, bool is_here, __u64 edge_ns);
int note_unseen_run(__u32 index, __u64 epoch, bool is_here, __u64 edge_ns);
int excuse_unseen_runs(void);
int excuse_slice(bool switched);

/* Hands a span to the reader, and returns its account; NO_ACCOUNT if the bank has no room. */
__noinline __u32 file_span(const struct span *span, __u64 epoch)
{
	const __u32 number = __sync_fetch_and_add(&shared.spans_taken[epoch & 1], 1);
	struct span *filed =
		number < SPAN_LIMIT ? array_at(&spans, bank_index(number, epoch)) : NULL;
	const struct cpu_state *cpu = this_cpu();
	__u32 reason;

	if (!span || !cpu)
		return NO_ACCOUNT;
	reason = filed ? TALLY_ANNOUNCED : span->reason;
	add_reason(epoch, span->expected.account, reason);
	add_reason(epoch, span->found.account, reason);
	if (!filed) {
		if (span->expected.account != NO_ACCOUNT || span->found.account != NO_ACCOUNT)
			add_reason(epoch, cpu->ledger + LEDGER_TOTAL, reason);
		return NO_ACCOUNT;
	}
	*filed = *span;
	filed->cpu = bpf_get_smp_processor_id();
	if (number == SPAN_LIMIT / 4)
		wake_reader();
	return settings.first_span + number;
}

__noinline int file_run(const struct party *party, __u64 epoch)
{
	struct span run = { .found.account = NO_ACCOUNT,
			    .reason = REASON_MISSED_SWITCH,
			    .is_run = true };

	if (party) {
		run.expected = *party;
		file_span(&run, epoch);
	}
	return 0;
}

/* The end of a slice would have told its name, and whether it died. */
static __always_inline void catch_up(__u32 index, const struct task_struct *task)
{
	take_name(index, (__u64)task, false);
	if (BPF_CORE_READ(task, __state) == TASK_DEAD && !task_is_on_cpu(task))
		close_account(task, SLOT_EXITED);
}

/*
 * Fills in what the account's task has run unseen, and brings its slot up to date. False if that is
 * nothing, or cannot be told now. Unless it `is_here`, the task may be running elsewhere, or gone.
 * Its waits have been charged up to `edge_ns`.
 */
__noinline int read_books(struct party *party, bool is_here, __u64 edge_ns)
{
	struct slot *slot = party ? array_at(&slots, party->account) : NULL;
	const struct task_struct *task = slot ? (const void *)slot->task : NULL;
	__u32 seen, switches;
	__u64 runtime_ns;

	/* Callers leave out an argument that clang finds unused, and the verifier refuses that. */
	barrier_var(edge_ns);
	if (!party || !slot || !task)
		return false;
	seen = *(volatile __u32 *)&slot->switches;
	switches = BPF_CORE_READ(task, nvcsw) + BPF_CORE_READ(task, nivcsw);
	/* An audit goes no further for most tasks, whose every cache line is cold. */
	if ((__s32)(switches - seen) <= 0)
		return false;
	runtime_ns = BPF_CORE_READ(task, se.sum_exec_runtime);
	if ((__u32)BPF_CORE_READ(task, tgid) != slot->global_pid)
		return false;
	/* Between a switch and its hook the books differ too. */
	if (!is_here && (task_is_on_cpu(task) || *(volatile __u32 *)&slot->switches != seen))
		return false;
	/* What an earlier COMMAND has left behind runs on as a bystander. */
	if (settings.scope == SCOPE_TASKS &&
	    !is_target_id(BPF_CORE_READ(task, pid), slot->global_pid))
		return false;
	party->ran_ns = runtime_ns - slot->runtime_ns;
	party->lag_ns = 0;
	party->switches = switches - seen;
	slot->runtime_ns = runtime_ns;
	slot->switches = switches;
	if (tracks_waits())
		correct_absence(party->account, edge_ns, party->ran_ns, party->switches);
	catch_up(party->account, task);
	return true;
}

__noinline int note_unseen_run(__u32 index, __u64 epoch, bool is_here, __u64 edge_ns)
{
	const struct cpu_state *cpu = this_cpu();
	struct party party = { .account = index };

	if (!cpu || !read_books(&party, is_here, edge_ns))
		return 0;
	if (cpu->payer == index && cpu->began_at_cut)
		party.lag_ns = settings.tick_ns;
	return file_run(&party, epoch);
}

/* Whatever the running task has run since its slot was last written is no missed switch. */
__noinline int excuse_unseen_runs(void)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	struct slot *slot = array_at(&slots, find_slot(task));

	if (slot)
		note_books(slot, task, task_switches(task));
	return 0;
}

/* The same for one that has left its CPU unseen. */
static __always_inline void excuse_absent_task(const struct cpu_state *cpu)
{
	struct party party = { .account = find_slot((const void *)cpu->task) };

	read_books(&party, false, cpu->edge_ns);
}

/* A run that is not counted is no loss. */
__noinline int excuse_slice(bool switched)
{
	const struct cpu_state *cpu = this_cpu();

	/* Callers leave out an argument that clang finds unused, and the verifier refuses that. */
	barrier_var(switched);
	if (!cpu || (settings.scope == SCOPE_TASKS && !is_target(bpf_get_current_task_btf())))
		return 0;
	excuse_unseen_runs();
	if (tracks_waits() && !cpu->skipped_switch)
		note_unpaid_stay(switched);
	return 0;
}

/* A bystander has a slot only if it has left a cgroup. */
static __always_inline void note_uncounted_slice(const struct cpu_state *cpu, bool switched)
{
	if (settings.scope == SCOPE_CGROUPS || !cpu->counting)
		excuse_slice(switched);
}

#endif
