/* SPDX-License-Identifier: MIT */
/* What bpfstat decides for the whole process: its diagnostics, its limits, and its end. */
#ifndef BPFSTAT_COMMANDS_POLICY_H
#define BPFSTAT_COMMANDS_POLICY_H

#include <stdbool.h>
#include <sys/resource.h>

#include "base/error.h"
#include "base/log.h"

/* Becomes the process's owner, also for libbpf's log. Diagnostics go to standard error, escaped. */
void policy_install(void);
/* The program was called by the name perf, and so stands in for that. */
bool policy_is_wrapper(void);
void policy_set_verbose(bool verbose);
/* While the screen is not for diagnostics: a warning goes into `line` instead. NULL ends that. */
void policy_divert_warnings(char line[LOG_LINE_SIZE]);
/*
 * Keeps warnings and notices out of a report that a program reads. They are added to the file at
 * `path`, if that is given. Else, if `avoid_stderr`, they go to the terminal, or to syslog.
 */
void policy_keep_warnings_apart(const char *path, bool avoid_stderr);
/* The exit status when memory runs out; 1 until set. */
void policy_set_failure_status(int status);

/* "bpfstat: CAUSE", then "hint: CURE" if there is one. */
void policy_print_error(const struct error *error);

/* Counters take descriptors by the CPU, so this lifts the soft limit to the hard one. */
void policy_raise_open_files(void);
/* The limit as it was before, which a COMMAND gets back; NULL if it has not been raised. */
const struct rlimit *policy_callers_open_files(void);

#endif
