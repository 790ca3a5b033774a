/* SPDX-License-Identifier: MIT */
/* The checks that each thread's exact count is right: against its load, or a counter of its own. */
#ifndef BPFSTAT_COMMANDS_DOCTOR_VERIFY_COUNTS_H
#define BPFSTAT_COMMANDS_DOCTOR_VERIFY_COUNTS_H

#include "commands/doctor/verify/trial.h"

void verify_software_counts(struct doctor *doctor, const struct site *site);
/* Returns whether user-mode instructions are counted right, which other checks rely on. */
bool verify_hardware_counts(struct doctor *doctor, const struct site *site);
/* For a site with CPUs of several types. Returns whether it passed. */
bool verify_moves_between_core_types(struct doctor *doctor, const struct site *site);

#endif
