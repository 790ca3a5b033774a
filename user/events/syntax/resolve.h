/* SPDX-License-Identifier: MIT */
/* What an event's name means on this machine. */
#ifndef BPFSTAT_EVENTS_SYNTAX_RESOLVE_H
#define BPFSTAT_EVENTS_SYNTAX_RESOLVE_H

#include "base/error.h"
#include "events/open/encoding.h"
#include "events/pmu/event.h"
#include "events/syntax/syntax.h"

/* An event before its modifiers are applied. The strings last for the call that gets it. */
struct resolved_event {
	const struct event_spec *spec;
	const char *text; /* as typed, with a pattern replaced by its match */
	const char *canonical;
	const char *unit;
	double scale;
	enum event_role role;
	unsigned int modifiers;         /* those that the name itself implies */
	struct event_encoding encoding; /* only its variants */
};

struct event_tables;

struct resolver {
	const struct pmus *pmus;
	struct event_tables *tables; /* or NULL */
	int (*accept)(void *context, const struct resolved_event *event, struct error *error);
	void *context;

	/* Start as zero. */
	bool has_tracefs;
	int tracefs;
};

/* Hands over each event that `spec` stands for, which is one unless it is a pattern. */
int resolver_resolve(struct resolver *resolver, const struct event_spec *spec, struct error *error);
void resolver_close(struct resolver *resolver);

#endif
