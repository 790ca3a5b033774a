/* SPDX-License-Identifier: MIT */
/* Diagnostics, which go to the process's owner. */
#ifndef BPFSTAT_BASE_LOG_H
#define BPFSTAT_BASE_LOG_H

#include "base/macros.h"
#include "base/owner.h"

#define LOG_LINE_SIZE 1024

/* Does not allocate. */
void log_line(enum log_level level, const char *format, ...) PRINTF_LIKE(2, 3);

#define log_warning(...) log_line(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_notice(...) log_line(LOG_LEVEL_NOTICE, __VA_ARGS__)
#define log_verbose(...) log_line(LOG_LEVEL_VERBOSE, __VA_ARGS__)

#endif
