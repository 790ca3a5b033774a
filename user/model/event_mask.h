/* SPDX-License-Identifier: MIT */
/* Some of a list's events, by their indexes. A zeroed mask has none. */
#ifndef BPFSTAT_MODEL_EVENT_MASK_H
#define BPFSTAT_MODEL_EVENT_MASK_H

#include <stdint.h>

#include "model/event_info.h"

#define EVENT_MASK_WORDS ((EVENT_LIMIT + 63) / 64)

struct event_mask {
	uint64_t words[EVENT_MASK_WORDS];
};

static inline void event_mask_add(struct event_mask *mask, size_t event)
{
	mask->words[event / 64] |= UINT64_C(1) << event % 64;
}

static inline void event_mask_remove(struct event_mask *mask, size_t event)
{
	mask->words[event / 64] &= ~(UINT64_C(1) << event % 64);
}

static inline bool event_mask_has(const struct event_mask *mask, size_t event)
{
	return mask->words[event / 64] >> event % 64 & 1;
}

static inline unsigned int event_mask_count(const struct event_mask *mask)
{
	unsigned int count = 0;

	for (size_t i = 0; i < EVENT_MASK_WORDS; i++)
		count += (unsigned int)__builtin_popcountll(mask->words[i]);
	return count;
}

#endif
