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
	uint64_t last_runner;
	size_t position; /* among the report's rows */
	bool has_leader; /* a process's first thread was seen */
};

struct row_index {
	struct report *report;
	struct hashmap rows;
	struct row_key key;      /* of the row that was last asked for */
	size_t capacity;         /* of the report's rows */
	struct report *finished; /* the rows that were packed, or are past the limit; or NULL */
};

void row_index_open(struct row_index *index, const struct event_set *events,
		    const struct view *view);
/* Hands the report to the caller. */
struct report *row_index_close(struct row_index *index);

/* The row that these labels belong in, which is made if need be. */
struct indexed_row *row_index_get(struct row_index *index, const struct labels *labels);
/* The same, or NULL. */
struct indexed_row *row_index_find(struct row_index *index, const struct labels *labels);
/* Nothing more will join the row that was last asked for, so it is packed or added to `other`. */
void row_index_finish(struct row_index *index, struct indexed_row *indexed);
/* Frees the rows so far, but for the special ones. */
void row_index_clear(struct row_index *index);
/* The row of the cgroup whose path is the first `length` bytes of `path`, or NULL. */
struct indexed_row *row_index_find_cgroup(const struct row_index *index, const char *path,
					  size_t length);
/* The report's `other`, `idle` or `unattributed`, which is made if need be. */
struct row *row_index_special(struct row_index *index, enum row_kind kind);

#endif
