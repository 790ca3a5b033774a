/* SPDX-License-Identifier: MIT */
/* Where libpfm4's codes for Intel's CPUs are not to be believed. A PMU would count any of them. */
#ifndef BPFSTAT_EVENTS_PMU_VENDOR_ERRATA_H
#define BPFSTAT_EVENTS_PMU_VENDOR_ERRATA_H

#include <stdbool.h>
#include <stdint.h>

#include "events/code.h"

struct erratum {
	const char *models; /* the beginnings of libpfm4's names for them, joined by blanks */
	const char *name;   /* event.mask */
	uint64_t wrong;     /* libpfm4's config */
	uint64_t right;     /* perf's */
	uint64_t right_config1;
};

/* The next erratum, from NULL to NULL, of an event that was typed in any of libpfm4's spellings. */
const struct erratum *erratum_next(const struct erratum *previous, const char *model,
				   const char *typed);
/* False if further masks or attributes have changed bits that the correction needs. */
bool erratum_correct(const struct erratum *erratum, struct event_code *code);

/*
 * Event 0 is no event: Linux uses its unit masks as names for the fixed counters. libpfm4 also
 * gives such codes to other events, which then count a fixed counter's event, or nothing.
 */
bool errata_is_false_fixed_code(const char *typed, const struct event_code *code);

#endif
