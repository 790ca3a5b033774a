/* SPDX-License-Identifier: MIT */
/* What becomes of events that do not count on this machine. */
#ifndef BPFSTAT_EVENTS_OPEN_SUPPORT_H
#define BPFSTAT_EVENTS_OPEN_SUPPORT_H

#include "events/event_list.h"

/* Checks each core PMU that the events use, and marks those on one that does not count. */
void support_mark_stuck(struct event_list *events);

/* Whether the event is a default that does not count here, once its support is known. */
bool support_leaves_out(const struct event_list *events, size_t event);
/* Says in the list's note which those are, and why. */
void support_write_note(struct event_list *events);

#endif
