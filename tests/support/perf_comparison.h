/* SPDX-License-Identifier: MIT */
/*
 * The installed perf stat and bpfstat --perf get the same arguments, and their text, -x and -j are
 * compared line by line. Words and columns must be equal, and so must the counts of an exact event,
 * which is any of syscalls:*. Other numbers differ from run to run, so they must only be written
 * alike. `least_counts` is how many exact counts other than 0 each output must have.
 */
#ifndef BPFSTAT_SUPPORT_PERF_COMPARISON_H
#define BPFSTAT_SUPPORT_PERF_COMPARISON_H

#include "support/bpfstat.h"

/* With mounts of its own, since it mounts tracefs. */
#define PERF_STAT "contain env LC_ALL=C perf stat"

/* One after the other, each on a run of its own. */
void perf_compare_runs(const char *arguments, int least_counts);
/* The same for the text alone. */
void perf_compare_texts(const char *arguments, int least_counts);

/* Side by side, with a COMMAND that only waits. The actor takes one step for each format. */
void perf_compare_watching(struct process *actor, const char *options, int least_counts);
/*
 * The same while the test makes the system call of HOST_ORACLE on each of two CPUs, 11 and 211
 * times. Only one test at a time does so.
 */
#define HOST_ORACLE "syscalls:sys_enter_sched_rr_get_interval"
void perf_compare_host(const char *options, int least_counts);

/* For texts that the test has by itself. Returns how many exact counts other than 0 they have. */
int perf_compare_text(const char *perfs, const char *ours, struct witness *witness);

#endif
