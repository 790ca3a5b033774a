/* SPDX-License-Identifier: MIT */
/* How to open an event: its code on each PMU that has it, and what that PMU insists on. */
#ifndef BPFSTAT_EVENTS_OPEN_ENCODING_H
#define BPFSTAT_EVENTS_OPEN_ENCODING_H

#include <stdbool.h>
#include <stddef.h>

#include "events/code.h"
#include "events/open/perf_fd.h"
#include "events/pmu/pmu.h"
#include "events/pmu/topdown.h"

#define CORE_TYPE_LIMIT 8

/* Ways of asking that some PMUs insist on, and that leave the meaning of a count alone. */
enum quirk {
	QUIRK_GUEST_FILTER = 1 << 0, /* has no exclude_guest, or cannot do without it */
	QUIRK_PLAIN_TYPE = 1 << 1,   /* takes generic events only without the PMU's number */
	QUIRK_ALL = (1 << 2) - 1,
};

/* An event on one PMU. Only on a hybrid machine does an event have several. */
struct event_variant {
	const struct pmu *pmu; /* NULL where the type says it all */
	struct event_code code;
	unsigned int quirks; /* what the first opening found out */
	bool has_opened;
	bool is_refused;
};

struct event_encoding {
	struct event_variant variants[CORE_TYPE_LIMIT];
	size_t variant_count;
	unsigned int excluded; /* modifiers, for what is not counted */
	bool is_guest_filter_typed;
	bool is_pinned;
	bool is_in_braces;
	char *tracepoint; /* "system:event", if it was named so; else NULL. The list owns these two
			   */
	char *filter;     /* of a tracepoint, for the kernel; or NULL */
	bool may_leave_group; /* if the group does not fit */
};

/* A generic or raw event for which `pmu` is NULL goes to each core PMU. */
void encoding_add(struct event_encoding *encoding, const struct pmus *pmus, const struct pmu *pmu,
		  struct event_code code);

/* NULL if the CPU is of a core type that lacks the event. */
struct event_variant *encoding_variant(struct event_encoding *encoding, int cpu);
/* NULL if that core PMU lacks the event, as far as is known. */
const struct event_variant *encoding_on_core(const struct event_encoding *encoding,
					     const struct pmu *pmu);
/* The bits of a filter above the modifiers. Opening the event may change them. */
unsigned int encoding_reach(const struct event_encoding *encoding, const struct pmus *pmus);
/* On the core type that has `slots`, if any. */
enum topdown_part encoding_topdown_part(const struct event_encoding *encoding);
bool variant_is_on_core(const struct event_variant *variant);
/* The kernel counts it itself, so it never waits for a hardware counter. */
bool variant_is_software(const struct event_variant *variant);

struct open_args {
	int cpu;         /* -1 for the calling thread on any CPU */
	int leader;      /* -1 to lead a group, which stays off until perf_enable() */
	uint64_t period; /* 0 to count */
};

struct perf_event_attr encoding_attr(const struct event_encoding *encoding,
				     const struct event_variant *variant,
				     const struct open_args *open_args);

/* Returns as perf_open() does. The first success settles the quirks. */
int encoding_open(const struct event_encoding *encoding, struct event_variant *variant,
		  const struct open_args *open_args);

#endif
