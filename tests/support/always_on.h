/* SPDX-License-Identifier: MIT */
/* The always-on setup: `serve` on the whole host, with states, all labels and a history. */
#ifndef BPFSTAT_SUPPORT_ALWAYS_ON_H
#define BPFSTAT_SUPPORT_ALWAYS_ON_H

#include "support/serve.h"

/* Seconds between the scrapes of a run that is long enough for one. */
#define ALWAYS_ON_SCRAPE_PERIOD_S 15

/*
 * The systemd unit's command with --states, so the events, levels and intervals are the defaults.
 * The page has the labels of apps and cgroups, and the history, in `folder`, has all. `more` holds
 * further options, or is "". Returns once it serves.
 */
static inline struct serving *always_on_start(const char *folder, const char *more)
{
	return serving_start("--states --record '%s' %s", folder, more);
}

#endif
