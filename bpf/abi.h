/* SPDX-License-Identifier: MIT */
/* The layouts that the BPF programs share with user space. More are in the other *_abi.h. */
#ifndef BPFSTAT_BPF_ABI_H
#define BPFSTAT_BPF_ABI_H

#include <linux/bpf.h>
#include <linux/types.h>

#include "model/grain.h"
#include "model/process_key.h"
#include "model/reason.h"
#include "model/task_events.h"
#include "pieces.h"

/* What different CPUs write is this far apart. */
#define CACHE_LINE 64

enum cgroup_hierarchy {
	HIERARCHY_NONE,
	HIERARCHY_V1_PERF_EVENT,
	HIERARCHY_V2,
};

enum scope {
	SCOPE_HOST,
	SCOPE_TASKS, /* see enum tid_flag */
	SCOPE_CGROUPS,
};

#define NO_COUNTER 0xff

/* Fixed at load, so that the verifier removes what a run does not use. */
struct settings {
	__u64 mount_id;  /* of the cgroup at which the targets' paths start */
	__u64 path_seed; /* random, so that nobody can make up a name with a target's hash */
	__u32 slot_count;
	__u32 first_span; /* the number of its account */
	__u32 counter_count;
	__u32 tracepoint_count; /* of those that are counted where they fire */
	__u32 cell_count;       /* in each bank */
	__u32 cpu_count;
	__u32 tick_ns;
	__u32 odometer_words; /* of sums */
	__u8 home_shift;      /* leaves of a 64-bit hash the number of a home */
	__u8 scope;
	__u8 grain;
	__u8 has_patterns; /* any cgroup may be a target, until the reader rules it out */
	__u8 hierarchy;
	__u8 inherit;
	__u8 has_lone_threads; /* targets whose leader may be none */
	__u8 counts_itself;    /* the target is the reader's own process */
	__u8 has_read_value;
	__u8 can_rotate; /* some counter may have to take turns, and the hooks could tell */
	__u8 reference;  /* the counter by which gaps may be filled, or NO_COUNTER */
	__u8 wants_migrations;
	__u8 wants_process_ends;
	__u8 wants_uids;
	__u8 wants_commands;
	__u8 wants_waits;
	__u8 wants_throttling;
	__u8 wants_sleeps; /* then each thread's times must add up */
	__u8 wants_blame;
	__u8 leaves_cpus_out; /* some of the possible ones are not counted */
	/* Of the task events that need a total: how many, and where each is in a tally, from 1. */
	__u8 total_count;
	__u8 total_number[INPUT_FIRST_WAIT]; /* 0 if it is not wanted */
};

/* What all CPUs share. A switch between threads that have slots touches none of it. */
struct shared {
	/* Set before counting, or rarely. */
	__u64 pid_namespace;
	__u32 pid_level;
	__s32 awaited_pid; /* becomes a target at its exec */
	__u32 paused;
	__u32 v1_controller;      /* the number of perf_event */
	__u64 last_move_ns;       /* of any task to any cgroup */
	__u64 turn_ns;            /* how often the kernel rotates events */
	__u64 clock_ns;           /* when the reader last had the hooks look */
	__u64 queue_clock_lag_ns; /* of the run queues' clock, behind the hooks' */
	__u32 spared_tid;         /* a thread of the target that works for the reader */
	__u8 lacks_slots;         /* some target's waits go unseen for that */
	__u8 slots_for;           /* for bpfstat_sleepers */
	__u8 rest_of_line[CACHE_LINE - 62];

	/* The top of the stack of free slots, plus one; above it, a tag that each push changes. */
	__u64 free_top;
	__u64 slots_taken;   /* ever; it also numbers the accounts */
	__u32 slots_touched; /* the slots from here on have never been used */
	__s32 closes_until_wakeup;
	__u32 spans_taken[2]; /* in each bank; it counts on past SPAN_LIMIT */
	__u64 edge_ns;        /* for a flush, which has no more arguments than its tracepoints */
	__u32 cells_taken[2]; /* in each bank */
};

/* Four bits for each global tid, cleared when a task is born with it. */
enum tid_flag {
	TID_TARGET = 1 << 0,         /* the thread is a target */
	TID_TARGET_PROCESS = 1 << 1, /* so is every thread with this tgid */
	TID_MIGRATED = 1 << 2,       /* it changed CPU while it had no slot */
	TID_TABLE_FULL = 1 << 3,     /* it ran while the table was full */
};

#define TID_FLAG_BITS 4
#define TID_FLAG_MASK 0xfULL
#define TIDS_PER_WORD 16
#define TID_FLAG_WORDS (4 * 1024 * 1024 / TIDS_PER_WORD) /* PID_MAX_LIMIT */

static inline __u32 tid_shift(__u32 tid)
{
	return tid % TIDS_PER_WORD * TID_FLAG_BITS;
}

/* A name, as two words: it is compared at every switch. */
struct comm {
	__u64 words[2];
};

enum slot_state {
	SLOT_EXITED = 1,
	SLOT_EXECED,
	SLOT_MOVED,
};

/* Whose account a slot holds. Its counts are in two tallies. */
struct slot {
	/* The first cache line has all that a switch looks at. */
	struct comm comm;
	__u64 cgroup_id;
	__u32 name_sequence; /* odd while a name changes */
	__u8 migrated;
	__u8 cgroup_announced;
	__u8 exiting;
	__u8 ends_process; /* by its exit; kept only if wanted */
	__u8 execing;      /* the account was open when an exec renamed the thread */
	__u8 is_leader;
	__u8 is_kernel_thread;
	__u8 state;
	/* The task's books, as a hook last saw them: what it has switched, and run. */
	__u32 switches;
	__u64 runtime_ns;
	__u64 task; /* 0 unless the account is open */
	__u32 global_pid;
	__u32 program;

	__u64 closed_epoch; /* 0 while it is open */
	struct comm process_comm;
	__u64 serial; /* 0 while the slot holds no account */
	__u64 number; /* of the account; a thread's first gives it its serial */
	__u64 process_start_ns;
	__s32 pid; /* in the reader's namespace; -1 if hidden from it */
	__s32 tid;
	__s32 ppid;
	__u32 next_free; /* plus one */
} __attribute__((aligned(CACHE_LINE)));

static inline struct process_key slot_process(const struct slot *slot)
{
	return (struct process_key){ slot->process_start_ns, slot->global_pid, slot->program };
}

/* Beside each slot, in a run that wants either. */
struct slot_extra {
	__u64 closed_ns;
	__u64 uid; /* the real one, when the last slice ended */
};

/* What one counter advanced. */
struct delta {
	__u64 count;
	__u64 enabled_ns;
	__u64 running_ns;
	__u32 slices_with_gap;
	__u32 reasons;
};

/* What an account keeps from slice to slice, for the task events. */
struct carry_over {
	__u64 totals[INPUT_FIRST_WAIT]; /* the task's, when its last slice ended */
	__u64 next_slice;               /* the number that its next one has */
	__u64 ran_ns;
	__u64 system_ns; /* the part of that which has been charged as such */
	__u64 sampled_ns;
	__u64 sampled_system_ns;
} __attribute__((aligned(CACHE_LINE)));

/* Beside a tally's reasons: the account is to be reported, even if it has no slice. */
#define TALLY_ANNOUNCED (1U << 31)
/* Its thread was no target for some of the time. */
#define TALLY_INTERRUPTED (1U << 30)
#define TALLY_FLAGS (TALLY_ANNOUNCED | TALLY_INTERRUPTED)

/* One bank of one account. After its deltas comes a __u64 for each wanted total, then waits. */
struct tally {
	__u64 on_cpu_ns;
	__u64 slices;
	__u64 switches;
	__u32 migrations;
	__u32 reasons; /* the one member that any CPU may write, atomically */
	struct delta deltas[];
};

/* Accounts are numbered: the slots, each CPU's ledger, which is three accounts, and the spans. */
enum ledger {
	LEDGER_TOTAL,
	LEDGER_IDLE,
	LEDGER_UNATTRIBUTED,
	LEDGER_COUNT,
};

#define NO_ACCOUNT 0xffffffffU

static inline __u32 bank_index(__u32 index, __u64 epoch)
{
	return index * 2 + (__u32)(epoch & 1);
}

/* A thread's part in a span. */
struct party {
	__u64 ran_ns;       /* by its own books */
	__u64 lag_ns;       /* how far those may be out of date; BOOKS_UNREAD if there are none */
	__u32 account;      /* NO_ACCOUNT for a bystander */
	__u32 switches;     /* times that it left a CPU unseen */
	__u16 system_share; /* of its time, in SHARE_WHOLEths, if ticks have told */
	__u8 has_totals;    /* its task events were charged all the same */
	__u8 migrated;      /* to this CPU, which has not been charged */
};

#define SHARE_WHOLE 1024
#define BOOKS_UNREAD 0xffffffffffffffffULL

/* In each bank. Beyond that, the threads are marked without a margin. */
#define SPAN_LIMIT 1024

/*
 * Time on a CPU in which the payer changed unseen. Its length and what the counters advanced are in
 * an account of its own, which the reader shares out.
 */
struct span {
	struct party expected; /* the thread that it began with */
	struct party found;    /* and ended with */
	__u64 found_paid_ns;   /* the hook has charged this much time to that thread */
	__u64 unread_ns;       /* the counters were last read this long before it began */
	__u32 unread_account;  /* which would have paid for that time */
	__u32 cpu;
	__u32 reason;
	__u8 has_start;  /* else it began with a bystander, some time after the account's start */
	__u8 has_detour; /* some of it may belong to a cgroup of which neither account is */
	__u8 is_run;     /* no span, but what `expected` ran inside of others */
};

/* A byte for each slot that the reader must look at, in two banks. */
struct dirty_line {
	__u8 slots[CACHE_LINE];
};

/* How a counter is read on one CPU. */
enum read_mode {
	READ_WITH_OWN_TIMES,
	/* A group shares its times. Reading them once is cheaper, and makes them equal. */
	READ_WITH_PREVIOUS_TIMES,
	/* For an event that cannot be multiplexed, and for all where the helper is refused. */
	READ_WITH_SLICE_TIMES,
	READ_NEVER, /* this type of core does not have the event */
};

/*
 * Added to the last counter's mode while pieces are kept. No quick read knows such a mode, so a run
 * without pieces need not even ask.
 */
#define READ_THEN_NOTE_PIECES 0x100U

/* A counter's previous reading on one CPU. */
struct counter_baseline {
	struct bpf_perf_event_value value;
	__u32 fault; /* the reason, if that reading is of no use */
	__u32 read_mode;
	__u64 count_address; /* in the kernel's event, if that is always up to date; else 0 */
};

struct locate_arguments {
	__u64 cpu;
	__u64 counter;
};

enum mark_role {
	MARK_UNUSED,
	MARK_ROTATES,
	MARK_REFERENCE,
};

/* As a baseline, but for the pieces: it also moves when a turn ends. */
struct mark {
	struct bpf_perf_event_value value;
	struct bpf_perf_event_value advance; /* to that, from the one before */
	__u8 has_value;
	__u8 has_advance;
	__u8 role;
	__u8 partner; /* see struct piece_part; or NO_COUNTER */
};

struct cpu_state {
	/* The first cache line has all that a bystander's switch needs. */
	__u64 task; /* that the CPU was last seen to run; 0 if unknown */
	__u64 epoch;
	__u64 switches;
	__u64 timed_since_ns;
	__u32 task_switches; /* that task's, then */
	__u32 moves;         /* of that task to other cgroups, since; any CPU adds to it */
	__u32 payer;         /* the account that the slice goes to, or NO_ACCOUNT */
	__u32 ledger;        /* the CPU's first account */
	__u32 first_counter; /* in the map of counters */
	__u32 previous_payer;
	__u8 switches_until_timed;
	__u8 counting;
	__u8 busy;           /* a hook that can be interrupted is charging */
	__u8 skipped_switch; /* one came meanwhile, or was taken for a bystander's */
	__u8 migrated;       /* the slice's thread came from another CPU */
	__u8 has_totals;
	__u8 began_at_cut;
	__u8 preempted; /* the thread that is leaving */

	__u64 slice_start_ns;
	__u64 unread_ns;    /* from the last reading of the counters to that start */
	__u64 spared_reads; /* switches at which they were left unread */
	__u64 moved_ns;     /* the last of those moves */
	__u64 moved_to;     /* and its cgroup */
	__u64 owed_ns;      /* the payer's part of a span, to be charged with this slice */
	__u64 edge_ns;      /* where the window began, up to which waits are the reader's */
	__u64 run_delay_ns; /* at the start of a slice that has no account; ~0 if unknown */
	__u64 totals_at_start[INPUT_FIRST_WAIT];
	struct span span; /* being made; there is no room for it on the stack */
	__u64 failed_reads;
	__u64 timed_switches;
	__u64 timed_ns;
	__u32 turn;

	/* Since the reader last made sure that the counters live. It is read with the baselines. */
	__u32 hotplugged __attribute__((aligned(CACHE_LINE)));
	struct counter_baseline baselines[]; /* and then the marks, if counters can rotate */
};

static inline struct mark *cpu_mark(struct cpu_state *cpu, __u32 counter_count, __u32 counter)
{
	return (struct mark *)&cpu->baselines[counter_count] + counter;
}

/* Each counter's sums against time, and then against the reference if there is one. */
static inline __u32 piece_columns(const volatile struct settings *settings)
{
	return settings->counter_count * (settings->reference == NO_COUNTER ? 1 : 2);
}

/* Of an account's first column. Ledgers come first, so that the table need not have every slot. */
static inline __u32 piece_index(const volatile struct settings *settings, __u32 account,
				__u64 epoch)
{
	const __u32 row = account < settings->slot_count ?
				  settings->cpu_count * LEDGER_COUNT + account :
				  account - settings->slot_count;

	return bank_index(row, epoch) * piece_columns(settings);
}

static inline __u64 *tally_total(struct tally *tally, __u32 counter_count, __u32 number)
{
	return (__u64 *)&tally->deltas[counter_count] + number - 1;
}

struct flush_arguments {
	__u64 zero; /* where a tracepoint has a pointer */
	__u64 epoch;
	__u64 counting;
};

#define AUDIT 1
#define AUDIT_BATCH 64

struct audit_arguments {
	__u64 audit; /* AUDIT, where a flush has its zero */
	__u64 epoch; /* that has just ended */
	__u64 first_slot;
};

/* Not 0 or 1, which a kernel could give for a program that it did not run. */
enum flush_result {
	FLUSH_DONE = 2,
	FLUSH_BUSY,
};

/* What is known of a cgroup. An entry of the cache is its id, shifted, with these below it. */
enum cgroup_fact {
	CGROUP_ANNOUNCED = 1 << 0, /* to the reader, as are its ancestors */
	CGROUP_INSIDE = 1 << 1,    /* a target, or below one */
	CGROUP_OUTSIDE = 1 << 2,
};

/* Above them, which target is the nearest: from 1, or 0 where patterns decide. */
#define CGROUP_TARGET_SHIFT 3
#define CGROUP_FACT_BITS 16
#define CGROUP_CACHE_BITS 16
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

static inline __u32 cgroup_cache_index(__u64 id)
{
	return (__u32)(id * GOLDEN_RATIO >> (64 - CGROUP_CACHE_BITS));
}

static inline __u32 cgroup_facts_in(__u64 entry, __u64 id)
{
	const __u64 facts = entry ^ id << CGROUP_FACT_BITS;

	return facts >> CGROUP_FACT_BITS ? 0 : (__u32)facts;
}

/*
 * The hash of a path starts as the seed. Each name adds its bytes in words of eight, padded with
 * zeros, up to the word that has the terminator.
 */
static inline __u64 path_hash_add(__u64 hash, __u64 word)
{
	hash = (hash ^ word) * GOLDEN_RATIO;
	hash = (hash ^ hash >> 32) * GOLDEN_RATIO;
	return hash ^ hash >> 29;
}

/* How far below the root the hooks can place a cgroup, and a target. */
#define DEEPEST_CGROUP 4096
#define DEEPEST_TARGET 64

/* The ring buffer carries these, which may end with their names, and wake-ups, which are shorter.
 */
struct cgroup_record {
	__u64 id;
	__u64 parent_id; /* 0 for the root */
	char name[256];
};

/* What the task iterator writes. */
struct task_record {
	__u32 global_tid;
	__u32 global_pid;
	__u32 global_ppid;
	__s32 tid;
	__s32 pid;
	__u32 is_kernel_thread;
	struct process_key process;
	struct comm comm;
};

/* Enough for the main class after most class paths. A per-CPU value may have 32 KiB. */
#define LONGEST_COMMAND 32000
#define LONGEST_EXEC_PATH 512

enum process_event {
	PROCESS_FORKED,
	PROCESS_EXECED,
};

/* The ring of processes carries this, and after an exec the text that follows it. */
struct process_record {
	struct process_key process;
	struct process_key parent; /* of a fork */
	__u16 event;
	__u16 path_size;
	__u32 command_size; /* before it was cut */
};

struct exec_record {
	struct process_record head;
	char text[LONGEST_EXEC_PATH + LONGEST_COMMAND]; /* the file's path, then the command line */
};

#endif
