/* SPDX-License-Identifier: MIT */
/* What bpfstat needs of the kernel and of its own privileges, with a trial run. */
#ifndef BPFSTAT_COMMANDS_DOCTOR_SYSTEM_H
#define BPFSTAT_COMMANDS_DOCTOR_SYSTEM_H

#include "commands/doctor/finding.h"

void doctor_examine_system(struct doctor *doctor);

#endif
