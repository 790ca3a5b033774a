// SPDX-License-Identifier: MIT
#include "model/rows/row_index.h"

#include <stdlib.h>

#include "base/memory.h"

/* Sorting is spread over at least so many rows. */
#define ROWS_PER_SORT 1024

void row_index_open(struct row_index *index, const struct event_set *events,
		    const struct view *view)
{
	*index = (struct row_index){ .report = report_new(events, view) };
}

/* A process can have a row only for its name, or its end. */
static void pack(struct report *finished, struct row *row)
{
	const size_t limit = finished->view.limit;

	if (row->members || row->kind != ROW_PROCESS) {
		packed_rows_add(finished->packed, row);
		finished->row_count++;
	}
	row_free(row);
	/* A ratio's order can depend on the length of the period, which is not known yet. */
	if (limit && finished->row_count >= 2 * limit + ROWS_PER_SORT &&
	    finished->view.sort_event < SORT_BY_RATIO) {
		report_sort(finished, finished->view.sort_event);
		report_apply_limit(finished);
	}
}

/* A report's rows are all packed, or none is. */
static void take_finished_rows(struct row_index *index)
{
	struct report *report = index->report, *finished = index->finished;

	for (size_t i = 0; i < report->row_count; i++)
		pack(finished, report->rows[i]);
	report->packed = finished->packed;
	report->row_count = finished->row_count;
	report->rows_over_limit = finished->rows_over_limit;
	if (finished->other)
		row_add_row(row_index_special(index, ROW_OTHER), finished->other,
			    report->events.count);
	finished->packed = NULL;
	finished->row_count = 0;
	report_free(finished);
}

struct report *row_index_close(struct row_index *index)
{
	struct report *report = index->report;

	if (index->finished)
		take_finished_rows(index);
	hashmap_clear(&index->rows, free);
	free(index->key.bytes);
	*index = (struct row_index){ 0 };
	return report;
}

struct indexed_row *row_index_find(struct row_index *index, const struct labels *labels)
{
	const struct view *view = &index->report->view;

	row_key_make(&index->key, view_dimensions(view), labels, view->fold);
	return hashmap_get(&index->rows, index->key.bytes, index->key.size);
}

struct indexed_row *row_index_get(struct row_index *index, const struct labels *labels)
{
	struct report *report = index->report;
	struct row_key *key = &index->key;
	struct indexed_row *indexed = row_index_find(index, labels);

	if (indexed)
		return indexed;
	indexed = xcalloc(1, sizeof(*indexed));
	indexed->row = row_new(view_row_kind(&report->view), report->events.count);
	row_set_labels(indexed->row, &key->labels);
	hashmap_put(&index->rows, key->bytes, key->size, indexed);
	report->rows = xreserve(report->rows, &index->capacity, report->row_count + 1,
				sizeof(struct row *));
	indexed->position = report->row_count++;
	report->rows[indexed->position] = indexed->row;
	return indexed;
}

void row_index_finish(struct row_index *index, struct indexed_row *indexed)
{
	struct report *report = index->report;
	struct row *last = report->rows[--report->row_count];

	hashmap_remove(&index->rows, index->key.bytes, index->key.size);
	if (last != indexed->row) {
		const struct labels labels = row_labels(last);

		row_index_find(index, &labels)->position = indexed->position;
		report->rows[indexed->position] = last;
	}
	if (!index->finished) {
		index->finished = report_new(&report->events, &report->view);
		index->finished->packed = packed_rows_new(last->kind, report->events.count);
	}
	pack(index->finished, indexed->row);
	free(indexed);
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
