// SPDX-License-Identifier: MIT
/* The half of event_list.h that reads the names of events. */
#include "base/undo.h"
#include "events/event_list.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/hashmap.h"
#include "base/memory.h"
#include "base/owner.h"
#include "events/core_types.h"
#include "events/metrics/inputs.h"
#include "events/open/filter.h"
#include "events/syntax/modifiers.h"
#include "events/syntax/resolve.h"
#include "events/topdown_groups.h"
#include "events/tracepoints.h"

_Static_assert(MODIFIERS_THAT_FILTER <= FILTER_MODIFIER_BITS, "a filter has room for them");

static const char *const detail_events[] = {
	"{L1-dcache-loads,L1-dcache-load-misses}:W,{LLC-loads,LLC-load-misses}:W",
	("{L1-icache-loads,L1-icache-load-misses}:W,{dTLB-loads,dTLB-load-misses}:W,"
	 "{iTLB-loads,iTLB-load-misses}:W"),
	"{L1-dcache-prefetches,L1-dcache-prefetch-misses}:W",
};

enum origin {
	ORIGIN_TYPED,
	ORIGIN_DEFAULT,
	ORIGIN_DETAIL,
	ORIGIN_IMPLIED,
	ORIGIN_REFERENCE,
	ORIGIN_LEADER,
	ORIGIN_METRIC,
};

struct builder {
	struct event_list *list;
	const struct event_request *request;
	struct resolver resolver;
	enum origin origin;
	const char *filter;       /* of the text that is being added */
	struct hashmap ungrouped; /* the texts seen outside braces */
	int spec_group;           /* of the previous event that has a counter */
	int spec_group_number;    /* what that became in the list */
};

/* As in perf, --all-user and --all-kernel overrule an event's own u and k. */
static unsigned int apply_request(unsigned int excluded, const struct event_request *request)
{
	const unsigned int kept = excluded & ~(unsigned int)(MODIFIER_USER | MODIFIER_KERNEL);

	if (request->all_user)
		return kept | MODIFIER_KERNEL;
	return request->all_kernel ? kept | MODIFIER_USER : excluded;
}

static void apply_modifiers(struct event_encoding *encoding, const struct resolved_event *event,
			    const struct event_request *request)
{
	const unsigned int own = event->spec->modifiers | event->modifiers;
	const unsigned int all = own | event->spec->group_modifiers;

	encoding->excluded = apply_request(modifiers_excluded(all), request);
	encoding->is_guest_filter_typed = all & MODIFIERS_OF_MACHINE;
	/* Guests are left out, unless k or h stand without u. In perf, D and W let them in too. */
	if (!encoding->is_guest_filter_typed &&
	    (!(own & MODIFIERS_OF_LEVEL) || (all & MODIFIER_USER)))
		encoding->excluded |= MODIFIER_GUEST;
	encoding->is_pinned = all & MODIFIER_PINNED;
	encoding->is_in_braces = event->spec->group;
	encoding->may_leave_group = all & MODIFIER_WEAK_GROUP;
}

static enum event_input input_of(const struct event_encoding *encoding)
{
	const enum event_input input = code_input(&encoding->variants[0].code);

	/* Switches happen in the kernel. Without it, the answer is what perf's counter says: 0. */
	if ((input == INPUT_SWITCHES || input == INPUT_MIGRATIONS) &&
	    (encoding->excluded & MODIFIER_KERNEL))
		return INPUT_COUNTER;
	return input;
}

/* What the user's choices leave out. perf's clocks take any modifier, and ignore it. */
static unsigned int narrowing_of(const struct event_encoding *encoding, enum event_input input)
{
	if (input != INPUT_COUNTER)
		return 0;
	return encoding->excluded &
	       (encoding->is_guest_filter_typed ? MODIFIERS_THAT_FILTER : MODIFIERS_OF_LEVEL);
}

static char *canonical_name(const struct resolved_event *event, unsigned int narrowing)
{
	const size_t length = strlen(event->canonical);
	char letters[MODIFIERS_TEXT_SIZE];

	/* What is not excluded is what was named, and the other way round. */
	modifiers_format(letters, modifiers_excluded(narrowing));
	return xasprintf("%s%s%s", event->canonical,
			 letters[0] && event->canonical[length - 1] != '/' ? ":" : "", letters);
}

static const char *key_of(const struct event_info *info)
{
	return info->key;
}

static const char *canonical_of(const struct event_info *info)
{
	return info->canonical;
}

static int find_name(const struct event_list *list, const char *name,
		     const char *(*name_of)(const struct event_info *))
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(name_of(&list->infos[i]), name))
			return (int)i;
	return -1;
}

static char *make_unique(const struct event_list *list, const char *name,
			 const char *(*name_of)(const struct event_info *))
{
	char *unique = xstrdup(name);

	for (int copy = 2; find_name(list, unique, name_of) >= 0; copy++) {
		free(unique);
		unique = xasprintf("%s#%d", name, copy);
	}
	return unique;
}

static void name_event(const struct event_list *list, struct event_info *info,
		       const struct resolved_event *event, unsigned int narrowing)
{
	const char *given = event_spec_given_name(event->spec),
		   *filter = list->encodings[list->count]->filter;
	char *canonical = given ? xstrdup(given) : canonical_name(event, narrowing);

	if (filter) {
		char *unfiltered = canonical;

		canonical = filter_name_event(unfiltered, filter);
		free(unfiltered);
	}
	info->label = xstrdup(given ? given : event->text);
	info->key = make_unique(list, info->label, key_of);
	info->canonical = make_unique(list, canonical, canonical_of);
	free(canonical);
}

/* A group is numbered after its first counter. What has no counter counts all the time, alone. */
static int group_of(struct builder *builder, const struct event_spec *spec, bool has_counter)
{
	const int position = (int)builder->list->count;

	if (!has_counter || !spec->group)
		return position;
	if (spec->group != builder->spec_group) {
		builder->spec_group = spec->group;
		builder->spec_group_number = position;
	}
	return builder->spec_group_number;
}

static bool is_repeat(struct builder *builder, const struct resolved_event *event)
{
	const size_t length = strlen(event->text);

	if (builder->request->as_perf &&
	    (builder->origin == ORIGIN_TYPED || builder->origin == ORIGIN_DETAIL))
		return false;
	if (builder->origin == ORIGIN_DETAIL || builder->origin == ORIGIN_IMPLIED)
		return find_name(builder->list, event->text, key_of) >= 0;
	if (event->spec->group || builder->filter || builder->origin == ORIGIN_REFERENCE ||
	    builder->origin == ORIGIN_LEADER || builder->origin == ORIGIN_METRIC)
		return false;
	if (hashmap_get(&builder->ungrouped, event->text, length))
		return true;
	hashmap_put(&builder->ungrouped, event->text, length, builder);
	return false;
}

static int check_event(const struct builder *builder, const struct resolved_event *event,
		       struct error *error)
{
	if (builder->list->count == EVENT_LIMIT) {
		error_usage(
			error,
			"too many events at '%.200s': the limit is %d, and %d tracepoints besides",
			event->text, COUNTER_LIMIT, TRACEPOINT_LIMIT);
		return error_hint(error, "narrow the pattern, or count the rest in another run");
	}
	if (builder->filter && event->encoding.variants[0].code.type != PERF_TYPE_TRACEPOINT) {
		error_usage(error, "'%.200s' is not a tracepoint, so it cannot have a filter",
			    event->text);
		return error_hint(
			error,
			"name the tracepoints in a list of their own, and put the filter after that");
	}
	if (task_events[code_input(&event->encoding.variants[0].code)].refuses_modes &&
	    (event->spec->modifiers & MODIFIERS_THAT_FILTER)) {
		error_usage(error, "'%s': the kernel does not split this event by mode",
			    event->text);
		return error_hint(error, "write %s without modifiers", event->canonical);
	}
	return 0;
}

static int add_event(void *context, const struct resolved_event *event, struct error *error)
{
	struct builder *builder = context;
	struct event_list *list = builder->list;
	struct event_encoding *encoding;
	enum event_input input;
	unsigned int narrowing;

	if (is_repeat(builder, event))
		return 0;
	if (check_event(builder, event, error))
		return -1;

	event_list_make_room(list);
	encoding = xcalloc(1, sizeof(*encoding));
	*encoding = event->encoding;
	if (encoding->variants[0].code.type == PERF_TYPE_TRACEPOINT &&
	    !strchr(event->canonical, '/'))
		encoding->tracepoint = xstrdup(event->canonical);
	if (builder->filter)
		encoding->filter = xstrdup(builder->filter);
	apply_modifiers(encoding, event, builder->request);
	input = input_of(encoding);
	narrowing = narrowing_of(encoding, input);

	list->encodings[list->count] = encoding;
	list->inputs[list->count] = input;
	list->infos[list->count] = (struct event_info){
		.unit = xstrdup(task_events[input].unit ? task_events[input].unit : event->unit),
		.scale = event->scale,
		.metric = task_events[input].metric,
		.metric_help = task_events[input].metric_help,
		.role = event->role,
		.filter = narrowing | encoding_reach(encoding, list->pmus),
		.group = group_of(builder, event->spec, input == INPUT_COUNTER),
		.is_time = task_events[input].is_time,
		.has_counter = input == INPUT_COUNTER,
		.is_tracepoint = encoding->variants[0].code.type == PERF_TYPE_TRACEPOINT,
		.wait = task_events[input].wait,
		.is_default = builder->origin == ORIGIN_DEFAULT && !builder->request->as_perf,
		.is_implied = builder->origin == ORIGIN_IMPLIED,
	};
	name_event(list, &list->infos[list->count], event, narrowing);
	list->count++;
	return 0;
}

static int add_text(struct builder *builder, const char *text, enum origin origin,
		    struct error *error)
{
	struct core_type_choice choice = builder->request->core_types;
	struct event_specs specs = { 0 };
	struct core_types types;
	bool failed;

	builder->origin = origin;
	builder->spec_group = 0;
	/* The reference must count wherever the others do, and a metric means the sum. */
	choice.splits &= origin != ORIGIN_REFERENCE && origin != ORIGIN_METRIC;
	failed = core_types_choose(&types, builder->list->pmus, &choice, error) ||
		 event_specs_parse(&specs, text, error) ||
		 core_types_resolve(&types, &builder->resolver, &specs, error);
	event_specs_free(&specs);
	return failed ? -1 : 0;
}

/* perf counts each kind of stall that the PMU names. */
static bool adds_stall(const struct builder *builder, const char *name)
{
	const struct pmu *pmu = pmus_find(builder->list->pmus, "cpu");

	return builder->request->as_perf && pmu && pmu_has_event(pmu, name);
}

/* Events that form a ratio share a group, which is given up if the PMU is too small for it. */
static int add_defaults(struct builder *builder, struct error *error)
{
	char *text = xasprintf(
		"%s,context-switches,cpu-migrations,page-faults,"
		"{cycles,%s%sinstructions}:W,{branches,branch-misses}:W",
		builder->request->prefers_cpu_clock ? "cpu-clock" : "task-clock",
		adds_stall(builder, "stalled-cycles-frontend") ? "stalled-cycles-frontend," : "",
		adds_stall(builder, "stalled-cycles-backend") ? "stalled-cycles-backend," : "");
	const int result = add_text(builder, text, ORIGIN_DEFAULT, error);

	free(text);
	return result;
}

static int add_request(struct builder *builder, struct error *error)
{
	const struct event_request *request = builder->request;
	const bool wants_defaults = !event_request_names_events(request);

	if (wants_defaults && add_defaults(builder, error))
		return -1;
	if (wants_defaults && request->more_defaults &&
	    add_text(builder, request->more_defaults, ORIGIN_DEFAULT, error))
		return -1;
	for (size_t i = 0; i < request->text_count; i++) {
		builder->filter = i < request->filter_count ? request->filters[i] : NULL;
		if (add_text(builder, request->texts[i], ORIGIN_TYPED, error))
			return -1;
	}
	builder->filter = NULL;
	for (int i = 0; i < request->detail && i < (int)ARRAY_SIZE(detail_events); i++)
		if (add_text(builder, detail_events[i], ORIGIN_DETAIL, error))
			return -1;
	return 0;
}

static bool same_code(const struct event_encoding *a, const struct event_encoding *b)
{
	return a->variant_count == b->variant_count && !a->filter && !b->filter &&
	       code_equals(&a->variants[0].code, &b->variants[0].code);
}

static void undo_resolver(void *resolver)
{
	resolver_close(resolver);
}

static int build(struct event_list *list, const struct event_request *request,
		 int (*add)(struct builder *builder, struct error *error), struct error *error)
{
	struct builder builder = { .list = list, .request = request };
	int result;
	UNDO_WITHOUT_MEMORY(undo_resolver, &builder.resolver);

	*list = (struct event_list){ .pmus = pmus_discover(request->pmu_directory),
				     .tables = request->tables,
				     .core_type = request->core_types.only };
	builder.resolver = (struct resolver){
		.pmus = list->pmus, .tables = list->tables, .accept = add_event, .context = &builder
	};
	result = add(&builder, error);
	resolver_close(&builder.resolver);
	hashmap_clear(&builder.ungrouped, NULL);
	return result;
}

static int add_only_reference(struct builder *builder, struct error *error)
{
	const char *text = builder->request->reference;
	const struct event_list *list = builder->list;

	if (add_text(builder, text, ORIGIN_REFERENCE, error))
		return -1;
	if (list->count != 1) {
		error_usage(error, "%s takes one event, and '%.200s' names %zu",
			    owner.names.reference, text, list->count);
		return error_hint(error, "name the one that best tracks the work, such as cycles");
	}
	if (!list->infos[0].has_counter) {
		error_usage(error, "%s needs an event that has a counter, and '%.200s' has none",
			    owner.names.reference, text);
		return error_hint(error, "name one that tracks the work, such as cycles");
	}
	return 0;
}

/* A member of a group cannot be pinned without the rest. */
static int find_ungrouped(const struct event_list *list, const struct event_list *wanted)
{
	for (size_t i = 0; wanted->count && i < list->count; i++)
		if (!list->encodings[i]->is_in_braces &&
		    same_code(list->encodings[i], wanted->encodings[0]) &&
		    list->infos[i].filter == wanted->infos[0].filter)
			return (int)i;
	return -1;
}

static int add_reference(struct builder *builder, struct error *error)
{
	struct event_list *list = builder->list, wanted;
	const int result = build(&wanted, builder->request, add_only_reference, error);
	int index = result ? -1 : find_ungrouped(list, &wanted);

	event_list_free(&wanted);
	if (result)
		return -1;
	if (index < 0) {
		if (add_text(builder, builder->request->reference, ORIGIN_REFERENCE, error))
			return -1;
		index = (int)list->count - 1;
	}
	list->encodings[index]->is_pinned = true;
	list->infos[index].is_reference = true;
	return 0;
}

static int add_leader(void *builder, const char *text, struct error *error)
{
	return add_text(builder, text, ORIGIN_LEADER, error);
}

static int add_input(void *builder, const char *text, struct error *error)
{
	return add_text(builder, text, ORIGIN_METRIC, error);
}

static int add_waits(struct builder *builder, struct error *error)
{
	const enum implied_waits implied = builder->request->implied;
	const enum event_input end = implied == IMPLIES_CPU_WAITS ? INPUT_DISK_WAIT : INPUT_COUNT;

	if (!implied)
		return 0;
	if (implied == IMPLIES_STATES && add_text(builder, "task-clock", ORIGIN_IMPLIED, error))
		return -1;
	for (enum event_input input = INPUT_FIRST_WAIT; input < end; input++)
		if (add_text(builder, task_events[input].name, ORIGIN_IMPLIED, error))
			return -1;
	return 0;
}

static int add_all(struct builder *builder, struct error *error)
{
	if (add_request(builder, error) ||
	    (builder->request->reference && add_reference(builder, error)) ||
	    metrics_bring_inputs(builder->list, &builder->request->metrics, add_input, builder,
				 error) ||
	    topdown_groups_form(builder->list, add_leader, builder, error))
		return -1;
	return add_waits(builder, error);
}

int event_list_parse(struct event_list *list, const struct event_request *request,
		     struct error *error)
{
	return build(list, request, add_all, error) ? -1 : tracepoints_settle(list, request, error);
}

/* By canonical name. Failing that, "cycles" also means "cycles:u". */
static int find_spelling(const struct event_list *list, const struct event_list *wanted)
{
	const int found = find_name(list, wanted->infos[0].canonical, canonical_of);

	if (found >= 0 || (wanted->infos[0].filter & MODIFIERS_THAT_FILTER))
		return found;
	for (size_t i = 0; i < list->count; i++)
		if (list->encodings[i] && same_code(list->encodings[i], wanted->encodings[0]))
			return (int)i;
	return -1;
}

int event_list_find(const struct event_list *list, const char *name)
{
	const struct event_request request = {
		.texts = &name,
		.text_count = 1,
		.pmu_directory = list->pmus ? list->pmus->directory : NULL,
		.tables = list->tables,
		.core_types.only = list->core_type,
	};
	int found = find_name(list, name, key_of);
	struct event_list wanted;
	struct error ignored;

	for (size_t i = 0; i < list->count && found < 0; i++)
		if (!strcasecmp(list->infos[i].key, name))
			found = (int)i;
	if (found >= 0)
		return found;
	if (!build(&wanted, &request, add_request, &ignored) && wanted.count == 1)
		found = find_spelling(list, &wanted);
	event_list_free(&wanted);
	return found;
}
