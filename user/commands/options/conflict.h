/* SPDX-License-Identifier: MIT */
/* Options that do not go together. */
#ifndef BPFSTAT_COMMANDS_OPTIONS_CONFLICT_H
#define BPFSTAT_COMMANDS_OPTIONS_CONFLICT_H

#include <stddef.h>

#include "base/error.h"

struct conflict {
	bool arises;
	const char *cause;
	const char *cure;
};

/* A usage error for the first that arises. */
int refuse_first(const struct conflict *conflicts, size_t count, struct error *error);

#endif
