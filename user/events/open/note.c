// SPDX-License-Identifier: MIT
#include "events/open/note.h"

#include <stdio.h>
#include <string.h>

/* The fate has to fit after the names. */
#define NAMES_LIMIT 240

static void append(struct event_list *events, const char *separator, const char *text)
{
	const size_t used = strlen(events->note);

	snprintf(events->note + used, sizeof(events->note) - used, "%s%s", used ? separator : "",
		 text);
}

void note_events(struct event_list *events, const struct event_mask *chosen, const char *fate,
		 const char *detail)
{
	const char *separator = "; ";

	if (!event_mask_count(chosen))
		return;
	for (size_t i = 0; i < events->count; i++) {
		const char *key = events->infos[i].key;

		if (!event_mask_has(chosen, i))
			continue;
		if (strlen(events->note) + strlen(key) > NAMES_LIMIT) {
			append(events, separator, "further events");
			break;
		}
		append(events, separator, key);
		separator = ", ";
	}
	append(events, " ", fate);
	append(events, " ", detail);
}
