/* SPDX-License-Identifier: MIT */
/*
 * How much of the time each counter had, whoever ran. A thread that seldom runs cannot tell bad
 * luck from an event that has lost its turns; this can. It costs no read, since the baselines have
 * it.
 */
#ifndef BPFSTAT_COLLECT_TURNS_COVERAGE_H
#define BPFSTAT_COLLECT_TURNS_COVERAGE_H

#include "collect/cpus.h"

/* A zeroed struct is ready. */
struct coverage_meter {
	struct bpf_perf_event_value *before; /* by CPU, then by counter */
};

/* Sets each counter's since the last call: the mean of the CPUs that have read it meanwhile. */
void coverage_meter_read(struct coverage_meter *meter, const struct cpus *cpus, double *coverage);
void coverage_meter_free(struct coverage_meter *meter);

#endif
