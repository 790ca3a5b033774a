// SPDX-License-Identifier: MIT
#include "report/prometheus/series_row.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define HALF_LIFE_NS (NS_PER_SECOND * 30)
/* A shorter name, such as "db", is in a path of hexadecimal digits by chance. */
#define SHORTEST_ID 12

struct series_row *series_row_new(enum series_row_kind kind, enum level level,
				  const struct labels *labels)
{
	const char *cgroup = labels->cgroup ? labels->cgroup : "";
	const size_t size = strlen(cgroup) + 1;
	struct series_row *row = xcalloc(1, sizeof(*row) + size);

	row->kind = kind;
	row->level = level;
	row->labels = *labels;
	label_set_hold(labels->set);
	row->labels.cgroup = memcpy(row->cgroup, cgroup, size);
	return row;
}

void series_row_free(struct series_row *row)
{
	label_set_release(row->labels.set);
	row_free(row->interval);
	free(row->values);
	neighbours_free(row->neighbours);
	free(row);
}

void series_rows_add(struct series_rows *list, struct series_row *row)
{
	list->rows =
		xreserve(list->rows, &list->capacity, list->count + 1, sizeof(struct series_row *));
	list->rows[list->count++] = row;
}

/* Until its name is found, a container has a part of its cgroup's path, and a pod no namespace. */
static int count_names(const char *cgroup, const struct label_set *set)
{
	const char *const *texts = label_set_values(set)->texts;
	const char *container = texts[LABEL_CONTAINER];
	const bool is_named =
		container && (strlen(container) < SHORTEST_ID || !strstr(cgroup, container));

	return is_named + !!texts[LABEL_NAMESPACE];
}

void series_row_learn_owners(struct series_row *row, struct label_set *set)
{
	struct label_set **held = &row->labels.set;

	if (!*held || count_names(row->cgroup, set) > count_names(row->cgroup, *held))
		label_set_assign(held, set);
}

void series_row_charge(struct series_row *row, const struct row *earned, size_t event_count)
{
	if (!row->interval)
		row->interval = row_new(earned->kind, event_count);
	row_add_row(row->interval, earned, event_count);
}

void series_row_add_weight(struct series_row *row, uint64_t on_cpu_ns, uint64_t now_ns)
{
	row->weight_ns = add_saturating(series_row_weight(row, now_ns), on_cpu_ns);
	row->weighed_ns = now_ns;
}

/* All rows are halved at the same moments, so equal use gives equal weights. */
uint64_t series_row_weight(const struct series_row *row, uint64_t now_ns)
{
	const uint64_t halvings = now_ns / HALF_LIFE_NS - row->weighed_ns / HALF_LIFE_NS;

	return halvings < 64 ? row->weight_ns >> halvings : 0;
}

bool series_row_is_delivered(const struct series_row *row, const struct audience *audience)
{
	const struct series_values *values = row->values;

	return !values->changed || (values->changed <= audience->everyone.edition &&
				    values->born <= audience->everyone.born_by);
}

/* A starved thread has little CPU time, and long waits. */
static bool is_trivial(const struct series_values *values, const struct event_set *events)
{
	for (size_t i = 0; i < events->count; i++)
		if (events->infos[i].is_time && values->events[i].count > SERIES_TRIVIAL_NS)
			return false;
	return values->on_cpu_ns <= SERIES_TRIVIAL_NS;
}

/* A large total that a scraper has seen never goes to [other]: that would be CPUs nobody used. */
enum departure series_row_departure(const struct series_row *row, const struct event_set *events,
				    const struct audience *audience)
{
	if (is_trivial(row->values, events) || row->values->born > audience->anyone_born_by)
		return DEPARTURE_MERGE;
	return series_row_is_delivered(row, audience) ? DEPARTURE_DROP : DEPARTURE_LATER;
}
