/* SPDX-License-Identifier: MIT */
/* The line that says what became of some of a list's events. */
#ifndef BPFSTAT_EVENTS_OPEN_NOTE_H
#define BPFSTAT_EVENTS_OPEN_NOTE_H

#include <stdint.h>

#include "events/event_list.h"

#define EVENT_BIT(index) (UINT64_C(1) << (index))

/* Adds a clause, unless no event is `chosen`: their names, `fate` and `detail`. */
void note_events(struct event_list *events, uint64_t chosen, const char *fate, const char *detail);

#endif
