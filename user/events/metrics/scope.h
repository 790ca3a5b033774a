/* SPDX-License-Identifier: MIT */
/* What the names in a metric can mean: other metrics, events, and facts about the machine. */
#ifndef BPFSTAT_EVENTS_METRICS_SCOPE_H
#define BPFSTAT_EVENTS_METRICS_SCOPE_H

#include "events/event_list.h"
#include "events/metrics/request.h"

struct metric_scope {
	const struct metric_request *request;
	/* Those that were named so far, with the machine's PMUs; or those of a recording. */
	const struct event_list *events;
	struct event_tables *tables;       /* or NULL */
	const struct metric_set *recorded; /* NULL unless this is a replay */
	/* Fails unless `text`, in the syntax of -e, is an event that can be had. */
	int (*check_event)(void *context, const char *text, struct error *error);
	void *context;
};

/* Where definitions come from, in the order in which a name is looked for. */
enum metric_origin {
	METRIC_OWN,
	METRIC_RECORDED,
	METRIC_BUILTIN,
	METRIC_FROM_TABLE,
	METRIC_ORIGIN_COUNT,
};

struct known_metric {
	const struct metric_definition *definition;
	enum metric_origin origin;
	const struct expression *bound; /* of a recorded one; else NULL */
};

/* 1, or 0 past the last of that origin; -1 if the tables cannot be read. */
int scope_metric_at(const struct metric_scope *scope, enum metric_origin origin, size_t index,
		    struct known_metric *metric, struct error *error);

/* Whether that is its name in any letter case; on a hybrid CPU, also as "cpu_core/name/". */
bool metric_is_called(const struct metric_definition *definition, const char *name);

/* The value of a node whose operation is OP_FIRST_FACT or later, and which names no event. */
int scope_fact(const struct metric_scope *scope, const struct node *node, double *value,
	       struct error *error);

#endif
