/* SPDX-License-Identifier: MIT */
/* Loops that are sure to cause certain events on any CPU, so that a count of 0 cannot be true. */
#ifndef BPFSTAT_EVENTS_OPEN_PROBES_H
#define BPFSTAT_EVENTS_OPEN_PROBES_H

#include <stddef.h>
#include <stdint.h>

#include "events/code.h"
#include "model/event_info.h"

/* The default events come first. */
enum {
	PROBE_CYCLES,
	PROBE_INSTRUCTIONS,
	PROBE_BRANCHES,
	PROBE_BRANCH_MISSES,
	DEFAULT_PROBE_COUNT,
	PROBE_COUNT = 17,
};

struct probe {
	const char *event;  /* a generic one */
	void (*loop)(void); /* sets errno to ENOMEM if it cannot run */
	uint64_t fewest;    /* that a working counter can show */
};

extern const struct probe probes[PROBE_COUNT];

struct event_code probe_code(size_t probe);
/* The probe of a generic event, or of an event that has its role; PROBE_COUNT if there is none. */
size_t probe_find(const struct event_code *code, enum event_role role);

void loop_spin(void);
/* Each of the probes' loops in turn. */
void loop_all(void);

#endif
