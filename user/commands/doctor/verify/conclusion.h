/* SPDX-License-Identifier: MIT */
/* The ways in which a check ends. Describe the finding first: that would erase its cure. */
#ifndef BPFSTAT_COMMANDS_DOCTOR_VERIFY_CONCLUSION_H
#define BPFSTAT_COMMANDS_DOCTOR_VERIFY_CONCLUSION_H

#include "commands/doctor/finding.h"
#include "model/snapshot.h"

#define CURE_QUIETER_MACHINE "end other profilers, and ask again when the machine is quieter"

void conclude_right(struct finding *finding);

/* These two keep a cure that the text already has, and return -1. */
int conclude_wrong(struct finding *finding);
int conclude_unknown(struct finding *finding, const char *cure);

/* For when nothing could be compared; it writes the text too. `reason` is a reading's, or none. */
void conclude_hindered(struct finding *finding, const char *obstacle, enum reason reason);

#endif
