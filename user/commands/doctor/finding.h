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
	FINDING_FAILED,  /* counting cannot work, or a count is wrong */
};

static inline const char *finding_status_name(enum finding_status status)
{
	static const char *const names[] = {
		[FINDING_OK] = "ok",
		[FINDING_UNKNOWN] = "unknown",
		[FINDING_WARNING] = "warning",
		[FINDING_FAILED] = "failed",
	};

	return names[status];
}

/* What bpfstat counted, and the truth. */
struct compared_count {
	bool is_made;
	uint64_t counted;
	uint64_t expected;
};

struct finding {
	const char *check;
	const char *pmu;   /* NULL unless it is about one */
	const char *event; /* NULL unless it is about the counts of one */
	enum finding_status status;
	struct error text; /* what was found, and its cure or "" */
	struct pmu_capacity capacity;
	struct compared_count comparison;
	uint64_t read_ns; /* of the counters, at one switch; 0 unless it is about that */
};

#define finding_describe(finding, ...) error_set(&(finding)->text, 0, __VA_ARGS__)

struct doctor {
	void (*report)(struct doctor *doctor, const struct finding *finding);
	bool has_failure;
};

static inline void doctor_report(struct doctor *doctor, const struct finding *finding)
{
	doctor->has_failure |= finding->status == FINDING_FAILED;
	doctor->report(doctor, finding);
}

#endif
