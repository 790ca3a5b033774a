// SPDX-License-Identifier: MIT
#include "events/tracepoints.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hashmap.h"
#include "base/letters.h"
#include "base/macros.h"
#include "base/memory.h"
#include "events/open/encoding.h"
#include "events/pmu/tracefs.h"
#include "events/syntax/modifiers.h"
#include "model/event_mask.h"

/* What tracefs says of the names by which a probe is attached. */
struct names {
	bool is_read;
	char *dynamic;           /* the text of dynamic_events; may be NULL */
	struct hashmap seen;     /* each event's name, without its system */
	struct hashmap repeated; /* those that two systems have */
};

bool tracepoint_is_of_call(const char *name)
{
	return starts_with(name, "syscalls:");
}

static int note_name(void *context, const char *name, UNUSED uint64_t id)
{
	struct names *names = context;
	const char *event = strchr(name, ':') + 1;
	const bool is_repeated = hashmap_get(&names->seen, event, strlen(event));

	hashmap_put(is_repeated ? &names->repeated : &names->seen, event, strlen(event), names);
	return 0;
}

static void read_names(struct names *names)
{
	struct error ignored;
	const int tracefs = tracefs_open(&ignored);

	names->is_read = true;
	if (tracefs < 0)
		return;
	names->dynamic = tracefs_read(tracefs, "../dynamic_events");
	tracefs_visit(tracefs, "*:*", note_name, names);
	close(tracefs);
}

/* Kprobes, uprobes and the like are events, but no tracepoints. Each is a line "p:system/event ".
 */
static bool has_own_tracepoint(struct names *names, const char *name)
{
	const char *event = strchr(name, ':') + 1;
	char *definition = xasprintf(":%.*s/%s", (int)(event - 1 - name), name, event);
	const char *found;

	if (!names->is_read)
		read_names(names);
	found = names->dynamic;
	while (found && (found = strstr(found, definition)) &&
	       !strchr(" \t\n", found[strlen(definition)]))
		found++;
	free(definition);
	return !found && !starts_with(name, "ftrace:") && !starts_with(name, "user_events") &&
	       !hashmap_get(&names->repeated, event, strlen(event));
}

/* Whether all that its counter would do is to add one at each firing. */
static bool is_plain(const struct event_encoding *encoding)
{
	if (!encoding->tracepoint || encoding->filter || encoding->is_in_braces ||
	    encoding->is_pinned)
		return false;
	/* perf takes a system call to be made in user mode, and any other tracepoint not. */
	if (tracepoint_is_of_call(encoding->tracepoint))
		return true;
	/* These add nanoseconds. */
	return !(encoding->excluded & MODIFIER_KERNEL) &&
	       !starts_with(encoding->tracepoint, "sched:sched_stat_");
}

/* Of a tracepoint that is in the list twice, only the first. */
static struct event_mask find_plain(const struct event_list *list)
{
	struct event_mask plain = { 0 };
	struct hashmap seen = { 0 };

	for (size_t i = 0; i < list->count; i++) {
		const char *name = list->encodings[i]->tracepoint;

		if (!is_plain(list->encodings[i]) || hashmap_get(&seen, name, strlen(name)))
			continue;
		hashmap_put(&seen, name, strlen(name), &seen);
		event_mask_add(&plain, i);
	}
	hashmap_clear(&seen, NULL);
	return plain;
}

static void take_counters_away(struct event_list *list)
{
	const struct event_mask plain = find_plain(list);
	struct names names = { 0 };
	size_t hooked = 0;

	if (event_mask_count(&plain) <= FEW_TRACEPOINTS && list->count <= COUNTER_LIMIT)
		return;
	for (size_t i = 0; i < list->count && hooked < TRACEPOINT_LIMIT; i++) {
		const char *name = list->encodings[i]->tracepoint;

		if (!event_mask_has(&plain, i) ||
		    !(tracepoint_is_of_call(name) || has_own_tracepoint(&names, name)))
			continue;
		list->infos[i].has_counter = false;
		hooked++;
	}
	free(names.dynamic);
	hashmap_clear(&names.seen, NULL);
	hashmap_clear(&names.repeated, NULL);
}

int tracepoints_settle(struct event_list *list, const struct event_request *request,
		       struct error *error)
{
	size_t read = 0;

	if (!request->needs_counters)
		take_counters_away(list);
	for (size_t i = 0; i < list->count; i++) {
		if (event_is_hooked(&list->infos[i]) || ++read <= COUNTER_LIMIT)
			continue;
		error_usage(error, "too many events at '%.200s': the limit is %d",
			    list->infos[i].label, COUNTER_LIMIT);
		if (request->needs_counters || !list->infos[i].is_tracepoint)
			return error_hint(error,
					  "narrow the pattern, or count the rest in another run");
		return error_hint(
			error,
			"narrow the pattern: %d more tracepoints can be counted, but none with a filter, in braces, or kept out of the kernel",
			TRACEPOINT_LIMIT);
	}
	return 0;
}
