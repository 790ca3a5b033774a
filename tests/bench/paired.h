/* SPDX-License-Identifier: MIT */
/* What observers add to a workload, from runs that alternate with unobserved ones. */
#ifndef BPFSTAT_BENCH_PAIRED_H
#define BPFSTAT_BENCH_PAIRED_H

#include "bench/bench.h"

struct batch {
	double ns;             /* for one operation */
	double least_switches; /* what an observer of it must have counted */
};

struct workload {
	const char *operation;
	pid_t pid;
	struct batch (*run_batch)(const struct workload *workload);
	void (*renew)(struct workload *workload); /* for each round; may be NULL */
	void *context;
	const char *command; /* starts another like it, for WATCH_COMMAND */
	struct samples unobserved;
};

enum watch {
	WATCH_PROCESS,
	WATCH_FIRST_THREAD,  /* so each switch enters or leaves the target */
	WATCH_OTHER_PROCESS, /* the workload is a bystander */
	WATCH_HOST,
	WATCH_HOST_WITH_BLAME,
	WATCH_COMMAND,
	WATCH_ALWAYS_ON, /* needs no command */
};

struct observer {
	const char *label;
	const char *command; /* all but the target */
	enum watch watch;
	struct samples added;
};

/*
 * Fills `unobserved`, and the `added` of each observer whose label matches $OBSERVERS, and prints
 * them. Fails if an observer did not count. Its events must include context-switches, or else
 * `instructions:k`.
 */
void measure_paired(struct workload *workload, struct observer *observers, size_t count,
		    int rounds);

/* Starts tests/workloads/timed.c. */
struct workload *timed_workload(const char *operation);

#endif
