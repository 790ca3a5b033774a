/* SPDX-License-Identifier: MIT */
/* Whether each PMU truly counts, and what the CPU's own has to offer. */
#ifndef BPFSTAT_COMMANDS_DOCTOR_PMUS_H
#define BPFSTAT_COMMANDS_DOCTOR_PMUS_H

#include "commands/doctor/finding.h"

void doctor_examine_pmus(struct doctor *doctor);

#endif
