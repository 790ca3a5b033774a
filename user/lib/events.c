// SPDX-License-Identifier: MIT
/* The events of a handle, and those of the machine. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text_stream.h"
#include "events/catalog.h"
#include "lib/events.h"
#include "lib/failure.h"
#include "lib/globals.h"

struct search {
	const struct event_list *events;
	const char *name;
};

struct listing {
	const char *pattern;
	char *result; /* no part of the pool */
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
	if (!handle) {
		fail_without("handle");
		return NULL;
	}
	return check_event(&handle->run.events, event) ? NULL : &handle->events.infos[event];
}

size_t bpfstat_event_count(const struct bpfstat *bpfstat)
{
	return bpfstat ? bpfstat->events.count : 0;
}

const char *bpfstat_event_name(const struct bpfstat *bpfstat, size_t event)
{
	const struct event_info *info = info_of(bpfstat, event);

	return info ? info->key : NULL;
}

const char *bpfstat_event_unit(const struct bpfstat *bpfstat, size_t event, double *scale)
{
	const struct event_info *info = info_of(bpfstat, event);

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

int bpfstat_event_find(const struct bpfstat *bpfstat, const char *name)
{
	struct error error;
	int result;

	if (!bpfstat || !name)
		return fail_without(bpfstat ? "name" : "handle");
	if (*bpfstat->state == HANDLE_INHERITED)
		return handle_refuse(bpfstat);
	globals_lock();
	result = guard_run_apart(find_event, &(struct search){ &bpfstat->events, name }, &error);
	globals_unlock();
	return result < 0 ? fail(&error) : result;
}

static void add_name(void *out, const struct event_kind *kind, const struct event_name *name)
{
	if (!kind->is_of_metrics)
		fprintf(out, "%s\n", name->name);
}

static int list_events(void *context, UNUSED struct error *error)
{
	struct listing *listing = context;
	struct catalog_limits limits = { 0 };
	struct text_stream stream;

	catalog_visit(listing->pattern, NULL, add_name, text_stream_open(&stream), &limits);
	listing->result = memory_disown(text_stream_close(&stream));
	return 0;
}

char *bpfstat_list_events(const char *pattern)
{
	struct listing listing = { .pattern = pattern };
	struct error error;
	int result;

	globals_lock();
	result = guard_run_apart(list_events, &listing, &error);
	globals_unlock();
	if (!result)
		return listing.result;
	free(listing.result);
	fail(&error);
	return NULL;
}
