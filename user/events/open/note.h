/* SPDX-License-Identifier: MIT */
/* The line that says what became of some of a list's events. */
#ifndef BPFSTAT_EVENTS_OPEN_NOTE_H
#define BPFSTAT_EVENTS_OPEN_NOTE_H

#include "events/event_list.h"
#include "model/event_mask.h"

/* Adds a clause, unless no event is `chosen`: their names, `fate` and `detail`. */
void note_events(struct event_list *events, const struct event_mask *chosen, const char *fate,
		 const char *detail);

#endif
