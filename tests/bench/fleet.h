/* SPDX-License-Identifier: MIT */
/* A host full of services, and what the reader costs beside them, as /proc has it. */
#ifndef BPFSTAT_BENCH_FLEET_H
#define BPFSTAT_BENCH_FLEET_H

#include "support/scratch.h"
#include "support/serve.h"

#define BYTES_PER_MB 1e6

/* Each service is one process, with a cgroup and a command line of its own. */
struct fleet_shape {
	int services;
	int threads; /* of each */
	int busy;    /* of those: they run about three times a second, and the others sleep */
};

struct fleet {
	struct cgroup cgroup;
	struct process *process;
};

/* Returns once all threads are there. The busy ones are named "busy-N". */
struct fleet fleet_start(struct fleet_shape shape);
void fleet_stop(struct fleet fleet);

/* Of all its threads, with the BPF programs that it runs itself. */
uint64_t reader_cpu_ns(const struct process *reader);
/* Resident memory and all maps, now and at the peak. Shared libraries count in full. */
double reader_mb(const struct process *reader);
double reader_peak_mb(const struct process *reader);
/* Fetches the page with compression, as Prometheus does. */
const char *reader_scrape(const struct serving *serving);

#endif
