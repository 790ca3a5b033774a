/* SPDX-License-Identifier: MIT */
/* A report under construction, whose rows can be found by what they stand for. */
#ifndef BPFSTAT_MODEL_ROWS_ROW_INDEX_H
#define BPFSTAT_MODEL_ROWS_ROW_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/hashmap.h"
#include "model/rows/report.h"

/* A row, and what is needed only while members join it. */
struct indexed_row {
	struct row *row;
	uint64_t last_member; /* so that a thread with several shares counts once */
	bool has_leader;      /* a process's first thread was seen */
};

struct row_index {
	struct report *report;
	struct hashmap rows;
	size_t capacity; /* of the report's rows */
};

void row_index_open(struct row_index *index, const struct event_set *events,
		    const struct view *view);
/* Hands the report to the caller. */
struct report *row_index_close(struct row_index *index);

/* The row that stands for the same as `like`. If there is none, an empty one with its names. */
struct indexed_row *row_index_get(struct row_index *index, const struct row *like);
/* The row of the cgroup whose path is the first `length` bytes of `path`, or NULL. */
struct indexed_row *row_index_find_cgroup(const struct row_index *index, const char *path,
					  size_t length);
/* The report's `other`, `idle` or `unattributed`, which is made if need be. */
struct row *row_index_special(struct row_index *index, enum row_kind kind);

#endif
