/* SPDX-License-Identifier: MIT */
/* -e in a replay: it picks among the recorded events, which this machine need not have. */
#ifndef BPFSTAT_COMMANDS_OPTIONS_PICKING_H
#define BPFSTAT_COMMANDS_OPTIONS_PICKING_H

#include "events/event_list.h"

/* As event_list_parse(). Without texts, all are picked. */
int events_pick(struct event_list *list, const struct event_set *recorded,
		const struct event_request *request, struct error *error);

#endif
