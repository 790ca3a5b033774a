/* SPDX-License-Identifier: MIT */
/* What happened between two flushes: a source's product and the model's input. */
#ifndef BPFSTAT_MODEL_SNAPSHOT_H
#define BPFSTAT_MODEL_SNAPSHOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/label_set.h"
#include "model/lapse.h"
#include "model/process_key.h"
#include "model/reason.h"
#include "model/waits.h"

#define THREAD_NAME_SIZE 16
/* An id that bpfstat's PID namespace cannot see. */
#define ID_HIDDEN (-1)

/* The last name in the path of a cgroup whose own was lost; the whole path, if all was. */
#define CGROUP_UNKNOWN "[unknown]"
/* Sums saturate, so one such part makes the margin of the whole unknown. */
#define MARGIN_UNKNOWN UINT64_MAX

/* What one event did while one row was on a CPU. */
struct reading {
	uint64_t count;
	uint64_t enabled_ns;
	uint64_t running_ns;
	uint64_t slices_with_gap;
	unsigned int reasons; /* a set of enum reason */
	uint64_t margin;      /* how much `count` may lack, or wrongly hold */
};

struct blame;
struct samples;
struct sparse_readings;

struct usage {
	uint64_t on_cpu_ns;
	uint64_t slices;           /* 0 if the row did not run */
	struct reading *readings;  /* one for each event */
	uint64_t on_cpu_margin_ns; /* 0 if that time is exact */
	struct samples *samples;   /* NULL unless events took turns */
	struct blame *blame;       /* NULL in a snapshot, which has holdings instead */
	/* A thread's sample may have these in place of `readings`: see readings/sparse.h. */
	struct sparse_readings *sparse;
};

struct thread_identity {
	uint64_t serial; /* of one thread running one program; never reused */
	struct process_key process;
	int32_t pid;
	int32_t tid;
	int32_t ppid;
	char comm[THREAD_NAME_SIZE]; /* untrusted bytes, terminated */
	char process_comm[THREAD_NAME_SIZE];
	bool is_kernel_thread;
};

static inline bool identity_is_leader(const struct thread_identity *identity)
{
	return identity->tid == identity->pid && identity->pid != ID_HIDDEN;
}

/* An account holds what one serial earned in one cgroup. Any state but ALIVE closes it. */
enum account_state {
	ACCOUNT_ALIVE,
	ACCOUNT_EXITED,
	ACCOUNT_EXECED, /* the thread goes on under a new serial */
	ACCOUNT_MOVED,  /* the serial goes on in another account */
};

/* An estimate of how long one account waited while another had the CPU. */
struct holding {
	const struct thread_sample *holder; /* of the same snapshot; NULL for the idle task */
	uint64_t ns;
};

/*
 * One account's increments. A snapshot can hold several accounts of one serial, in any order.
 * An account that did not run (no slices) appears only for a wait, or to announce itself, its end
 * or a reason.
 */
struct thread_sample {
	struct thread_identity identity;
	uint64_t account; /* its number; one that was opened later has a higher one */
	uint32_t slot; /* a small number that it keeps while it is open. Only speed depends on it */
	enum account_state state;
	bool ends_process;  /* by its exit */
	const char *cgroup; /* path from the root, untrusted; NULL unless cgroups are tracked */
	struct label_set *labels; /* NULL unless any are wanted. It may be held */
	uint64_t ended_ns;        /* with NEED_PROCESS_ENDS, the uptime of its exit or exec; or 0 */
	struct usage usage;
	/* Until the thread's next sample, all counted time is this sleep, in the totals too. */
	enum wait rest;
	const struct holding *holdings; /* with NEED_BLAME */
	size_t holding_count;
};

/*
 * The total is kept on its own. It includes the CPU's threads, `idle` and `unattributed`. The last
 * is what threads without an account earned, so its margin is what they may have, unrecorded.
 * The total's samples leave out `idle`.
 */
struct cpu_sample {
	int cpu;
	struct usage total;
	struct usage idle;
	struct usage unattributed;
};

#define ROWS_PER_CPU 3

struct losses {
	uint64_t missed_switches;     /* switches of targets that the kernel did not deliver */
	uint64_t recursion_misses;    /* runs of any hook that the kernel skipped */
	uint64_t unattributed_slices; /* slices of threads that found the table full */
	uint64_t failed_reads;        /* slices for which a counter could not be read */
	uint64_t unnamed_cgroups;     /* cgroups whose name did not reach user space */
	uint64_t unknown_commands;    /* processes whose command line did not */
};

/* The switch hook's work in some stretch of time. Each is a fraction, from 0 to 1. */
struct hook_load {
	double share;      /* of the counted CPUs' time; 0 until a stretch could be judged */
	double reading;    /* the part of that which went into reading counters */
	double of_targets; /* the part of the switches at which a target left */
};

struct overhead {
	uint64_t cpu_ns;        /* bpfstat's own user and system time */
	uint64_t max_rss_bytes; /* its peak memory, with mapped tables; 0 inside another program */
	uint64_t map_bytes;     /* the size of its BPF maps */
	uint64_t switches;      /* switches that the hook saw, of any thread */
	uint64_t hook_ns_estimate; /* time in the switch hook, from timing a sample of its runs */
	bool has_hook_estimate;    /* false until a run has been timed */
	uint64_t read_ns;          /* to read all counters once, as timed at the start; or 0 */
	struct hook_load peak;     /* since the source's first start */
	bool has_spared_reads;     /* so a thread's counters may hold those of others in its row */
};

/* The rusage of a COMMAND that has ended, with the descendants that it waited for. */
struct command_times {
	bool are_known;
	uint64_t user_ns;
	uint64_t system_ns;
};

/* A cgroup that has a row of its own in the view of subtrees. */
struct subtree {
	const char *path;
	const char *label; /* as typed, or as a pattern matched it */
};

/* Everything it points to is the source's, and valid until the next snapshot. */
struct snapshot {
	uint64_t time_ns;     /* since counting began */
	uint64_t realtime_ns; /* CLOCK_REALTIME at that moment */
	uint64_t uptime_ns;   /* and the clock by which processes start and end */
	uint64_t booted_ns;   /* CLOCK_REALTIME when that one was 0, as of the first start */
	uint64_t period_ns;   /* since the previous snapshot */
	uint64_t counted_ns;  /* the part of the period that was not paused */
	bool is_last;  /* of a run. Accounts that close before the next start are not reported */
	bool has_idle; /* the target is the host, or some of its CPUs */
	/* Before the period. After a hole, only the threads that get a sample anew are known. */
	struct lapse lapse;

	const struct thread_sample *threads;
	size_t thread_count;
	const struct cpu_sample *cpus; /* each counted CPU that has been online, ascending */
	size_t cpu_count;
	/* The cgroups that a pattern matches, among those of the threads and above them. */
	const struct subtree *matches;
	size_t match_count;

	/* Since counting began. */
	struct losses losses;
	struct overhead overhead;

	uint32_t slots_used;
	uint32_t slots_total;
};

#endif
