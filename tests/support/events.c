// SPDX-License-Identifier: MIT
#include "support/events.h"

#include <stdlib.h>

static void free_list(void *list)
{
	event_list_free(list);
	free(list);
}

static struct event_list *try_parse(struct event_request request, const char *text,
				    struct error *error)
{
	struct event_list *list = calloc(1, sizeof(*list));

	test_defer(free_list, list);
	request.texts = &text;
	request.text_count = text ? 1 : 0;
	return event_list_parse(list, &request, error) ? NULL : list;
}

struct event_list *events_request(struct event_request request, const char *text)
{
	struct error error;
	struct event_list *list = try_parse(request, text, &error);

	if (!list)
		test_fail("'%s' was refused: %s", text ? text : "", error.cause);
	return list;
}

struct event_list *events_parse(const char *sysfs, const char *text)
{
	return events_request((struct event_request){ .pmu_directory = sysfs }, text);
}

const char *events_refusal(const char *sysfs, const char *text)
{
	struct error error;

	if (try_parse((struct event_request){ .pmu_directory = sysfs }, text, &error))
		test_fail("'%s' was accepted", text);
	if (!error.hint[0])
		test_fail("the refusal of '%s' has no cure: %s", text, error.cause);
	return test_format("%s: %s\n%s", error.is_usage ? "usage" : "failure", error.cause,
			   error.hint);
}

struct perf_event_attr events_attr(struct event_list *list, size_t event, int cpu)
{
	const struct event_variant *variant = encoding_variant(list->encodings[event], cpu);

	if (!variant)
		test_fail("CPU %d lacks '%s'", cpu, list->infos[event].key);
	return encoding_attr(list->encodings[event], variant,
			     &(struct open_args){ .cpu = cpu, .leader = -1 });
}
