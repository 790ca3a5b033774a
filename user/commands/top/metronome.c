// SPDX-License-Identifier: MIT
#include "commands/top/metronome.h"

#include "base/clock.h"
#include "base/macros.h"

static int start(UNUSED struct source *source, UNUSED bool paused, UNUSED pid_t command,
		 UNUSED struct error *error)
{
	return 0;
}

static uint64_t now(UNUSED const struct source *source)
{
	return clock_ns(CLOCK_MONOTONIC);
}

static bool wants_snapshot(UNUSED const struct source *source)
{
	return false;
}

static const struct snapshot *snapshot(UNUSED struct source *source, UNUSED bool last,
				       UNUSED struct error *error)
{
	static const struct snapshot nothing;

	return &nothing;
}

struct source metronome(void)
{
	static const struct source_ops ops = {
		.start = start,
		.now = now,
		.wants_snapshot = wants_snapshot,
		.snapshot = snapshot,
	};

	return (struct source){ .ops = &ops, .fd = -1 };
}
