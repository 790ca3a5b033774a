/* SPDX-License-Identifier: MIT */
/* How far this machine counts each event of a list. */
#ifndef BPFSTAT_EVENTS_OPEN_SUPPORT_H
#define BPFSTAT_EVENTS_OPEN_SUPPORT_H

#include "events/event_list.h"

/* Checks the events on each core PMU, and marks those that do not count on one of them. */
void support_mark_stuck(struct event_list *events);

/* Once they are open: sets `filter` and `core_types`, and notes those that a core type lacks. */
void support_settle_reach(struct event_list *events);

#endif
