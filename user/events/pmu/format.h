/* SPDX-License-Identifier: MIT */
/* Where a term's value goes in an event's code, as a PMU's format file says: "config:0-7,32-35". */
#ifndef BPFSTAT_EVENTS_PMU_FORMAT_H
#define BPFSTAT_EVENTS_PMU_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

#include "events/code.h"

struct pmu_format {
	unsigned int word; /* below CONFIG_WORDS */
	uint64_t mask;     /* never 0 */
};

/* Also takes a word's name alone, which stands for all its bits. */
bool pmu_format_parse(struct pmu_format *format, const char *text);
uint64_t pmu_format_largest(const struct pmu_format *format);
/* Spreads the value over the mask, lowest bit first. As in perf, bits already set stay set. */
void pmu_format_place(const struct pmu_format *format, uint64_t value, struct event_code *code);

#endif
