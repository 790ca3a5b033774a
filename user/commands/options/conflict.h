/* SPDX-License-Identifier: MIT */
/* Options that do not go together. */
#ifndef BPFSTAT_COMMANDS_OPTIONS_CONFLICT_H
#define BPFSTAT_COMMANDS_OPTIONS_CONFLICT_H

#include <stddef.h>

#include "base/error.h"
#include "commands/options/options.h"

struct conflict {
	bool arises;
	const char *cause;
	const char *cure;
};

/* A usage error for the first that arises. */
int refuse_first(const struct conflict *conflicts, size_t count, struct error *error);

/* Of options that each choose a report's `what`: refuses `use` if `earlier` is another, and not
 * NULL. */
int option_refuse_rival(const struct option_spec *earlier, const struct option_use *use,
			const char *what, struct error *error);

#endif
