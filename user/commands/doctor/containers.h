/* SPDX-License-Identifier: MIT */
/* Whether the containers that are running can be named. */
#ifndef BPFSTAT_COMMANDS_DOCTOR_CONTAINERS_H
#define BPFSTAT_COMMANDS_DOCTOR_CONTAINERS_H

#include "commands/doctor/finding.h"

void doctor_examine_containers(struct doctor *doctor);

#endif
