/* SPDX-License-Identifier: MIT */
/* The facts of this machine that perf's expressions name with a '#'. */
#ifndef BPFSTAT_EVENTS_TABLES_LITERALS_H
#define BPFSTAT_EVENTS_TABLES_LITERALS_H

#include <stdbool.h>

#include "events/pmu/pmu.h"

/* With or without the '#', in any letter case. `core` may be NULL. False if there is no value. */
bool literal_read(const char *name, const struct pmu *core, double *value);

#endif
