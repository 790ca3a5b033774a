/* SPDX-License-Identifier: MIT */
/* What a thread does while it is not on a CPU. The hooks include this too. */
#ifndef BPFSTAT_MODEL_WAITS_H
#define BPFSTAT_MODEL_WAITS_H

#include <stdbool.h>

enum wait {
	WAIT_NONE,
	WAIT_RUNQUEUE,
	WAIT_THROTTLED, /* as an event, a part of the one before */
	WAIT_DISK,
	WAIT_FUTEX,
	WAIT_FD,
	WAIT_TIMER,
	WAIT_KERNEL,
	WAIT_OTHER,
	WAIT_COUNT,
};

#define FIRST_SLEEP WAIT_DISK

static inline bool wait_is_sleep(enum wait wait)
{
	return wait >= FIRST_SLEEP;
}

#endif
