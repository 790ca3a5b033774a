/* SPDX-License-Identifier: MIT */
/* top's place in a recording: it fills the browser with one interval, and moves on keys. */
#ifndef BPFSTAT_COMMANDS_TOP_REEL_H
#define BPFSTAT_COMMANDS_TOP_REEL_H

#include "base/moment.h"
#include "commands/options/counting.h"
#include "commands/top/browser.h"

/* Start from zero, with the first three set. What goes wrong, or is missing, is a warning. */
struct reel {
	struct counting_options *counting; /* whose source is replaced at each jump */
	struct browser *browser;
	uint64_t interval_ns;

	struct time_range shown;
	uint64_t next_tick_ns; /* by the source's clock */
	bool is_at_end;
	bool is_playing;
};

/* Shows the first interval of the source that is open. */
void reel_begin(struct reel *reel);
/* By so many intervals, forth or back. False if it could not move at all. */
bool reel_step(struct reel *reel, long intervals);
/* To the interval that has that time, or else the nearest. */
void reel_go_to(struct reel *reel, uint64_t realtime_ns);
/* The same for what a user typed, where "-15m" and "+15m" go from the time that is shown. */
void reel_go_to_typed(struct reel *reel, const char *text);

#endif
