/* SPDX-License-Identifier: MIT */
/* What to tell a user whose event does not exist. */
#ifndef BPFSTAT_EVENTS_SYNTAX_UNKNOWN_H
#define BPFSTAT_EVENTS_SYNTAX_UNKNOWN_H

#include <stdbool.h>

#include "base/error.h"
#include "events/pmu/pmu.h"
#include "events/syntax/syntax.h"
#include "events/tables/tables.h"

/* True, with a usage error, for what only looks like a tracepoint: "cycles:x", "mem:0x1000". */
bool unknown_event_is_evident(const struct event_spec *spec, struct error *error);

/* Returns -1, with a usage error that suggests the nearest name. `tracefs` may be -1. */
int unknown_event(const struct event_spec *spec, const struct pmus *pmus,
		  struct event_tables *tables, int tracefs, struct error *error);

#endif
