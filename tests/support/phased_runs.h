/* SPDX-License-Identifier: MIT */
/* Multiplexed copies of `instructions:u` against a pinned one, on tests/workloads/phases.c. */
#ifndef BPFSTAT_SUPPORT_PHASED_RUNS_H
#define BPFSTAT_SUPPORT_PHASED_RUNS_H

#include "support/report.h"
#include "support/score.h"

/* The lengths of the phases. */
#define LOAD_STEADY "100 100"
#define LOAD_PHASED "1-12000 1-12000"
#define LOAD_BURSTY "1000-2000 1-30000"
/* To follow one of those. */
#define IN_SHORT_THREADS " life=200-3000"
#define IN_SLEEPING_THREADS " sleep=100-4000 threads=4"

#define TRUTH "truth"
#define RUN_MS 400

struct phased_run {
	const char *load;
	const char *options;  /* NULL for none */
	int milliseconds;     /* 0 for RUN_MS */
	struct score by_time; /* set by phased_score(): of count * enabled / running */
	int copies;           /* set by the run */
};

/* Counts by name. In the guest, nine copies share five counters. */
const struct report *phased_report(struct phased_run *run, int seed);
void phased_add_row(struct score *score, const json_t *row, int copies);
/* Of the workers, with seeds from 1. It is also printed. */
struct score phased_score(struct phased_run *run, unsigned int least_estimates);

/* A third of it in user mode, and the rest in the kernel. */
const char *load_with_period(int milliseconds);

#endif
