/* SPDX-License-Identifier: MIT */
/* Whether bpfstat's counts are right on this machine, found by counting work that is known. */
#ifndef BPFSTAT_COMMANDS_DOCTOR_VERIFY_VERIFY_H
#define BPFSTAT_COMMANDS_DOCTOR_VERIFY_VERIFY_H

#include "commands/doctor/finding.h"

struct verification {
	unsigned int passed;
	unsigned int failed;
	unsigned int untried;
	bool is_pmu_verified; /* nothing failed, and each core type counts and estimates right */
};

/* Takes a few seconds. After a finding that failed, it tries nothing. */
struct verification doctor_verify(struct doctor *doctor);

#endif
