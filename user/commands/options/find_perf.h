/* SPDX-License-Identifier: MIT */
/* Looking for perf on PATH. */
#ifndef BPFSTAT_COMMANDS_OPTIONS_FIND_PERF_H
#define BPFSTAT_COMMANDS_OPTIONS_FIND_PERF_H

#include <stdbool.h>

/* The path of the first executable perf that `will_do`, for the caller to free; or NULL. */
char *find_perf(bool (*will_do)(const char *path));

#endif
