/* SPDX-License-Identifier: MIT */
/* What an examination of `bpfstat doctor` hands in. It prints nothing itself. */
#ifndef BPFSTAT_COMMANDS_DOCTOR_FINDING_H
#define BPFSTAT_COMMANDS_DOCTOR_FINDING_H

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

#define finding_describe(finding, ...) error_set(&(finding)->text, 0, __VA_ARGS__)

struct doctor {
	void (*report)(const struct finding *finding);
	bool has_failure;
};

static inline void doctor_report(struct doctor *doctor, const struct finding *finding)
{
	doctor->has_failure |= finding->status == FINDING_FAILED;
	doctor->report(finding);
}

#endif
