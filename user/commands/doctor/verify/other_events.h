/* SPDX-License-Identifier: MIT */
/* The check of generic events that have no known count, but cannot be 0 in certain loops. */
#ifndef BPFSTAT_COMMANDS_DOCTOR_VERIFY_OTHER_EVENTS_H
#define BPFSTAT_COMMANDS_DOCTOR_VERIFY_OTHER_EVENTS_H

#include "commands/doctor/verify/trial.h"

/* A finding for each that the PMU has. */
void verify_other_events(struct doctor *doctor, const struct site *site);

#endif
