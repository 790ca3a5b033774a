/* SPDX-License-Identifier: MIT */
/* The letters after an event, as in cycles:uD, and what they exclude from its count. */
#ifndef BPFSTAT_EVENTS_SYNTAX_MODIFIERS_H
#define BPFSTAT_EVENTS_SYNTAX_MODIFIERS_H

#include <stdbool.h>

#include "base/error.h"

enum modifier {
	MODIFIER_USER = 1 << 0,
	MODIFIER_KERNEL = 1 << 1,
	MODIFIER_HYPERVISOR = 1 << 2,
	MODIFIER_GUEST = 1 << 3,
	MODIFIER_HOST = 1 << 4,
	MODIFIER_PINNED = 1 << 5,
	MODIFIER_WEAK_GROUP = 1 << 6,
};

#define MODIFIERS_OF_LEVEL (MODIFIER_USER | MODIFIER_KERNEL | MODIFIER_HYPERVISOR)
#define MODIFIERS_OF_MACHINE (MODIFIER_GUEST | MODIFIER_HOST)
#define MODIFIERS_THAT_FILTER (MODIFIERS_OF_LEVEL | MODIFIERS_OF_MACHINE)
#define MODIFIERS_TEXT_SIZE 8

/* Whether perf would read `text` as modifiers, rather than as the name of a tracepoint. */
bool modifiers_recognize(const char *text);
/* Adds to `modifiers`. A usage error for a letter that bpfstat does not take. */
int modifiers_parse(unsigned int *modifiers, const char *text, struct error *error);
void modifiers_format(char text[MODIFIERS_TEXT_SIZE], unsigned int modifiers);

/* Of u k h and of G H, those not named, if any is named. */
unsigned int modifiers_excluded(unsigned int modifiers);

#endif
