/* SPDX-License-Identifier: MIT */
/* Diagnostics, all on standard error. Control characters in them are escaped. */
#ifndef BPFSTAT_BASE_LOG_H
#define BPFSTAT_BASE_LOG_H

#include <stdbool.h>

#include "base/error.h"
#include "base/macros.h"

void log_set_verbose(bool verbose);
bool log_is_verbose(void);

/* "bpfstat: CAUSE", then "hint: CURE" if there is one. */
void log_error(const struct error *error);
void log_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void log_notice(const char *format, ...) PRINTF_LIKE(1, 2);
/* Only with -v. */
void log_verbose(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
