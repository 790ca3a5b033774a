// SPDX-License-Identifier: MIT
#include "model/rows/row_index.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

struct key {
	const void *bytes;
	size_t size;
};

_Static_assert(sizeof(struct process_key) == 16, "padding would make equal keys differ");
_Static_assert(offsetof(struct cpu_place, core) ==
		       offsetof(struct cpu_place, socket) + 2 * sizeof(int),
	       "a core's key is its socket, die and core");

static struct key key_of(const struct row *row)
{
	switch (row->kind) {
	case ROW_THREAD:
		return (struct key){ &row->identity.serial, sizeof(row->identity.serial) };
	case ROW_PROCESS:
		return (struct key){ &row->identity.process, sizeof(row->identity.process) };
	case ROW_COMM:
		return (struct key){ row->identity.comm, strlen(row->identity.comm) };
	case ROW_CGROUP:
		return (struct key){ row->cgroup, strlen(row->cgroup) };
	case ROW_CORE:
		return (struct key){ (const char *)&row->place + offsetof(struct cpu_place, socket),
				     3 * sizeof(int) };
	case ROW_SOCKET:
		return (struct key){ &row->place.socket, sizeof(row->place.socket) };
	default:
		return (struct key){ &row->place.cpu, sizeof(row->place.cpu) };
	}
}

void row_index_open(struct row_index *index, const struct event_set *events,
		    const struct view *view)
{
	*index = (struct row_index){ .report = report_new(events, view) };
}

struct report *row_index_close(struct row_index *index)
{
	struct report *report = index->report;

	hashmap_clear(&index->rows, free);
	*index = (struct row_index){ 0 };
	return report;
}

static struct row *append_row(struct row_index *index, const struct row *like)
{
	struct report *report = index->report;
	struct row *row = row_new(like->kind, report->events.count);

	row->identity = like->identity;
	row->cgroup = like->cgroup ? xstrdup(like->cgroup) : NULL;
	row->label = like->label;
	row->place = like->place;
	report->rows = xreserve(report->rows, &index->capacity, report->row_count + 1,
				sizeof(struct row *));
	report->rows[report->row_count++] = row;
	return row;
}

struct indexed_row *row_index_get(struct row_index *index, const struct row *like)
{
	const struct key key = key_of(like);
	struct indexed_row *indexed = hashmap_get(&index->rows, key.bytes, key.size);

	if (indexed)
		return indexed;
	indexed = xcalloc(1, sizeof(*indexed));
	indexed->row = append_row(index, like);
	hashmap_put(&index->rows, key.bytes, key.size, indexed);
	return indexed;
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
