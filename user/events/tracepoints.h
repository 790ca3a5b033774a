/* SPDX-License-Identifier: MIT */
/* Which of a list's tracepoints are counted where they fire, and so need no counter. */
#ifndef BPFSTAT_EVENTS_TRACEPOINTS_H
#define BPFSTAT_EVENTS_TRACEPOINTS_H

#include "events/event_list.h"

/* `name` is "system:event". The kernel derives these from two tracepoints that all calls share. */
bool tracepoint_is_of_call(const char *name);

/* For a list that is complete. Fails if it is beyond a limit even so. */
int tracepoints_settle(struct event_list *list, const struct event_request *request,
		       struct error *error);

#endif
