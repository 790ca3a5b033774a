// SPDX-License-Identifier: MIT
/* The events of a handle, and those of the machine. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "events/catalog.h"
#include "lib/events.h"
#include "lib/failure.h"

struct search {
	const struct event_list *events;
	const char *name;
};

struct listing {
	const char *pattern;
	char *text;
	size_t length, capacity;
	char *result;
};

int check_event(const struct event_set *events, size_t event)
{
	struct error error;

	if (event < events->count)
		return 0;
	error_usage(&error, "there is no event %zu", event);
	error_hint(&error, "this handle has %zu, numbered from 0", events->count);
	return fail(&error);
}

static const struct event_info *info_of(const struct bpfstat *handle, size_t event)
{
	if (handle ? check_event(&handle->run.events, event) : fail_without("handle"))
		return NULL;
	return &handle->events.infos[event];
}

size_t bpfstat_event_count(const struct bpfstat *handle)
{
	return handle ? handle->events.count : 0;
}

const char *bpfstat_event_name(const struct bpfstat *handle, size_t event)
{
	const struct event_info *info = info_of(handle, event);

	return info ? info->key : NULL;
}

const char *bpfstat_event_unit(const struct bpfstat *handle, size_t event, double *scale)
{
	const struct event_info *info = info_of(handle, event);

	if (!info)
		return NULL;
	if (scale)
		*scale = info->scale;
	return info->is_time ? "ns" : info->unit;
}

static int find_event(void *context, struct error *error)
{
	const struct search *search = context;
	const int event = event_list_find(search->events, search->name);

	if (event >= 0)
		return event;
	error_set(error, ENOENT, "'%.200s' is not among the events counted", search->name);
	return error_hint(error, "%s",
			  strstr(search->events->note, EVENTS_LEFT_OUT) ?
				  search->events->note :
				  "name it in the options' events");
}

int bpfstat_event_find(const struct bpfstat *handle, const char *name)
{
	if (!handle || !name)
		return fail_without(handle ? "name" : "handle");
	return handle_run((struct bpfstat *)handle, find_event,
			  &(struct search){ &handle->events, name });
}

static void add_name(void *context, UNUSED const struct event_kind *kind,
		     const struct event_name *name)
{
	struct listing *listing = context;

	listing->text = xreserve(listing->text, &listing->capacity,
				 listing->length + strlen(name->name) + sizeof("\n"), 1);
	listing->length += (size_t)sprintf(listing->text + listing->length, "%s\n", name->name);
}

/* The result is no part of the pool. */
static int list_events(void *context, UNUSED struct error *error)
{
	struct listing *listing = context;
	struct catalog_limits limits = { 0 };

	catalog_visit(listing->pattern, add_name, listing, &limits);
	listing->result = strdup(listing->text ? listing->text : "");
	free(listing->text);
	return 0;
}

char *bpfstat_list_events(const char *pattern)
{
	struct listing listing = { .pattern = pattern };
	struct pool pool = { 0 };
	struct error error;

	if (guard_run(&pool, list_events, &listing, &error))
		fail(&error);
	else if (!listing.result)
		fail_without_memory();
	pool_release(&pool);
	return listing.result;
}
