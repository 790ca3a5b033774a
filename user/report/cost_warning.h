/* SPDX-License-Identifier: MIT */
/* The warning that the hooks take too much of the counted CPUs, and what to drop. */
#ifndef BPFSTAT_REPORT_COST_WARNING_H
#define BPFSTAT_REPORT_COST_WARNING_H

#include <stdbool.h>

#include "model/source.h"

/* Logs it if there is cause, and returns whether there was. */
bool cost_warning_log(const struct run_info *run, const struct overhead *overhead);

/* "cycles 1.20us, branches 1.10us and 2 more", dearest first, for the caller to free; or NULL. */
char *cost_name_dearest(const struct run_info *run);

#endif
