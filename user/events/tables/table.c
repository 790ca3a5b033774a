// SPDX-License-Identifier: MIT
#include "events/tables/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/letters.h"
#include "base/memory.h"
#include "events/tables/groups.h"

/* A CPU has few types of core, and one name for an uncore PMU is enough to refuse it by. */
#define NAMESAKE_LIMIT 8

struct key {
	char text[TABLE_NAME_LIMIT + 1];
	size_t size;
};

static bool make_key(struct key *key, const char *name, const char *pmu)
{
	key->size = (size_t)snprintf(key->text, sizeof(key->text), "%s%s%s", name, pmu ? "\n" : "",
				     pmu ? pmu : "");
	lower_case(key->text);
	return *name && key->size < sizeof(key->text);
}

static void *keep(struct table *table, void *block)
{
	table->blocks = xreserve(table->blocks, &table->block_capacity, table->block_count + 1,
				 sizeof(*table->blocks));
	return table->blocks[table->block_count++] = block;
}

static const char *copy(struct table *table, const char *text)
{
	return text ? keep(table, xstrdup(text)) : NULL;
}

static struct table_event *copy_event(struct table *table, const struct table_event *event,
				      const char *name)
{
	struct table_event *kept = keep(table, xcalloc(1, sizeof(*kept)));

	*kept = *event;
	kept->name = copy(table, name);
	kept->pmu = copy(table, event->pmu);
	kept->terms = copy(table, event->terms);
	kept->flaw = copy(table, event->flaw);
	kept->description = copy(table, event->description);
	kept->unit = copy(table, event->unit);
	kept->namesake = NULL;
	return kept;
}

static void add_namesake(struct table *table, struct table_event *known,
			 const struct table_event *event)
{
	for (size_t count = 1; !is_same_text(known->pmu, event->pmu); count++) {
		if (count == NAMESAKE_LIMIT)
			return;
		if (!known->namesake) {
			known->namesake = copy_event(table, event, known->name);
			return;
		}
		known = known->namesake;
	}
	if (!is_same_text(known->terms, event->terms))
		known->flaw = "it has two different codes";
}

void table_add_event(struct table *table, const struct table_event *event)
{
	struct table_event *first;
	struct key key;

	if (!make_key(&key, event->name, NULL))
		return;
	first = hashmap_get(&table->events_by_name, key.text, key.size);
	if (first) {
		add_namesake(table, first, event);
		return;
	}
	first = copy_event(table, event, key.text);
	hashmap_put(&table->events_by_name, key.text, key.size, first);
	table->events = xreserve(table->events, &table->event_capacity, table->event_count + 1,
				 sizeof(struct table_event *));
	table->events[table->event_count++] = first;
}

/* The result has no blanks around a name, no empty name and none twice. */
static void join_groups(struct metric_definition *metric, const char *more)
{
	char joined[TABLE_GROUPS_LIMIT + 1];
	size_t used = (size_t)snprintf(joined, sizeof(joined), "%s",
				       metric->groups ? metric->groups : "");

	for (size_t length; *(more += strspn(more, METRIC_GROUP_SEPARATOR " ")); more += length) {
		length = strcspn(more, METRIC_GROUP_SEPARATOR);
		while (more[length - 1] == ' ')
			length--;
		if (used + 1 + length < sizeof(joined) && !metric_groups_have(joined, more, length))
			used += (size_t)sprintf(joined + used, "%s%.*s",
						used ? METRIC_GROUP_SEPARATOR : "", (int)length,
						more);
	}
	free((char *)metric->groups);
	metric->groups = used ? xstrdup(joined) : NULL;
}

static size_t *append_metric(struct table *table, const struct metric_definition *metric)
{
	size_t *index = keep(table, xcalloc(1, sizeof(*index)));

	*index = table->metric_count++;
	table->metrics = xreserve(table->metrics, &table->metric_capacity, table->metric_count,
				  sizeof(*metric));
	table->metrics[*index] = (struct metric_definition){
		.name = copy(table, metric->name),
		.expression = copy(table, metric->expression),
		.description = copy(table, metric->description),
		.unit = copy(table, metric->unit),
		.scale = metric->scale,
		.pmu = copy(table, metric->pmu),
		.is_ungrouped = metric->is_ungrouped,
	};
	return index;
}

void table_add_metric(struct table *table, const struct metric_definition *metric)
{
	struct key key;
	size_t *index;

	if (!make_key(&key, metric->name, metric->pmu))
		return;
	index = hashmap_get(&table->metrics_by_name, key.text, key.size);
	if (!index) {
		index = append_metric(table, metric);
		hashmap_put(&table->metrics_by_name, key.text, key.size, index);
	}
	if (metric->groups)
		join_groups(&table->metrics[*index], metric->groups);
}

void table_describe_group(struct table *table, const char *name, const char *description)
{
	struct key key;

	if (make_key(&key, name, NULL) && !table_group_description(table, name))
		hashmap_put(&table->group_descriptions, key.text, key.size,
			    keep(table, xstrdup(description)));
}

static const void *find(const struct hashmap *map, const char *name)
{
	struct key key;

	return make_key(&key, name, NULL) ? hashmap_get(map, key.text, key.size) : NULL;
}

const struct table_event *table_find_event(const struct table *table, const char *name)
{
	return find(&table->events_by_name, name);
}

const char *table_group_description(const struct table *table, const char *name)
{
	return find(&table->group_descriptions, name);
}

bool table_is_empty(const struct table *table)
{
	return !table->event_count && !table->metric_count;
}

void table_free(struct table *table)
{
	for (size_t i = 0; i < table->block_count; i++)
		free(table->blocks[i]);
	for (size_t i = 0; i < table->metric_count; i++)
		free((char *)table->metrics[i].groups);
	hashmap_clear(&table->events_by_name, NULL);
	hashmap_clear(&table->metrics_by_name, NULL);
	hashmap_clear(&table->group_descriptions, NULL);
	free(table->blocks);
	free(table->events);
	free(table->metrics);
	*table = (struct table){ 0 };
}
