/* SPDX-License-Identifier: MIT */
/* Why the kernel would not open a counter, and what would change its mind. */
#ifndef BPFSTAT_EVENTS_OPEN_DENIAL_H
#define BPFSTAT_EVENTS_OPEN_DENIAL_H

#include "base/error.h"

/* Returns -1, with "cannot count SUBJECT: CAUSE" and the cure for that errno of perf_event_open. */
int denial_explain(struct error *error, int errnum, const char *subject);

#endif
