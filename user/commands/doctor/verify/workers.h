/* SPDX-License-Identifier: MIT */
/*
 * The threads that run a load. They sleep before it and after it, so that counting can start and
 * end while they do nothing, and each one's count is that of its load.
 */
#ifndef BPFSTAT_COMMANDS_DOCTOR_VERIFY_WORKERS_H
#define BPFSTAT_COMMANDS_DOCTOR_VERIFY_WORKERS_H

#include <sys/types.h>

#include "base/error.h"
#include "commands/doctor/verify/loads.h"
#include "events/open/encoding.h"

#define WORKER_LIMIT 4

struct job {
	load_piece *load;
	size_t threads;
	unsigned int pieces; /* of the first thread; the second does twice as many, and so on */
	uint64_t busy_ns;    /* each goes on until it has also used this much CPU time */
	const struct event_encoding *own_counter; /* for each to open on itself, or NULL */
};

struct worker_result {
	pid_t tid;
	uint64_t known[KNOWN_COUNT];
	struct perf_reading own_counter;
};

struct workers;

/*
 * Returns once all are ready, or NULL. They will move among `cpus` and make way for each other.
 * `job` must outlive them.
 */
struct workers *workers_start(const struct job *job, const struct cpu_list *cpus,
			      struct error *error);
void workers_release(struct workers *workers);
/* Readable once all have done the job. */
int workers_fd(const struct workers *workers);
/* Ends and frees them, released or not. `results` has room for each. */
int workers_finish(struct workers *workers, struct worker_result *results, struct error *error);

#endif
