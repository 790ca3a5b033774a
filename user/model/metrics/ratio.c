// SPDX-License-Identifier: MIT
#include "model/metrics/ratio.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/clock.h"
#include "base/memory.h"
#include "model/task_events.h"

/* An event with that role which covers the same code as `event`; one of its group if possible. */
static int find_partner(const struct event_set *events, const struct event_info *event,
			enum event_role role)
{
	int partner = RATIO_NO_EVENT;

	for (int i = 0; i < (int)events->count; i++) {
		if (events->infos[i].role != role || events->infos[i].filter != event->filter)
			continue;
		if (events->infos[i].group == event->group)
			return i;
		if (partner == RATIO_NO_EVENT)
			partner = i;
	}
	return partner;
}

static int partner_in_group(const struct event_set *events, int index)
{
	const struct event_info *event = &events->infos[index];

	for (enum ratio_kind kind = 0; kind < BUILTIN_METRIC_COUNT; kind++) {
		const struct builtin_metric *builtin = &builtin_metrics[kind];
		int partner;

		if (builtin->numerator != event->role || builtin->denominator == ROLE_OTHER)
			continue;
		partner = find_partner(events, event, builtin->denominator);
		if (partner != RATIO_NO_EVENT && events->infos[partner].group == event->group)
			return partner;
	}
	return RATIO_NO_EVENT;
}

void ratios_find_partners(const struct event_set *events, int *partners)
{
	for (int event = 0; event < (int)events->count; event++)
		partners[event] = partner_in_group(events, event);
}

static bool divides_partners(const struct ratio *ratio, const struct node *node,
			     const struct event_set *events)
{
	const struct ratio_step *top = &ratio->steps[node->operands[0]];
	const struct ratio_step *bottom = &ratio->steps[node->operands[1]];

	return node_divides(node) && top->node.operation == OP_NAME &&
	       bottom->node.operation == OP_NAME &&
	       partner_in_group(events, top->event) == bottom->event;
}

static int find_input(const struct ratio *ratio, const struct expression *expression,
		      const char *name, const struct event_set *events)
{
	if (ratio->kind != RATIO_NAMED)
		return strcmp(name, expression->nodes[0].name) ? ratio->denominator :
								 ratio->numerator;
	for (int i = 0; i < (int)events->count; i++)
		if (!strcmp(events->infos[i].canonical, name))
			return i;
	return RATIO_NO_EVENT;
}

/* As in perf, three events are in seconds, however they were spelt. */
static void take_unit(struct ratio_step *step, const struct event_info *event)
{
	const bool is_in_seconds = event->role == ROLE_DURATION ||
				   event_is_copy_of(event, task_events[INPUT_USER_TIME].name) ||
				   event_is_copy_of(event, task_events[INPUT_SYSTEM_TIME].name);

	step->unit = is_in_seconds && step->node.operation == OP_NAME ? NS_PER_SECOND : 1;
	/* Only the total has that event, but every row has a period. */
	if (event->role == ROLE_DURATION) {
		step->node.operation = OP_DURATION;
		step->event = RATIO_NO_EVENT;
	}
}

/* False if an event is missing. */
static bool take_steps(struct ratio *ratio, const struct expression *expression,
		       const struct event_set *events)
{
	ratio->steps = xcalloc(expression->count, sizeof(*ratio->steps));
	ratio->step_count = expression->count;
	for (size_t i = 0; i < expression->count; i++) {
		const struct node *node = &expression->nodes[i];
		struct ratio_step *step = &ratio->steps[i];

		*step = (struct ratio_step){ .node = *node,
					     .event = RATIO_NO_EVENT,
					     .unit = node->operation == OP_DURATION ?
							     NS_PER_SECOND :
							     1 };
		step->node.name = NULL;
		step->is_of_partners = divides_partners(ratio, node, events);
		if (!node_reads_event(node))
			continue;
		step->event = find_input(ratio, expression, node->name, events);
		if (step->event == RATIO_NO_EVENT) {
			free(ratio->steps);
			return false;
		}
		if (ratio->numerator == RATIO_NO_EVENT)
			ratio->numerator = step->event;
		if (ratio->kind == RATIO_NAMED)
			take_unit(step, &events->infos[step->event]);
	}
	ratio->is_scale_free = steps_are_scale_free(ratio->steps, ratio->step_count, events);
	ratio->mixes_core_types = steps_mix_core_types(ratio->steps, ratio->step_count, events);
	return true;
}

static struct ratio new_ratio(enum ratio_kind kind, const struct metric_definition *definition,
			      unsigned int ordinal)
{
	struct ratio ratio = {
		.kind = kind,
		.definition = definition,
		.numerator = RATIO_NO_EVENT,
		.denominator = RATIO_NO_EVENT,
	};

	if (ordinal == 1)
		snprintf(ratio.key, sizeof(ratio.key), "%s", definition->name);
	else
		snprintf(ratio.key, sizeof(ratio.key), "%s#%u", definition->name, ordinal);
	return ratio;
}

struct ratio_list {
	struct ratio *items;
	size_t count;
	size_t capacity;
};

static void append(struct ratio_list *list, const struct ratio *ratio)
{
	list->items = xreserve(list->items, &list->capacity, list->count + 1, sizeof(*ratio));
	list->items[list->count++] = *ratio;
}

static void add_builtin(struct ratio_list *list, struct ratio ratio, const struct event_set *events)
{
	struct expression expression;
	struct error ignored;

	if (!expression_parse(&expression, ratio.definition->expression, &ignored) &&
	    take_steps(&ratio, &expression, events))
		append(list, &ratio);
	expression_free(&expression);
}

static void add_kind(struct ratio_list *list, enum ratio_kind kind, const struct event_set *events)
{
	const struct builtin_metric *builtin = &builtin_metrics[kind];
	const size_t first = list->count;

	for (int i = 0; i < (int)events->count; i++) {
		const struct event_info *event = &events->infos[i];
		struct ratio ratio;

		/* Filtered cycles cover an unknown part of the time, so they give no clock rate. */
		if (event->role != builtin->numerator ||
		    (kind == RATIO_GHZ && event_is_filtered(event)))
			continue;
		ratio = new_ratio(kind, &builtin->definition, list->count - first + 1);
		ratio.numerator = i;
		if (builtin->denominator != ROLE_OTHER)
			ratio.denominator = find_partner(events, event, builtin->denominator);
		add_builtin(list, ratio, events);
	}
}

static void add_named(struct ratio_list *list, const struct metric *metric,
		      const struct event_set *events)
{
	struct ratio ratio = new_ratio(RATIO_NAMED, &metric->definition, 1);

	if (!take_steps(&ratio, &metric->expression, events))
		return;
	if (ratio.numerator == RATIO_NO_EVENT)
		ratio.numerator = 0;
	append(list, &ratio);
}

struct ratio *ratios_find(const struct event_set *events, size_t *count)
{
	const struct metric_set *metrics = events->metrics;
	struct ratio_list list = { 0 };

	add_builtin(&list,
		    new_ratio(RATIO_CPUS_USED, &builtin_metrics[RATIO_CPUS_USED].definition, 1),
		    events);
	for (enum ratio_kind kind = RATIO_GHZ; kind < BUILTIN_METRIC_COUNT; kind++)
		if (!metric_set_find(metrics, builtin_metrics[kind].definition.name))
			add_kind(&list, kind, events);
	for (size_t i = 0; metrics && i < metrics->count; i++)
		add_named(&list, &metrics->items[i], events);
	*count = list.count;
	return list.items;
}

const struct ratio *ratios_find_key(const struct ratio *ratios, size_t count, const char *key)
{
	const struct ratio *found = NULL;

	for (size_t i = 0; i < count; i++)
		if (found ? !strcmp(ratios[i].key, key) : !strcasecmp(ratios[i].key, key))
			found = &ratios[i];
	return found;
}

void ratios_free(struct ratio *ratios, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(ratios[i].steps);
	free(ratios);
}
