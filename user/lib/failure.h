/* SPDX-License-Identifier: MIT */
/* How a call tells of its failure. Each sets errno and bpfstat_error(), and returns -errno. */
#ifndef BPFSTAT_LIB_FAILURE_H
#define BPFSTAT_LIB_FAILURE_H

#include "base/error.h"

int fail(const struct error *error);
int fail_because(int errnum, const char *cause, const char *cure);
int fail_without_memory(void);
/* For a NULL in place of `what`. */
int fail_without(const char *what);

/* Only fills in the error, and returns -1. */
int error_without_memory(struct error *error);

#endif
