/* SPDX-License-Identifier: MIT */
/* The events of a run: from the text of -e to what each one is read from. */
#ifndef BPFSTAT_EVENTS_EVENT_LIST_H
#define BPFSTAT_EVENTS_EVENT_LIST_H

#include <stdbool.h>
#include <stddef.h>

#include "base/cpu_list.h"
#include "base/error.h"
#include "events/metrics/request.h"
#include "model/event_info.h"
#include "model/metrics/metric.h"
#include "model/task_events.h"

/* In bytes, of each of a request's texts. */
#define EVENT_LIST_TEXT_LIMIT 65536

/* Which waits are counted even if nobody names them. */
enum implied_waits {
	IMPLIES_NO_WAITS,
	IMPLIES_CPU_WAITS,
	IMPLIES_STATES,
};

struct event_tables;

/* What becomes of a hardware event on a hybrid CPU. Zeroed, it is the sum of all core types. */
struct core_type_choice {
	bool splits;                 /* an event for each, named for it */
	const struct cpu_list *cpus; /* but only for those that have one of these; or NULL */
	const char *only;            /* "cpu_atom" or "atom"; or NULL */
};

struct event_request {
	const char *const *texts; /* each -e; none for the defaults */
	size_t text_count;
	const char *const *filters; /* for the first of the texts, each one's --filter or NULL */
	size_t filter_count;
	bool needs_counters;       /* no tracepoint may be counted where it fires */
	const char *more_defaults; /* of this command; or NULL */
	enum implied_waits implied;
	int detail;   /* how many -d */
	bool as_perf; /* no default is left out, and an event that is named twice counts twice */
	bool prefers_cpu_clock; /* to task-clock, among the defaults */
	bool all_user;
	bool all_kernel;
	struct core_type_choice core_types;
	const char *reference;       /* one event with a counter, to be pinned; or NULL */
	const char *pmu_directory;   /* NULL for the one in sysfs */
	struct event_tables *tables; /* or NULL. They must outlive the list */
	struct metric_request metrics;
};

static inline bool event_request_names_events(const struct event_request *request)
{
	return request->text_count || metric_request_has_names(&request->metrics);
}

/* How to open an event on each PMU that has it, and those PMUs. Private to events/. */
struct event_encoding;
struct pmus;

/* How a list's note says that default events were taken off it. */
#define EVENTS_LEFT_OUT "left out:"

struct event_list {
	size_t count;
	size_t capacity;
	struct event_info *infos; /* these three move as events are added */
	enum event_input *inputs;
	struct event_encoding **encodings;
	struct pmus *pmus;
	struct event_tables *tables;
	const char *core_type; /* the only one that is counted on, as in its request; or NULL */
	struct metric_set metrics;
	/* One line on what is left out, or counted only in part, or "". Set by counters_open(). */
	char note[ERROR_TEXT_SIZE];
};

/* Appends the event that `text` names to a list that is being made. */
typedef int event_appender(void *context, const char *text, struct error *error);

static inline struct event_set event_list_set(const struct event_list *list)
{
	return (struct event_set){ list->infos, list->count, &list->metrics };
}

/* Needs no privilege, except to look up tracepoints. Free the list whatever the result. */
int event_list_parse(struct event_list *list, const struct event_request *request,
		     struct error *error);
/* The index of the event that `name` means (a key, or any spelling of it), or -1. */
int event_list_find(const struct event_list *list, const char *name);
/* For a list of recorded events in which that has found none. Returns -1. */
int event_list_refuse_unrecorded(const struct event_list *recorded, const char *name,
				 struct error *error);
/* For one more event, which starts as zeros. */
void event_list_make_room(struct event_list *list);
/* The groups of the two become one, in the place of the earlier, with `leader` first. */
void event_list_merge_groups(struct event_list *list, size_t leader, size_t member);
/* Later events move up. */
void event_list_remove(struct event_list *list, size_t index);
void event_list_free(struct event_list *list);

#endif
