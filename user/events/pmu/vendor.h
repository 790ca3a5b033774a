/* SPDX-License-Identifier: MIT */
/*
 * The names that a CPU's vendor gives its events, from libpfm4.
 *
 * The library is loaded at the first call, because relocating its tables would add more than a
 * millisecond to every start of bpfstat.
 */
#ifndef BPFSTAT_EVENTS_PMU_VENDOR_H
#define BPFSTAT_EVENTS_PMU_VENDOR_H

#include <stdbool.h>

#include "base/error.h"
#include "events/code.h"

struct vendor_event {
	struct event_code code;
	unsigned int modifiers; /* u or k, where the name itself has them */
};

/* NULL if vendor names work; otherwise why not. */
const char *vendor_obstacle(void);

/* 1 if found, 0 if not, and -1 for a wrong mask or attribute, or a code that cannot be trusted. */
int vendor_find(const char *name, struct vendor_event *found, struct error *error);

/* The events of this machine's CPU, once for each unit mask. */
void vendor_visit(event_name_visitor *visit, void *context);

#endif
