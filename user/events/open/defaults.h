/* SPDX-License-Identifier: MIT */
/* Nobody asked for the default hardware events, so they make way where they would only do harm. */
#ifndef BPFSTAT_EVENTS_OPEN_DEFAULTS_H
#define BPFSTAT_EVENTS_OPEN_DEFAULTS_H

#include <stdbool.h>
#include <stddef.h>

#include "base/cpu_list.h"
#include "events/event_list.h"

/* Before opening: removes those that are stuck or would make the rest take turns, with a note. */
void defaults_trim(struct event_list *events, const struct cpu_list *cpus);

/* After it: whether the event is a default that did not open, and a note on all those. */
bool defaults_is_absent(const struct event_list *events, size_t event);
void defaults_note_absent(struct event_list *events);

#endif
