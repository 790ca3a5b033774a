/* SPDX-License-Identifier: MIT */
/* Handing the process over to the perf that the wrapper stands in front of. */
#ifndef BPFSTAT_COMMANDS_WRAPPER_REAL_PERF_H
#define BPFSTAT_COMMANDS_WRAPPER_REAL_PERF_H

#include "base/error.h"

/* Becomes the first perf on PATH that is not bpfstat. Returns only if there is none that runs. */
int real_perf_exec(char *const *argv, struct error *error);

#endif
