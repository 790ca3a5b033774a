/* SPDX-License-Identifier: MIT */
/* The filter of a tracepoint: an expression over its fields, which the kernel parses. */
#ifndef BPFSTAT_EVENTS_OPEN_FILTER_H
#define BPFSTAT_EVENTS_OPEN_FILTER_H

#include "base/error.h"
#include "events/open/encoding.h"

/* "syscalls:sys_enter_write[fd==1]", however the filter is spaced. For the caller to free. */
char *filter_name_event(const char *name, const char *filter);

/* Gives an open counter the filter of its event, if that has one. */
int filter_apply(int fd, const struct event_encoding *encoding, const char *key,
		 struct error *error);

#endif
