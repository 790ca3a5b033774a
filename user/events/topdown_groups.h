/* SPDX-License-Identifier: MIT */
/* Puts a list's top-down events into the groups that pmu/topdown.h asks for, as perf does. */
#ifndef BPFSTAT_EVENTS_TOPDOWN_GROUPS_H
#define BPFSTAT_EVENTS_TOPDOWN_GROUPS_H

#include "base/error.h"
#include "events/event_list.h"

/* Events may change places, and `slots` is added where none can lead. */
int topdown_groups_form(struct event_list *list, event_appender *append, void *context,
			struct error *error);

#endif
