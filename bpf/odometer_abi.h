/* SPDX-License-Identifier: MIT */
/* The layout of an odometer, which the BPF programs share with the thread that it belongs to. */
#ifndef BPFSTAT_BPF_ODOMETER_ABI_H
#define BPFSTAT_BPF_ODOMETER_ABI_H

#include "wait_abi.h"

/* What no hook saw of a thread's life. */
struct unseen {
	__u64 times;
	__u64 ns;
	__u64 run_margin_ns; /* how far the time on a CPU may be off for that */
	__u64 switches;
};

/*
 * Beside each slot, where a program counts itself: all that the account has earned, which nobody
 * drains. A hook writes it only while its thread is interrupted or off the CPUs. So that thread
 * needs no barrier to read it: it only has to try again if `sequence` has changed.
 */
struct odometer {
	__u32 sequence;
	__s32 tid; /* 0 until the account's first slice, and once it is closed */
	__u64 account;
	__u64 since_ns; /* of the last hook */
	/* The same as that, once its CPU has found that it left unseen. It may be running again. */
	__u64 lost_since_ns;
	/* The task's books, then. */
	__u64 runtime_ns;
	__u32 switches;
	__u16 is_running;
	__u16 fault; /* the reasons of the latest failed reads */

	/* From here on all is sums, of which a region takes the difference word by word. */
	struct unseen unseen;
	__u64 failed_reads;
	__u64 tally[]; /* a struct tally, without reasons */
};

static inline struct tally *odometer_tally(struct odometer *odometer)
{
	return (struct tally *)odometer->tally;
}

#endif
