/* SPDX-License-Identifier: MIT */
/* The layouts of waits and of blame, which the BPF programs share with user space. */
#ifndef BPFSTAT_BPF_WAIT_ABI_H
#define BPFSTAT_BPF_WAIT_ABI_H

#include "abi.h"

/* The end of a tally. A run without sleeps leaves theirs out. */
struct wait_sums {
	__u64 unsure_ns;           /* sleep that may be of another kind, or none */
	__u64 unsure_throttled_ns; /* how far WAIT_THROTTLED may be off */
	__u64 strayed_ns;          /* how far the time on a run queue may be off */
	__u64 cpu;                 /* of the last slice */
	__u64 ns[WAIT_COUNT - 1];  /* none of these is a part of another */
};

/* In a tally. */
static inline __u64 waits_offset(const volatile struct settings *settings)
{
	return sizeof(struct tally) + settings->counter_count * sizeof(struct delta) +
	       settings->total_count * sizeof(__u64);
}

static inline struct wait_sums *tally_waits(struct tally *tally,
					    const volatile struct settings *settings)
{
	return (void *)((char *)tally + waits_offset(settings));
}

static inline __u64 *wait_sum(struct wait_sums *sums, enum wait wait)
{
	return &sums->ns[wait - 1];
}

static inline bool waits_follow_migrations(const volatile struct settings *settings)
{
	return settings->wants_blame || (settings->wants_waits && settings->leaves_cpus_out);
}

/* So much of a throttling that is unsure may have been none. */
#define BENT_CLOCK_SHARE 16

/* A wait, from its beginning up to some moment. The time on the run queue is its last part. */
struct wait_so_far {
	__u64 since_ns;
	__u64 queued_ns;
	__u64 throttled_ns; /* of that */
	__u16 cpu;          /* where the thread is queued, or was last */
	__u8 wait;          /* in which it began */
	__u8 is_unsure;     /* of that */
	__u8 throttling_is_unsure;
};

static inline void wait_limit(struct wait_so_far *wait, __u64 queued_ns)
{
	if (wait->queued_ns > queued_ns)
		wait->queued_ns = queued_ns;
	if (wait->throttled_ns > wait->queued_ns)
		wait->throttled_ns = wait->queued_ns;
}

/* Takes off what an earlier sight of the same wait had. */
static inline void wait_subtract(struct wait_so_far *wait, const struct wait_so_far *earlier)
{
	const __u64 queued_ns = earlier->queued_ns, throttled_ns = earlier->throttled_ns;

	wait->throttled_ns -= wait->throttled_ns < throttled_ns ? wait->throttled_ns : throttled_ns;
	wait_limit(wait, wait->queued_ns < queued_ns ? 0 : wait->queued_ns - queued_ns);
}

/* If it is unsure: the rest of its time on the run queue may have been throttled too. */
static inline __u64 throttling_margin(const struct wait_so_far *wait)
{
	return wait->queued_ns - wait->throttled_ns + wait->throttled_ns / BENT_CLOCK_SHARE;
}

/* Beside each slot: since when the thread has been off its CPU, and why. */
struct absence {
	/* The first cache line has all that a switch, and the scan of a sleeper, look at. */
	__u64 since_ns;     /* without a wait, when it was last seen to run */
	__u64 resting_ns;   /* if the same, the reader charges this sleep unasked */
	__u64 task;         /* 0 unless the account is open */
	__u64 registers;    /* the task's, of user mode */
	__u64 run_delay_ns; /* the task's, then */
	__u64 queue;        /* the cfs_rq whose throttling holds it up, or 0 */
	__u64 throttled_ns; /* that queue's, when the task joined it */
	__u16 arrivals;     /* on a CPU, then */
	__u16 migrated_from;
	__u8 wait;
	__u8 is_unsure; /* of which, since it has run unseen */
	__u8 is_away;   /* it is no target now */
	__u8 is_aside;  /* task_is_set_aside(), when `wait` was noted */

	/* A wait that goes on at an edge is handed over to the reader, as far as that edge. */
	__u64 edge_ns;
	struct wait_so_far handover;
	__u64 born_ns; /* from when the account has all of the thread's time */
	__u64 migrated_ns;
	__u64 strayed_ns; /* queued before it came to or left the counted CPUs */
} __attribute__((aligned(CACHE_LINE)));

/* To which of the targets without an account bpfstat_sleepers gives one. */
enum slots_for {
	SLOTS_FOR_ALL,
	SLOTS_FOR_RUNNABLE,
	SLOTS_FOR_NOBODY, /* it tells of each, so that they can be counted */
};

#define SCAN_BATCH 64

struct scan_arguments {
	__u64 first_slot;
	__u64 epoch;
	__u64 start_ns;  /* of the window that has ended */
	__u64 edge_ns;   /* its end */
	__u32 wakes_all; /* sleeps that the reader charges unasked are handed over too */
	__u32 audits;
};

/* For the table of system calls: one that goes on with an interrupted sleep. */
#define WAIT_RESTARTED WAIT_COUNT
#define SYSCALL_LIMIT 512

/* The sleep that each call means, or WAIT_NONE. */
struct syscall_waits {
	__u8 native[SYSCALL_LIMIT];
	__u8 compat[SYSCALL_LIMIT];
};

/* A slice, in the log of its CPU. */
struct tenure {
	__u64 end_ns;
	__u32 length_ns;
	__u32 account;
};

#define TENURE_BITS 10
#define TENURE_LIMIT (1U << TENURE_BITS)

/* The latest slices. */
struct tenure_ring {
	__u64 count; /* ever */
	struct tenure tenures[TENURE_LIMIT] __attribute__((aligned(CACHE_LINE)));
};

/* About a millisecond, so a ring of those that hold a mark reaches back past the last snapshot. */
#define MARK_SPACING_NS (1ULL << 20)

struct tenure_log {
	struct tenure_ring all;
	struct tenure_ring marked;
};

static inline __u64 next_mark(__u64 ns)
{
	return (ns + MARK_SPACING_NS - 1) & ~(MARK_SPACING_NS - 1);
}

static inline const struct tenure *tenure_before(const struct tenure_ring *ring, __u64 count,
						 __u32 age)
{
	return &ring->tenures[(count - 1 - age) & (TENURE_LIMIT - 1)];
}

/* Who had the CPU at that moment, or if it is long past, at the next mark; or NO_ACCOUNT. */
static inline __u32 holder_at(const struct tenure_log *log, __u64 ns)
{
	const struct tenure_ring *ring = &log->all;
	const struct tenure *tenure;
	__u64 count = ring->count;
	__u32 age = 0;

	if (ns < tenure_before(ring, count, TENURE_LIMIT - 1)->end_ns) {
		ring = &log->marked;
		count = ring->count;
		ns = next_mark(ns);
	}
	/* A binary search without a branch, each of which the verifier would follow. */
	for (__u32 step = TENURE_LIMIT / 2; step; step /= 2)
		age += step &
		       (__u32)((__s64)(ns - tenure_before(ring, count, age + step)->end_ns) >> 63);
	tenure = tenure_before(ring, count, age);
	return tenure->end_ns - ns - 1 < tenure->length_ns ? tenure->account : NO_ACCOUNT;
}

/* For how long one account waited while another had the CPU. It is free while that is 0. */
struct blame_pair {
	__u32 waiter;
	__u32 holder;
	__u64 ns;
};

#define BLAME_PAIR_BITS 12
#define BLAME_PAIR_LIMIT (1U << BLAME_PAIR_BITS)

/* One bank of one CPU's: a hash table. */
struct blame_table {
	__u64 count;
	struct blame_pair pairs[BLAME_PAIR_LIMIT] __attribute__((aligned(CACHE_LINE)));
};

#endif
