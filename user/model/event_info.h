/* SPDX-License-Identifier: MIT */
/* What the model and the reports know about an event. */
#ifndef BPFSTAT_MODEL_EVENT_INFO_H
#define BPFSTAT_MODEL_EVENT_INFO_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "base/letters.h"
#include "model/waits.h"

/* Of the events that a switch reads, with a counter or not. A set of counters fits one word. */
#define COUNTER_LIMIT 64
/* Besides those: tracepoints that are counted where they fire. */
#define TRACEPOINT_LIMIT 1024
/* So many get counters all the same, and columns in a table. */
#define FEW_TRACEPOINTS 16
#define EVENT_LIMIT (COUNTER_LIMIT + TRACEPOINT_LIMIT)

/* The events that ratios, units and the check for suspect readings look for. */
enum event_role {
	ROLE_OTHER,
	ROLE_TASK_CLOCK,
	ROLE_CPU_CLOCK,
	ROLE_DURATION, /* belongs to no row: only the total has it, from the period's length */
	ROLE_CYCLES,
	ROLE_INSTRUCTIONS,
	ROLE_BRANCHES,
	ROLE_BRANCH_MISSES,
	ROLE_CACHE_REFERENCES,
	ROLE_CACHE_MISSES,
	ROLE_L1D_LOADS,
	ROLE_L1D_LOAD_MISSES,
	ROLE_LLC_LOADS,
	ROLE_LLC_LOAD_MISSES,
};

/* What opening the event showed. */
enum event_support {
	SUPPORT_COUNTS,
	SUPPORT_NONE,            /* this machine cannot open it */
	SUPPORT_GROUP_TOO_LARGE, /* it opens alone, but not with its group */
	SUPPORT_PMU_STUCK,       /* it opens, but did not count a busy loop */
};

/* A filter has the modifiers that were asked for, and above them what else the count covers. */
#define FILTER_MODIFIER_BITS 0xffU
#define FILTER_WITH_GUESTS 0x100U
/* From here, a bit for each core type that counts the event, unless all of them do. */
#define FILTER_FIRST_CORE_TYPE 0x200U

/* The strings belong to the list that holds the event. */
struct event_info {
	const char *key;       /* as typed, or its name=; a repeated key ends in #2 */
	const char *label;     /* the key without #2, which is what perf prints */
	const char *canonical; /* the same for every spelling, and unique in the list */
	const char *unit;      /* from sysfs or the table of task events, or "" */
	double scale;          /* from sysfs, or 1: value * scale is in `unit` */
	const char *metric;    /* as in struct task_event */
	const char *metric_help;
	const char *core_types; /* of a hybrid CPU, those that count it, with commas; or NULL */
	enum event_role role;
	enum event_support support;
	enum wait wait;      /* that it counts */
	unsigned int filter; /* equal filters cover the same code */
	int group;           /* events with the same number count at the same instants */
	bool is_time;        /* counts nanoseconds */
	bool has_counter;    /* read from a perf counter, so it can have gaps */
	bool can_rotate;     /* it may have to take turns on a hardware counter */
	bool is_default;     /* nobody named it, so it is left out where it does not count */
	bool is_implied;     /* nor is it a default: the states need it */
	bool is_tracepoint;  /* without a counter, it is counted where it fires */
	bool is_reference;   /* pinned, so that the gaps of others can be filled by it */
};

struct metric_set;

/* The events of a run. */
struct event_set {
	const struct event_info *infos;
	size_t count;
	const struct metric_set *metrics; /* those that were asked for; may be NULL */
};

/* Whether u, k, h, G or H leave some code out. */
static inline bool event_is_filtered(const struct event_info *event)
{
	return event->filter & FILTER_MODIFIER_BITS;
}

static inline bool event_is_hooked(const struct event_info *event)
{
	return event->is_tracepoint && !event->has_counter;
}

/* Copies of an event differ in their names only from the '#' on. */
static inline bool event_is_copy_of(const struct event_info *event, const char *canonical)
{
	const size_t length = strcspn(canonical, "#");

	return strcspn(event->canonical, "#") == length &&
	       !strncmp(event->canonical, canonical, length);
}

/* Of one that has `core_types`: "cpu_core/cycles/" says by itself where it counts. */
static inline bool event_names_its_core_type(const struct event_info *event)
{
	return starts_with(event->key, event->core_types);
}

/* Most of so many do not fire, and people are shown only those that did. */
static inline bool event_is_one_of_many(const struct event_set *events, size_t event)
{
	size_t tracepoints = 0;

	if (!events->infos[event].is_tracepoint)
		return false;
	for (size_t i = 0; i < events->count && tracepoints <= FEW_TRACEPOINTS; i++)
		tracepoints += events->infos[i].is_tracepoint;
	return tracepoints > FEW_TRACEPOINTS;
}

/* Whether two runs mean the same event, however each spelt it. */
static inline bool is_same_event(const struct event_info *left, const struct event_info *right)
{
	return left->filter == right->filter && !strcmp(left->canonical, right->canonical);
}

#endif
