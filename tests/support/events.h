/* SPDX-License-Identifier: MIT */
/* Event lists parsed inside the test, against a folder of support/sysfs.h. */
#ifndef BPFSTAT_SUPPORT_EVENTS_H
#define BPFSTAT_SUPPORT_EVENTS_H

#include "events/event_list.h"
#include "events/open/encoding.h"
#include "support/test.h"

/* These must parse. A NULL `text` asks for the defaults, and a NULL `sysfs` for this machine. */
struct event_list *events_parse(const char *sysfs, const char *text);
struct event_list *events_request(struct event_request request, const char *text);

/* This must not. Returns "usage: " or "failure: ", the cause, a newline and the hint. */
const char *events_refusal(const char *sysfs, const char *text);

/* What perf_event_open would get for the event on that CPU, as the leader of a group. */
struct perf_event_attr events_attr(struct event_list *list, size_t event, int cpu);

#endif
