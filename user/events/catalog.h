/* SPDX-License-Identifier: MIT */
/* Every event and metric that can be counted on this machine, by kind. */
#ifndef BPFSTAT_EVENTS_CATALOG_H
#define BPFSTAT_EVENTS_CATALOG_H

#include <stdbool.h>

#include "base/error.h"
#include "events/code.h"
#include "events/tables/tables.h"

struct event_kind {
	const char *name;
	const char *title;
	bool is_of_metrics; /* its names are not those of events */
};

typedef void catalog_visitor(void *context, const struct event_kind *kind,
			     const struct event_name *name);

/* What stood in the way of a full and certain answer. */
struct catalog_limits {
	bool has_untried; /* some events were visited although opening them was not permitted */
	bool lacks_tracepoints;
	struct error tracepoint_error;
};

/*
 * Visits the events that open, kind by kind. `pattern` is a glob, a part of a name, or the name of
 * a kind, in any letter case; NULL is everything. Tracepoints are not opened, since closing one
 * takes the kernel tens of milliseconds. `tables` may be NULL.
 */
void catalog_visit(const char *pattern, struct event_tables *tables, catalog_visitor *visit,
		   void *context, struct catalog_limits *limits);

#endif
