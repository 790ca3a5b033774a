/* SPDX-License-Identifier: MIT */
/*
 * Intel's top-down events. Where a PMU has `slots`, events such as topdown-retiring have no
 * counter: the kernel derives them from that one, so they open only in a group that it leads, and
 * count in its modes whatever their own are. Elsewhere, as on E-cores, the same names are ordinary
 * events.
 */
#ifndef BPFSTAT_EVENTS_PMU_TOPDOWN_H
#define BPFSTAT_EVENTS_PMU_TOPDOWN_H

#include "events/code.h"
#include "events/pmu/pmu.h"

#define TOPDOWN_LEADER "slots"
#define TOPDOWN_SLOTS_CONFIG 0x400

enum topdown_part {
	TOPDOWN_NONE,
	TOPDOWN_SLOTS,
	TOPDOWN_SHARE, /* of the slots */
};

/* By the code, however it was spelled. `pmu` may be NULL. */
enum topdown_part topdown_part(const struct pmu *pmu, const struct event_code *code);
/* What to open by itself to learn whether an event works: `slots` for a share, else the event. */
struct event_code topdown_stand_in(const struct pmu *pmu, struct event_code code);

#endif
