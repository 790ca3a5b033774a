/* SPDX-License-Identifier: MIT */
/*
 * The grammar of perf's -e, apart from what any name means:
 *
 *	list:   item {"," item}
 *	item:   event | [name] "{" event {"," event} "}" [":" modifiers]
 *	event:  name [":" modifiers] | name "/" [term {"," term}] "/" [[":"] modifiers]
 *	term:   name ["=" value]
 */
#ifndef BPFSTAT_EVENTS_SYNTAX_SYNTAX_H
#define BPFSTAT_EVENTS_SYNTAX_SYNTAX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define EVENT_TEXT_LIMIT 1024

struct term {
	char *name;
	char *value; /* NULL without "=" */
};

struct terms {
	struct term *items;
	size_t count;
	size_t capacity;
};

struct event_spec {
	char *text; /* as typed; it starts with `name` */
	char *name; /* of an event or a PMU; a tracepoint's has a colon */
	bool has_slashes;
	struct terms terms;
	unsigned int modifiers;
	unsigned int group_modifiers;
	int group; /* from 1; 0 outside braces */
};

/* A zeroed struct is empty. */
struct event_specs {
	struct event_spec *items;
	size_t count;
	size_t capacity;
	int group_count;
};

/* Both append, fail with a usage error, and leave something to free whatever the result. */
int event_specs_parse(struct event_specs *specs, const char *text, struct error *error);
/* What stands between the slashes, which is also how sysfs describes an event. */
int terms_parse(struct terms *terms, const char *text, struct error *error);

void event_specs_free(struct event_specs *specs);
void terms_free(struct terms *terms);

/* That of its name=, or NULL. */
const char *event_spec_given_name(const struct event_spec *spec);

/* Decimal, or hexadecimal after 0x; a term without a value is 1. */
bool term_number(const struct term *term, uint64_t *number);
/* "r1a8" or "r0x1a8". */
bool raw_event_number(const char *name, uint64_t *number);

/* As other tracers write one: "uprobe:/bin/bash:readline". If so, sets the error. */
bool event_name_is_of_probe(const char *name, struct error *error);

#endif
