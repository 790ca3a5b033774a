/* SPDX-License-Identifier: MIT */
/* The formats of `bpfstat doctor`. Each writes to standard output. */
#ifndef BPFSTAT_COMMANDS_DOCTOR_OUTPUT_H
#define BPFSTAT_COMMANDS_DOCTOR_OUTPUT_H

#include "commands/doctor/finding.h"
#include "commands/doctor/verify/verify.h"

struct diagnosis {
	bool can_count;
	const struct verification *verification; /* NULL unless it was asked for */
	const struct finding *findings;
	size_t finding_count;
};

struct doctor_format {
	void (*finding)(const struct finding *finding);
	void (*verdict)(const struct diagnosis *diagnosis);
};

extern const struct doctor_format doctor_table;
extern const struct doctor_format doctor_jsonl;

#endif
