/* SPDX-License-Identifier: MIT */
/* A failure's cause and cure, carried up to the one place that prints them. */
#ifndef BPFSTAT_BASE_ERROR_H
#define BPFSTAT_BASE_ERROR_H

#include <stdbool.h>

#include "base/macros.h"

#define ERROR_TEXT_SIZE 512

struct error {
	int errnum;    /* what a program can test; EINVAL for a usage error */
	bool is_usage; /* the user's mistake (exit status 2), not a failure of bpfstat */
	char cause[ERROR_TEXT_SIZE];
	char hint[ERROR_TEXT_SIZE];
};

/* Each returns -1, so that a caller can return it. Setting a cause clears the hint. */
int error_set(struct error *error, int errnum, const char *format, ...) PRINTF_LIKE(3, 4);
int error_usage(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
int error_hint(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Appends the text of `errnum` to the cause, and hints at the limit if one was reached. */
int error_system(struct error *error, int errnum, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
