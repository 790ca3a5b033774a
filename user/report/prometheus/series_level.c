// SPDX-License-Identifier: MIT
#include "report/prometheus/series_level.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

_Static_assert(offsetof(struct series_row, cgroup) ==
		       offsetof(struct series_row, labels) + sizeof(struct series_labels),
	       "a row's labels and cgroup are one key");

static const void *identity(const struct series_row *row)
{
	return (const char *)row + offsetof(struct series_row, labels);
}

static size_t identity_size(const struct series_row *row)
{
	return sizeof(row->labels) + strlen(row->cgroup);
}

struct series_row *series_level_join(struct series_level *level, const struct series_labels *labels,
				     const char *cgroup)
{
	const size_t cgroup_size = strlen(cgroup) + 1;
	struct series_row *fresh = xcalloc(1, sizeof(*fresh) + cgroup_size);
	struct series_row *row;

	fresh->labels = *labels;
	memcpy(fresh->cgroup, cgroup, cgroup_size);
	row = hashmap_get(&level->by_identity, identity(fresh), identity_size(fresh));
	if (row) {
		free(fresh);
	} else {
		row = fresh;
		hashmap_put(&level->by_identity, identity(row), identity_size(row), row);
	}
	row->live_threads++;
	return row;
}

static void forget_if_unused(struct series_level *level, struct series_row *row)
{
	if (row->live_threads || row->values)
		return;
	hashmap_remove(&level->by_identity, identity(row), identity_size(row));
	free(row);
}

void series_level_leave(struct series_level *level, struct series_row *row)
{
	row->live_threads--;
	forget_if_unused(level, row);
}

void series_level_show(struct series_level *level, struct series_row *row, size_t event_count,
		       uint64_t now_ns)
{
	row->values = series_values_new(event_count, now_ns);
	level->shown = xreserve(level->shown, &level->shown_capacity, level->shown_count + 1,
				sizeof(struct series_row *));
	level->shown[level->shown_count++] = row;
}

size_t series_level_expire(struct series_level *level, uint64_t since_ns)
{
	const size_t count = level->shown_count;

	level->shown_count = 0;
	for (size_t i = 0; i < count; i++) {
		struct series_row *row = level->shown[i];

		if (row->kind != SERIES_ROW_THREADS || row->values->has_unserved ||
		    row->values->last_run_ns > since_ns) {
			level->shown[level->shown_count++] = row;
			continue;
		}
		series_values_free(row->values);
		row->values = NULL;
		forget_if_unused(level, row);
	}
	return count - level->shown_count;
}

void series_level_free(struct series_level *level)
{
	for (size_t i = 0; i < level->shown_count; i++)
		series_values_free(level->shown[i]->values);
	free(level->shown);
	hashmap_clear(&level->by_identity, free);
}
