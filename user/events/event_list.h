/* SPDX-License-Identifier: MIT */
/* The events of a run: from the text of -e to what each one is read from. */
#ifndef BPFSTAT_EVENTS_EVENT_LIST_H
#define BPFSTAT_EVENTS_EVENT_LIST_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "model/event_info.h"
#include "model/task_events.h"

#define EVENT_LIMIT 64

struct event_request {
	const char *const *texts; /* each -e; none for the defaults */
	size_t text_count;
	int detail; /* how many -d */
	bool all_user;
	bool all_kernel;
	const char *pmu_directory; /* NULL for the one in sysfs */
};

/* How to open an event on each PMU that has it, and those PMUs. Private to events/. */
struct event_encoding;
struct pmus;

struct event_list {
	size_t count;
	struct event_info infos[EVENT_LIMIT];
	enum event_input inputs[EVENT_LIMIT];
	struct event_encoding *encodings[EVENT_LIMIT];
	struct pmus *pmus;
	/* One line on what the defaults leave out and why, or "". Set by counters_open(). */
	char note[ERROR_TEXT_SIZE];
};

/* Needs no privilege, except to look up tracepoints. Free the list whatever the result. */
int event_list_parse(struct event_list *list, const struct event_request *request,
		     struct error *error);
/* The index of the event that `name` means (a key, or any spelling of it), or -1. */
int event_list_find(const struct event_list *list, const char *name);
/* Later events move up. */
void event_list_remove(struct event_list *list, size_t index);
void event_list_free(struct event_list *list);

#endif
