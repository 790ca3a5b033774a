// SPDX-License-Identifier: MIT
#include "events/metrics/choice.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "events/core_types.h"
#include "events/metrics/expansion.h"
#include "events/tables/groups.h"
#include "events/tables/tables.h"
#include "model/metrics/builtin.h"

#define EVERY_GROUP "all"

struct chooser {
	struct metric_set *set;
	const struct metric_scope *scope;
	struct core_types only; /* if one core type was chosen */
	struct error *error;
};

int metric_blame(const struct metric_definition *definition, struct error *error)
{
	const struct error why = *error;

	snprintf(error->cause, sizeof(error->cause), "metric '%.100s': %.400s", definition->name,
		 why.cause);
	return -1;
}

int metrics_check_names(const struct event_list *list, struct error *error)
{
	for (size_t i = 0; i < list->count; i++) {
		if (!metric_set_find(&list->metrics, list->infos[i].key))
			continue;
		error_usage(error, "'%.200s' is the name of both a metric and an event",
			    list->infos[i].key);
		return error_hint(error, "give the metric another name");
	}
	return 0;
}

static int check_room(const struct chooser *chooser, const char *name)
{
	if (strlen(name) > METRIC_NAME_LIMIT) {
		error_usage(chooser->error, "its name is longer than %d bytes", METRIC_NAME_LIMIT);
		return error_hint(chooser->error, "shorten it");
	}
	if (chooser->set->count < METRIC_LIMIT)
		return 0;
	error_usage(chooser->error, "a run has %d metrics at most", METRIC_LIMIT);
	return error_hint(chooser->error, "count the rest in another run");
}

static int add(const struct chooser *chooser, const struct known_metric *metric)
{
	struct metric_definition definition = *metric->definition;
	char *name = definition.pmu ? xasprintf("%s/%s/", definition.pmu, definition.name) :
				      xstrdup(definition.name);
	struct expression expression = { 0 };
	int result = 0;

	definition.name = name;
	/* Every report has the time on a CPU. */
	if (!metric_set_find(chooser->set, name) &&
	    strcmp(name, builtin_metrics[RATIO_CPUS_USED].definition.name) != 0) {
		if (check_room(chooser, name) ||
		    metric_expand(&expression, metric, chooser->scope, chooser->error))
			result = metric_blame(&definition, chooser->error);
		else
			metric_set_add(chooser->set, &definition, &expression);
	}
	expression_free(&expression);
	free(name);
	return result;
}

static bool is_of_chosen_type(const struct chooser *chooser,
			      const struct metric_definition *definition)
{
	return !chooser->only.count || !definition->pmu ||
	       !strcmp(definition->pmu, chooser->only.pmus[0]->name);
}

/* How many of that origin are called so, or are in such a group; or -1. */
static int add_from(const struct chooser *chooser, enum metric_origin origin, const char *name)
{
	const bool wants_all =
		!strcmp(name, EVERY_GROUP) && origin != METRIC_BUILTIN && origin != METRIC_OWN;
	struct error *error = chooser->error, refusal;
	struct known_metric metric;
	int found, added = 0, refused = 0;

	for (size_t i = 0; (found = scope_metric_at(chooser->scope, origin, i, &metric, error)) > 0;
	     i++) {
		const bool is_named = metric_is_called(metric.definition, name);

		if (!(is_named || wants_all ||
		      metric_groups_have(metric.definition->groups, name, strlen(name))) ||
		    !is_of_chosen_type(chooser, metric.definition))
			continue;
		if (!add(chooser, &metric))
			added++;
		else if (is_named || chooser->scope->request->wants_whole_groups)
			return -1;
		else if (!refused++)
			refusal = *error;
		else
			log_verbose("%s", error->cause);
	}
	if (found < 0 || (refused && !added))
		return -1;
	if (refused)
		log_warning("%.100s goes without %d of its metrics, such as %s", name, refused,
			    refusal.cause);
	return added;
}

/* As add_from(), of the first origin that has any. */
static int add_called(const struct chooser *chooser, const char *name)
{
	int added = 0;

	for (enum metric_origin origin = 0; !added && origin < METRIC_ORIGIN_COUNT; origin++)
		added = add_from(chooser, origin, name);
	return added;
}

static void offer_names(struct suggestion *suggestion, const struct metric_definition *definition)
{
	char *groups = xstrdup(definition->groups ? definition->groups : ""), *rest = groups;

	suggestion_offer(suggestion, definition->name);
	while (rest)
		suggestion_offer(suggestion, strsep(&rest, METRIC_GROUP_SEPARATOR));
	free(groups);
}

static int refuse_unknown(const struct chooser *chooser, const char *name)
{
	const struct metric_scope *scope = chooser->scope;
	struct suggestion suggestion = { .typed = name };
	struct error *error = chooser->error;
	struct known_metric metric;

	for (enum metric_origin origin = 0; origin < METRIC_ORIGIN_COUNT; origin++)
		for (size_t i = 0; scope_metric_at(scope, origin, i, &metric, error) > 0; i++)
			offer_names(&suggestion, metric.definition);
	error_usage(error, "unknown metric or group '%.200s'", name);
	if (suggestion.best[0])
		return error_hint(error, "did you mean '%s'?", suggestion.best);
	if (scope->recorded)
		return error_hint(
			error,
			"the recording has those that its run was asked for; write out another");
	if (event_tables_obstacle(scope->tables))
		return error_hint(error, "vendors' metrics are unknown because %s",
				  event_tables_obstacle(scope->tables));
	return error_hint(error, "`bpfstat list metric` shows those of this CPU");
}

static int add_name(const struct chooser *chooser, const char *name)
{
	const struct metric_definition *ignored;
	const int added = add_called(chooser, name);
	size_t count;

	if (added)
		return added < 0 ? -1 : 0;
	/* It can say why. */
	if (!chooser->scope->recorded && !strcasecmp(name, "TopdownL1") &&
	    event_tables_topdown(chooser->scope->tables, 1, &ignored, &count, chooser->error))
		return -1;
	return refuse_unknown(chooser, name);
}

/* Deeper levels, and older CPUs, have formulas only in a vendor's table. */
static int add_topdown_groups(const struct chooser *chooser, const struct error *lack)
{
	for (unsigned int level = 1; level <= chooser->scope->request->topdown_level; level++) {
		char group[sizeof("TopdownL4294967295")];
		int added;

		snprintf(group, sizeof(group), "TopdownL%u", level);
		added = add_called(chooser, group);
		if (!added)
			*chooser->error = *lack;
		if (added <= 0)
			return -1;
	}
	return 0;
}

static int add_topdown(const struct chooser *chooser)
{
	const struct metric_scope *scope = chooser->scope;
	const unsigned int level = scope->request->topdown_level;
	const struct metric_definition *definitions;
	struct error lack;
	size_t count;

	if (scope->recorded) {
		error_usage(&lack, "the recording has no top-down metrics of level %u", level);
		error_hint(&lack, "ask for them when recording");
		return add_topdown_groups(chooser, &lack);
	}
	if (event_tables_topdown(scope->tables, level, &definitions, &count, &lack))
		return add_topdown_groups(chooser, &lack);
	for (size_t i = 0; i < count; i++)
		if (is_of_chosen_type(chooser, &definitions[i]) &&
		    add(chooser, &(struct known_metric){ &definitions[i], METRIC_BUILTIN, NULL }))
			return -1;
	return 0;
}

int metrics_choose(struct metric_set *set, const struct metric_scope *scope, struct error *error)
{
	const struct metric_request *request = scope->request;
	const struct event_list *events = scope->events;
	struct chooser chooser = { .set = set, .scope = scope, .error = error };

	if (events->core_type &&
	    core_types_choose(&chooser.only, events->pmus,
			      &(struct core_type_choice){ .only = events->core_type }, error))
		return -1;
	for (size_t i = 0; i < request->own_count; i++)
		if (add(&chooser, &(struct known_metric){ &request->own[i], METRIC_OWN, NULL }))
			return -1;
	if (request->wants_recorded && add_from(&chooser, METRIC_RECORDED, EVERY_GROUP) < 0)
		return -1;
	if (request->topdown_level && add_topdown(&chooser))
		return -1;
	for (size_t i = 0; i < request->name_count; i++)
		if (add_name(&chooser, request->names[i]))
			return -1;
	return 0;
}
