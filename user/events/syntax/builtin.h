/* SPDX-License-Identifier: MIT */
/* The event names that mean the same on every machine. */
#ifndef BPFSTAT_EVENTS_SYNTAX_BUILTIN_H
#define BPFSTAT_EVENTS_SYNTAX_BUILTIN_H

#include <stdbool.h>

#include "events/code.h"
#include "model/event_info.h"
#include "model/task_events.h"

#define BUILTIN_NAME_SIZE 32
/* The type of the events that the kernel's perf subsystem does not have. */
#define TYPE_TASK_EVENT UINT32_MAX

struct builtin {
	char name[BUILTIN_NAME_SIZE]; /* the canonical spelling */
	struct event_code code;
};

/* Takes any of perf's spellings, in any letter case. */
bool builtin_find(const char *name, struct builtin *found);
/* Those of one PERF_TYPE_, or of TYPE_TASK_EVENT. */
void builtin_visit(uint32_t type, event_name_visitor *visit, void *context);

/* Whether each PMU of the CPU translates the code for itself: hardware and cache events. */
bool code_is_generic(const struct event_code *code);
enum event_input code_input(const struct event_code *code);
enum event_role code_role(const struct event_code *code);

#endif
