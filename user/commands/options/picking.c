// SPDX-License-Identifier: MIT
#include "commands/options/picking.h"

#include <fnmatch.h>
#include <string.h>

#include "base/memory.h"
#include "events/metrics/inputs.h"
#include "events/syntax/syntax.h"
#include "model/event_mask.h"
#include "model/readings/states.h"

struct picker {
	struct event_list recorded;
	struct event_list *list;
	struct event_mask picked; /* of the recorded */
};

static struct event_info *append(struct event_list *list, const struct event_info *event)
{
	struct event_info *own;

	event_list_make_room(list);
	own = &list->infos[list->count++];
	*own = *event;
	own->key = xstrdup(event->key);
	own->label = xstrdup(event->label);
	own->canonical = xstrdup(event->canonical);
	own->unit = xstrdup(event->unit);
	own->core_types = event->core_types ? xstrdup(event->core_types) : NULL;
	return own;
}

static bool is_picked(const struct picker *picker, size_t index)
{
	return event_mask_has(&picker->picked, index);
}

static void pick(struct picker *picker, size_t index, bool is_implied)
{
	struct event_info *own;

	if (is_picked(picker, index))
		return;
	event_mask_add(&picker->picked, index);
	own = append(picker->list, &picker->recorded.infos[index]);
	own->is_default = false;
	own->is_implied = is_implied;
}

static bool pick_named(struct picker *picker, const char *name)
{
	const struct event_list *recorded = &picker->recorded;
	const int found = event_list_find(recorded, name);
	bool has_matched = false;

	/* One that was counted twice is named twice. */
	for (size_t i = 0; i < recorded->count; i++) {
		if (!is_picked(picker, i) && !strcmp(recorded->infos[i].label, name)) {
			pick(picker, i, false);
			return true;
		}
	}
	if (found >= 0)
		pick(picker, (size_t)found, false);
	for (size_t i = 0; found < 0 && i < recorded->count; i++) {
		if (!fnmatch(name, recorded->infos[i].key, 0)) {
			pick(picker, i, false);
			has_matched = true;
		}
	}
	return found >= 0 || has_matched;
}

static int pick_texts(struct picker *picker, const struct event_request *request,
		      struct error *error)
{
	struct event_specs specs = { 0 };
	int result = 0;

	for (size_t i = 0; i < request->text_count && !result; i++)
		result = event_specs_parse(&specs, request->texts[i], error);
	for (size_t i = 0; i < specs.count && !result; i++)
		if (!pick_named(picker,
				event_spec_given_name(&specs.items[i]) ?: specs.items[i].text))
			result = event_list_refuse_unrecorded(&picker->recorded,
							      specs.items[i].text, error);
	event_specs_free(&specs);
	return result;
}

static bool is_implied_by(enum implied_waits implied, const struct event_info *event)
{
	if (implied == IMPLIES_STATES)
		return event->wait || event->role == ROLE_TASK_CLOCK;
	return implied && event->wait && !wait_is_sleep(event->wait);
}

static bool is_input(const struct metric_set *metrics, const struct event_info *event)
{
	for (size_t i = 0; i < metrics->count; i++) {
		const struct expression *expression = &metrics->items[i].expression;

		for (size_t node = 0; node < expression->count; node++)
			if (node_reads_event(&expression->nodes[node]) &&
			    !strcmp(expression->nodes[node].name, event->canonical))
				return true;
	}
	return false;
}

static int pick_some(struct picker *picker, const struct event_request *request,
		     struct error *error)
{
	const struct event_list *recorded = &picker->recorded;

	if (pick_texts(picker, request, error))
		return -1;
	for (size_t i = 0; i < recorded->count; i++)
		if (is_input(&recorded->metrics, &recorded->infos[i]))
			pick(picker, i, false);
	/* A metric may need no event, but a report does. */
	if (!picker->list->count)
		pick(picker, 0, false);
	/* The gaps of the others are filled by it. */
	for (size_t i = 0; i < recorded->count; i++)
		if (recorded->infos[i].is_reference)
			pick(picker, i, false);
	for (size_t i = 0; i < recorded->count; i++)
		if (is_implied_by(request->implied, &recorded->infos[i]))
			pick(picker, i, true);
	return 0;
}

int events_pick(struct event_list *list, const struct event_set *recorded,
		const struct event_request *request, struct error *error)
{
	const bool picks = event_request_names_events(request);
	struct picker picker = { .list = list };
	struct event_list *all = picks ? &picker.recorded : list;
	struct metric_request metrics = request->metrics;
	int result;

	*list = (struct event_list){ 0 };
	if (request->implied == IMPLIES_STATES && !states_are_complete(recorded)) {
		error_usage(error,
			    "--states needs every kind of wait, and the recording lacks some");
		return error_hint(error, "record with --states");
	}
	for (size_t i = 0; i < recorded->count; i++)
		append(all, &recorded->infos[i]);
	metrics.wants_recorded = !picks;
	result = metrics_find_inputs(all, &metrics, recorded->metrics, request->tables, error);
	if (!result && picks) {
		result = pick_some(&picker, request, error);
		list->metrics = picker.recorded.metrics;
		picker.recorded.metrics = (struct metric_set){ 0 };
	}
	event_list_free(&picker.recorded);
	return result;
}
