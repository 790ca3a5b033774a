// SPDX-License-Identifier: MIT
#include "events/metrics/inputs.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"
#include "events/metrics/choice.h"
#include "events/open/encoding.h"

#define NONE (-1)
/* Copies leave room for what is added later: the waits, and leaders of top-down groups. */
#define COPY_LIMIT (COUNTER_LIMIT - 16)

struct supplier {
	struct event_list *list;
	event_appender *append; /* NULL for a recording, whose events have no encodings either */
	void *context;
};

/* One of the distinct events of a metric. Since events move, it has a name and not an index. */
struct input {
	const char *text;
	const char *canonical; /* the list's */
};

struct inputs {
	struct input *items;
	size_t count;
};

static int index_of(const struct event_list *list, const char *canonical)
{
	int index = 0;

	while (list->infos[index].canonical != canonical)
		index++;
	return index;
}

static size_t count_counters(const struct event_list *list)
{
	size_t count = 0;

	for (size_t i = 0; i < list->count; i++)
		count += !list->infos[i].is_tracepoint;
	return count;
}

/* The canonical name goes first, since the key does not show a filter. */
static int find_named(const struct event_list *list, const char *name)
{
	int found = NONE;

	for (int i = 0; i < (int)list->count; i++) {
		if (!strcmp(list->infos[i].canonical, name))
			return i;
		if (!strcmp(list->infos[i].key, name))
			found = i;
	}
	return found;
}

static bool is_copy(const struct event_list *list, size_t left, size_t right)
{
	return event_is_copy_of(&list->infos[left], list->infos[right].canonical) &&
	       list->infos[left].filter == list->infos[right].filter &&
	       (!list->encodings[left] || code_equals(&list->encodings[left]->variants[0].code,
						      &list->encodings[right]->variants[0].code));
}

static int find_recorded(const struct event_list *list, const char *text, struct error *error)
{
	int index = find_named(list, text);

	if (index == NONE)
		index = event_list_find(list, text);
	return index == NONE ? event_list_refuse_unrecorded(list, text, error) : index;
}

static int check_event(void *context, const char *text, struct error *error)
{
	const struct supplier *supplier = context;

	if (!supplier->append)
		return find_recorded(supplier->list, text, error) == NONE ? -1 : 0;
	if (find_named(supplier->list, text) != NONE)
		return 0;
	if (supplier->append(supplier->context, text, error))
		return -1;
	event_list_remove(supplier->list, supplier->list->count - 1);
	return 0;
}

static int find_or_add(const struct supplier *supplier, const char *text, struct error *error)
{
	struct event_list *list = supplier->list;
	int index = find_named(list, text);

	if (!supplier->append)
		return find_recorded(list, text, error);
	if (index != NONE)
		return index;
	if (supplier->append(supplier->context, text, error))
		return NONE;
	for (index = 0; !is_copy(list, index, list->count - 1);)
		index++;
	if (index < (int)list->count - 1)
		event_list_remove(list, list->count - 1);
	return index;
}

/* The others count all the time, and a group would only take that from them. */
static bool takes_turns(const struct event_list *list, size_t event)
{
	if (!list->encodings[event])
		return list->infos[event].can_rotate;
	return variant_is_on_core(&list->encodings[event]->variants[0]) &&
	       !list->encodings[event]->is_pinned;
}

static int find_copy_in_group(const struct event_list *list, size_t event, int group)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->infos[i].group == group && is_copy(list, i, event))
			return (int)i;
	return NONE;
}

/* True, with the inputs moved there, if the group has all that take turns. */
static bool take_group(const struct event_list *list, struct inputs *inputs, int group)
{
	for (size_t i = 0; i < inputs->count; i++) {
		const int event = index_of(list, inputs->items[i].canonical);

		if (takes_turns(list, event) && find_copy_in_group(list, event, group) == NONE)
			return false;
	}
	for (size_t i = 0; i < inputs->count; i++) {
		const int event = index_of(list, inputs->items[i].canonical);

		if (takes_turns(list, event))
			inputs->items[i].canonical =
				list->infos[find_copy_in_group(list, event, group)].canonical;
	}
	return true;
}

/*
 * A copy of the input that is in no group, if need be a new one. NONE if there is no room for that,
 * or the event is known only by its name=.
 */
static int find_loose(const struct supplier *supplier, const struct input *input)
{
	struct event_list *list = supplier->list;
	const int event = index_of(list, input->canonical);
	struct error ignored;

	for (size_t i = 0; i < list->count; i++)
		if (!list->encodings[i]->is_in_braces && takes_turns(list, i) &&
		    is_copy(list, i, event))
			return (int)i;
	if (count_counters(list) >= COPY_LIMIT ||
	    supplier->append(supplier->context, input->text, &ignored))
		return NONE;
	if (is_copy(list, list->count - 1, event))
		return (int)list->count - 1;
	event_list_remove(list, list->count - 1);
	return NONE;
}

/* A weak one, as perf's: if the PMU is too small for it, the margins tell. */
static void form_group(const struct supplier *supplier, struct inputs *inputs)
{
	struct event_list *list = supplier->list;
	const char *leader = NULL;

	for (size_t group = 0; group < list->count; group++)
		if (take_group(list, inputs, (int)group))
			return;
	if (!supplier->append)
		return;
	for (struct input *input = inputs->items; input < inputs->items + inputs->count; input++) {
		const int loose = takes_turns(list, index_of(list, input->canonical)) ?
					  find_loose(supplier, input) :
					  NONE;

		if (loose == NONE)
			continue;
		input->canonical = list->infos[loose].canonical;
		list->encodings[loose]->is_in_braces = true;
		list->encodings[loose]->may_leave_group = true;
		if (leader)
			event_list_merge_groups(list, index_of(list, leader), loose);
		else
			leader = input->canonical;
	}
}

static struct input *input_called(const struct inputs *inputs, const char *text)
{
	for (size_t i = 0; i < inputs->count; i++)
		if (!strcmp(inputs->items[i].text, text))
			return &inputs->items[i];
	return NULL;
}

/* Free its items. */
static struct inputs inputs_of(const struct expression *expression)
{
	struct inputs inputs = { xcalloc(expression->count, sizeof(struct input)), 0 };

	for (const struct node *node = expression->nodes;
	     node < expression->nodes + expression->count; node++)
		if (node_reads_event(node) && !input_called(&inputs, node->name))
			inputs.items[inputs.count++].text = node->name;
	return inputs;
}

bool metric_inputs_fit(const struct expression *expanded)
{
	const struct inputs inputs = inputs_of(expanded);

	free(inputs.items);
	return inputs.count <= COUNTER_LIMIT;
}

/* Backwards, since an input's text is the name of the first node that reads it. */
static void rename_inputs(struct expression *expression, const struct inputs *inputs)
{
	for (size_t i = expression->count; i-- > 0;) {
		struct node *node = &expression->nodes[i];
		char *text = node->name;

		if (!node_reads_event(node))
			continue;
		node->name = xstrdup(input_called(inputs, text)->canonical);
		free(text);
	}
}

static int bring(const struct supplier *supplier, struct inputs *inputs, struct error *error)
{
	struct event_list *list = supplier->list;

	for (size_t i = 0; i < inputs->count; i++) {
		const int event = find_or_add(supplier, inputs->items[i].text, error);

		if (event == NONE)
			return -1;
		inputs->items[i].canonical = list->infos[event].canonical;
		/* A default that cannot count is left out, and would take the metric with it. */
		list->infos[event].is_default &= !supplier->append;
	}
	if (!supplier->append || count_counters(list) <= COUNTER_LIMIT)
		return 0;
	error_usage(error, "it makes too many events: the limit is %d", COUNTER_LIMIT);
	return error_hint(error, "ask for fewer metrics or events in one run");
}

/* Those with the most events are grouped first, so that the others can share their groups. */
static int bring_all(const struct supplier *supplier, struct error *error)
{
	struct metric_set *metrics = &supplier->list->metrics;
	struct inputs *all = xcalloc(metrics->count + 1, sizeof(*all));
	size_t most = 0;
	int result = 0;

	for (size_t i = 0; i < metrics->count && !result; i++) {
		all[i] = inputs_of(&metrics->items[i].expression);
		most = MAX(most, all[i].count);
		if (bring(supplier, &all[i], error))
			result = metric_blame(&metrics->items[i].definition, error);
	}
	for (size_t count = most; count && !result; count--)
		for (size_t i = 0; i < metrics->count; i++)
			if (all[i].count == count && !metrics->items[i].definition.is_ungrouped)
				form_group(supplier, &all[i]);
	for (size_t i = 0; i < metrics->count; i++) {
		if (!result)
			rename_inputs(&metrics->items[i].expression, &all[i]);
		free(all[i].items);
	}
	free(all);
	return result;
}

static int supply(struct supplier supplier, struct metric_scope scope, struct error *error)
{
	struct event_list *list = supplier.list;

	scope.events = list;
	scope.check_event = check_event;
	scope.context = &supplier;
	if (metrics_choose(&list->metrics, &scope, error) || bring_all(&supplier, error))
		return -1;
	return metrics_check_names(list, error);
}

int metrics_bring_inputs(struct event_list *list, const struct metric_request *request,
			 event_appender *append, void *context, struct error *error)
{
	if (metric_request_is_empty(request))
		return 0;
	if (supply((struct supplier){ list, append, context },
		   (struct metric_scope){ .request = request, .tables = list->tables }, error))
		return -1;
	/* A metric may need no event, but a run does. */
	return list->count ? 0 : append(context, "task-clock", error);
}

int metrics_find_inputs(struct event_list *list, const struct metric_request *request,
			const struct metric_set *recorded, struct event_tables *tables,
			struct error *error)
{
	return supply(
		(struct supplier){ .list = list },
		(struct metric_scope){ .request = request, .tables = tables, .recorded = recorded },
		error);
}
