// SPDX-License-Identifier: MIT
#include "report/prometheus/series_row.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define HALF_LIFE_NS (NS_PER_SECOND * 30)

struct series_row *series_row_new(enum series_row_kind kind, enum level level,
				  const struct labels *labels)
{
	const char *cgroup = labels->cgroup ? labels->cgroup : "";
	const size_t size = strlen(cgroup) + 1;
	struct series_row *row = xcalloc(1, sizeof(*row) + size);

	row->kind = kind;
	row->level = level;
	row->labels = *labels;
	row->labels.cgroup = memcpy(row->cgroup, cgroup, size);
	return row;
}

void series_row_free(struct series_row *row)
{
	row_free(row->interval);
	free(row->values);
	free(row);
}

void series_rows_add(struct series_rows *list, struct series_row *row)
{
	list->rows =
		xreserve(list->rows, &list->capacity, list->count + 1, sizeof(struct series_row *));
	list->rows[list->count++] = row;
}

void series_row_charge(struct series_row *row, const struct row *earned, size_t event_count,
		       uint64_t now_ns)
{
	if (!row->interval)
		row->interval = row_new(earned->kind, event_count);
	row_add_row(row->interval, earned, event_count);
	row->weight_ns = add_saturating(series_row_weight(row, now_ns), earned->on_cpu_ns);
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
