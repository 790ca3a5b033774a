// SPDX-License-Identifier: MIT
#include "model/rows/row_index.h"

#include <stdlib.h>

#include "base/memory.h"

void row_index_open(struct row_index *index, const struct event_set *events,
		    const struct view *view)
{
	*index = (struct row_index){ .report = report_new(events, view) };
}

struct report *row_index_close(struct row_index *index)
{
	struct report *report = index->report;

	hashmap_clear(&index->rows, free);
	free(index->key.bytes);
	*index = (struct row_index){ 0 };
	return report;
}

struct indexed_row *row_index_get(struct row_index *index, const struct labels *labels)
{
	struct report *report = index->report;
	struct row_key *key = &index->key;
	struct indexed_row *indexed;

	row_key_make(key, view_dimensions(&report->view), labels, report->view.fold);
	indexed = hashmap_get(&index->rows, key->bytes, key->size);
	if (indexed)
		return indexed;
	indexed = xcalloc(1, sizeof(*indexed));
	indexed->row = row_new(view_row_kind(&report->view), report->events.count);
	row_set_labels(indexed->row, &key->labels);
	hashmap_put(&index->rows, key->bytes, key->size, indexed);
	report->rows = xreserve(report->rows, &index->capacity, report->row_count + 1,
				sizeof(struct row *));
	report->rows[report->row_count++] = indexed->row;
	return indexed;
}

void row_index_clear(struct row_index *index)
{
	while (index->report->row_count)
		row_free(index->report->rows[--index->report->row_count]);
	hashmap_clear(&index->rows, free);
}

struct indexed_row *row_index_find_cgroup(const struct row_index *index, const char *path,
					  size_t length)
{
	return hashmap_get(&index->rows, path, length);
}

struct row *row_index_special(struct row_index *index, enum row_kind kind)
{
	struct report *report = index->report;
	struct row **row = &report->other;

	if (kind == ROW_IDLE)
		row = &report->idle;
	else if (kind == ROW_UNATTRIBUTED)
		row = &report->unattributed;
	if (!*row)
		*row = row_new(kind, report->events.count);
	return *row;
}
