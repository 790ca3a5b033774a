/* SPDX-License-Identifier: MIT */
/* Why a reading is less than exact. The hooks include this too, so it needs no other header. */
#ifndef BPFSTAT_MODEL_REASON_H
#define BPFSTAT_MODEL_REASON_H

/* A reading gathers any number of these, and its status names the one that matters most. */
enum reason {
	REASON_NONE = 0,
	/* For a gap. */
	REASON_MULTIPLEXED = 1 << 0, /* any gap that has no other reason */
	REASON_CPU_OFFLINE = 1 << 1,
	REASON_READ_FAILED = 1 << 2,
	/* For an approximate count. */
	REASON_MISSED_SWITCH = 1 << 3,
	REASON_TABLE_FULL = 1 << 4,
	REASON_COVERAGE_UNKNOWN = 1 << 5,
	/* For no value at all. */
	REASON_GROUP_TOO_LARGE = 1 << 6,
	REASON_CANNOT_OPEN = 1 << 7,
	REASON_PMU_STUCK = 1 << 8,      /* it did not count a busy loop */
	REASON_ZERO_COUNT = 1 << 9,     /* no cycles or instructions in a millisecond of running */
	REASON_GROUP_SUSPECT = 1 << 10, /* another event of the group has such a zero */
	/* For an approximate count too. */
	REASON_PAUSED_EXEC = 1 << 11,    /* a target changed its tid where it was not counted */
	REASON_CGROUP_MOVE = 1 << 12,    /* a thread was moved by another while it ran */
	REASON_UNNAMED_CGROUP = 1 << 13, /* some counts are in a cgroup whose name was lost */
	REASON_UNKNOWN_LABEL = 1 << 14,  /* some are of a thread that lacks a label of the view */
	REASON_QUOTA_CLOCK = 1 << 15,   /* the kernel does not time a thread's throttling exactly */
	REASON_OTHER_CPU = 1 << 16,     /* a thread was on CPUs that are not counted, too */
	REASON_NOT_RECORDED = 1 << 17,  /* a part of a recording lacks the event */
	REASON_SAMPLED_MODE = 1 << 18,  /* a region's time is divided by ticks from outside of it */
	REASON_SKIPPED_PROBE = 1 << 19, /* the kernel did not run what counts a tracepoint */
};

/* With one of these, a thread did run, though all that it earned may be in other rows. */
#define REASONS_OF_LOST_SLICES (REASON_MISSED_SWITCH | REASON_PAUSED_EXEC | REASON_CGROUP_MOVE)

#endif
