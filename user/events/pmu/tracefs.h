/* SPDX-License-Identifier: MIT */
/* The kernel's tracepoints, looked up in tracefs. */
#ifndef BPFSTAT_EVENTS_PMU_TRACEFS_H
#define BPFSTAT_EVENTS_PMU_TRACEFS_H

#include <stdint.h>

#include "base/error.h"

/*
 * A descriptor of its "events" directory for the caller to close, or -1. Where tracefs is not
 * mounted, the descriptor holds a mount that is in nobody's namespace and ends with it.
 */
int tracefs_open(struct error *error);

/* A file below that directory, for the caller to free; or NULL. */
char *tracefs_read(int tracefs, const char *path);

/* `name` is "system:event". Anything but 0 ends the walk, and is its result. */
typedef int tracepoint_visitor(void *context, const char *name, uint64_t id);

/* Visits those that match a pattern such as "sched:sched_wak*", in any letter case. */
int tracefs_visit(int tracefs, const char *pattern, tracepoint_visitor *visit, void *context);

#endif
