/* SPDX-License-Identifier: MIT */
/* Counting a job as `stat -p` would: through the collector, a session and the accumulator. */
#ifndef BPFSTAT_COMMANDS_DOCTOR_VERIFY_TRIAL_H
#define BPFSTAT_COMMANDS_DOCTOR_VERIFY_TRIAL_H

#include "collect/collector.h"
#include "commands/doctor/finding.h"
#include "commands/doctor/verify/workers.h"
#include "model/rows/report.h"

/* Where trials take place. */
struct site {
	source_opener *open_source;
	const struct pmus *pmus;
	const struct pmu *pmu; /* a type of core, or NULL for whichever the CPUs have */
	struct cpu_list cpus;  /* the only ones that are used, and counted */
};

/* `event` may be NULL. */
static inline struct finding site_finding(const struct site *site, const char *check,
					  const char *event)
{
	return (struct finding){ .check = check,
				 .pmu = site->pmu ? site->pmu->name : NULL,
				 .event = event };
}

struct trial {
	const struct site *site;
	pid_t pid;
	struct event_list events;
	struct source *source;

	/* Of the last run. */
	struct report *report;
	struct worker_result workers[WORKER_LIMIT];
};

/*
 * Where these return -1, they have completed the finding: as failed if the fault is bpfstat's or
 * the PMU's, else as unknown.
 */

/* For `copies` of the event, as in "cycles:u" or "page-faults". Close the trial either way. */
int trial_open(struct trial *trial, const struct site *site, const char *event, size_t copies,
	       struct finding *finding);
int trial_run(struct trial *trial, const struct job *job, struct finding *finding);
void trial_close(struct trial *trial);

/* A worker's measurement of each copy in the last run. */
const struct measurement *trial_measurements(const struct trial *trial, size_t worker);

#endif
