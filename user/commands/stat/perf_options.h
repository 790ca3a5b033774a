/* SPDX-License-Identifier: MIT */
/* The options of perf stat that bpfstat does not have. */
#ifndef BPFSTAT_COMMANDS_STAT_PERF_OPTIONS_H
#define BPFSTAT_COMMANDS_STAT_PERF_OPTIONS_H

#include "base/error.h"

/* If `name` ("-M", "--topdown") is one, says so in `error`, with what to use instead. */
void perf_options_explain(const char *name, struct error *error);

#endif
