/* SPDX-License-Identifier: MIT */
/* The check that every call with the number of an event makes. */
#ifndef BPFSTAT_LIB_EVENTS_H
#define BPFSTAT_LIB_EVENTS_H

#include "lib/handle.h"

/* 0, or a failure. */
int check_event(const struct event_set *events, size_t event);

#endif
