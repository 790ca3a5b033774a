/* SPDX-License-Identifier: MIT */
/*
 * Judges copies of one event that took turns, against the truth. An estimate may be off by chance,
 * so one good run passes a check, and only many bad ones fail it.
 */
#ifndef BPFSTAT_COMMANDS_DOCTOR_VERIFY_ESTIMATES_H
#define BPFSTAT_COMMANDS_DOCTOR_VERIFY_ESTIMATES_H

#include "commands/doctor/finding.h"
#include "model/readings/measurement.h"

/* Of one run. */
struct estimates {
	const struct measurement *copies;
	size_t count;
	uint64_t truth; /* not 0 */
};

/* Of one check. Start from zero. */
struct attempts {
	unsigned int missed;
	unsigned int spoiled; /* runs that showed nothing either way */
};

/* Completes the finding for the runs so far, and returns whether another run is needed. */
typedef bool estimates_judge(struct finding *finding, struct attempts *attempts,
			     const struct estimates *run);

estimates_judge estimates_judge_values;
estimates_judge estimates_judge_margins;

#endif
