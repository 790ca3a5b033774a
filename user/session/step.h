/* SPDX-License-Identifier: MIT */
/* A line for the shell that runs before or after a run, uncounted. */
#ifndef BPFSTAT_SESSION_STEP_H
#define BPFSTAT_SESSION_STEP_H

#include <sys/resource.h>

#include "base/error.h"
#include "session/signals.h"

/*
 * Waits for it, and fails unless it exits 0. A signal to stop is passed on, makes any end of the
 * step a good one, and is left pending. `open_files` is as for a child.
 */
int step_run(const char *line, const struct rlimit *open_files, const struct signals *signals,
	     struct error *error);

#endif
