/* SPDX-License-Identifier: MIT */
/* The examinations of `bpfstat doctor`. They print nothing: each hands in its findings. */
#ifndef BPFSTAT_COMMANDS_DOCTOR_DOCTOR_H
#define BPFSTAT_COMMANDS_DOCTOR_DOCTOR_H

#include <stdbool.h>

#include "base/error.h"
#include "events/open/pmu_check.h"

enum finding_status {
	FINDING_OK,
	FINDING_UNKNOWN, /* something else stood in the way of finding out */
	FINDING_WARNING, /* counting works, without this */
	FINDING_FAILED,  /* counting cannot work */
};

struct finding {
	const char *check;
	const char *pmu; /* NULL unless it is about one */
	enum finding_status status;
	struct error text; /* what was found, and its cure or "" */
	struct pmu_capacity capacity;
};

struct doctor {
	void (*report)(const struct finding *finding);
	bool has_failure;
};

static inline void doctor_report(struct doctor *doctor, const struct finding *finding)
{
	doctor->has_failure |= finding->status == FINDING_FAILED;
	doctor->report(finding);
}

/* Privileges, the kernel, and a trial run. */
void doctor_examine_system(struct doctor *doctor);
void doctor_examine_pmus(struct doctor *doctor);

#endif
