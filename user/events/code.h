/* SPDX-License-Identifier: MIT */
/* The numbers by which the kernel knows an event, and the callback of those who list names. */
#ifndef BPFSTAT_EVENTS_CODE_H
#define BPFSTAT_EVENTS_CODE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define CONFIG_WORDS 3

/* As in perf_event_attr: type, config, config1 and config2. */
struct event_code {
	uint32_t type;
	uint64_t config[CONFIG_WORDS];
};

static inline bool code_equals(const struct event_code *a, const struct event_code *b)
{
	return a->type == b->type && !memcmp(a->config, b->config, sizeof(a->config));
}

/* The strings last for the call. All but `name` may be NULL. */
struct event_name {
	const char *name;
	const char *alias;
	const char *description;
};

typedef void event_name_visitor(void *context, const struct event_name *name);

#endif
