// SPDX-License-Identifier: MIT
#include "events/open/note.h"

#include <stdio.h>
#include <string.h>

/* The fate has to fit after the names. */
#define NAMES_LIMIT 240

_Static_assert(EVENT_LIMIT <= 64, "each event has a bit");

static void append(struct event_list *events, const char *separator, const char *text)
{
	const size_t used = strlen(events->note);

	snprintf(events->note + used, sizeof(events->note) - used, "%s%s", used ? separator : "",
		 text);
}

void note_events(struct event_list *events, uint64_t chosen, const char *fate, const char *detail)
{
	const char *separator = "; ";

	if (!chosen)
		return;
	for (; chosen; chosen &= chosen - 1, separator = ", ") {
		const char *key = events->infos[__builtin_ctzll(chosen)].key;

		if (strlen(events->note) + strlen(key) > NAMES_LIMIT) {
			append(events, separator, "further events");
			break;
		}
		append(events, separator, key);
	}
	append(events, " ", fate);
	append(events, " ", detail);
}
