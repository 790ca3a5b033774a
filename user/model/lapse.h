/* SPDX-License-Identifier: MIT */
/* Where a recording's time does not simply go on: a hole in it, or a step of the clock. */
#ifndef BPFSTAT_MODEL_LAPSE_H
#define BPFSTAT_MODEL_LAPSE_H

#include <stdbool.h>
#include <stdint.h>

enum lapse_kind {
	LAPSE_NONE,
	LAPSE_CLOCK_STEP, /* nothing is missing. The others are holes */
	LAPSE_STOPPED,
	LAPSE_REBOOT,
	LAPSE_NOT_WRITTEN,
	LAPSE_DAMAGED,
};

struct lapse {
	enum lapse_kind kind;
	/* CLOCK_REALTIME before and after it. Only a clock that was set back makes it go back. */
	uint64_t from_ns;
	uint64_t to_ns;
	uint64_t time_ns; /* at its end, since counting began */
};

static inline bool lapse_is_hole(const struct lapse *lapse)
{
	return lapse->kind > LAPSE_CLOCK_STEP;
}

#endif
