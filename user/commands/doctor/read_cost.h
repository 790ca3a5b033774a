/* SPDX-License-Identifier: MIT */
/* The finding on what it costs to read a run's counters. */
#ifndef BPFSTAT_COMMANDS_DOCTOR_READ_COST_H
#define BPFSTAT_COMMANDS_DOCTOR_READ_COST_H

#include "commands/doctor/finding.h"
#include "model/source.h"

/* Sets the status, the text and the figure. */
void doctor_describe_read_cost(struct finding *finding, const struct run_info *run,
			       const struct overhead *overhead);

#endif
