/* SPDX-License-Identifier: MIT */
/* The checks of estimates and their margins, with more copies of an event than counters. */
#ifndef BPFSTAT_COMMANDS_DOCTOR_VERIFY_MULTIPLEXING_H
#define BPFSTAT_COMMANDS_DOCTOR_VERIFY_MULTIPLEXING_H

#include "commands/doctor/verify/trial.h"

/* For a PMU that counts instructions right. Returns whether both passed. */
bool verify_multiplexing(struct doctor *doctor, const struct site *site);

#endif
