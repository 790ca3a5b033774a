/* SPDX-License-Identifier: MIT */
/* --event-tables, and the installed perf that stands in for it. */
#ifndef BPFSTAT_COMMANDS_OPTIONS_EVENT_TABLES_H
#define BPFSTAT_COMMANDS_OPTIONS_EVENT_TABLES_H

#include "events/tables/tables.h"

/* The option's row, for a `const char *` at that offset. */
#define EVENT_TABLES_OPTION(path_offset) \
	{ \
		.name = "event-tables", .value_name = "PATH", \
		.help = "vendor events and metrics from perf's or Intel's JSON", \
		.take = take_text, .offset = (path_offset), \
	}

/*
 * A path is read at once, so that a wrong one is noticed. With NULL, perf is run at the first
 * question, if there is one. Free the tables whatever the result.
 */
int event_tables_option_open(struct event_tables **tables, const char *path, struct error *error);

#endif
