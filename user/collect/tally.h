/* SPDX-License-Identifier: MIT */
/* From the sums that the hooks keep to a reading for each event. */
#ifndef BPFSTAT_COLLECT_TALLY_H
#define BPFSTAT_COLLECT_TALLY_H

#include "bpf/abi.h"
#include "events/event_list.h"
#include "events/open/counters.h"
#include "model/snapshot.h"

/* Where a tally has each event. It points to nothing of the collector's. */
struct tally_layout {
	struct settings settings;
	const struct event_list *events;
	int16_t counters[EVENT_LIMIT]; /* as counters_index() */
};

void tally_layout_init(struct tally_layout *layout, const struct settings *settings,
		       const struct event_list *events, const struct counters *counters);

/* `unverified` has a bit for each counter whose coverage is not known. A tracepoint that
 * is counted where it fires gets only its times. */
void tally_read(const struct tally_layout *layout, struct tally *tally, uint64_t unverified,
		struct reading *readings);

#endif
