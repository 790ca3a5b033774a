/* SPDX-License-Identifier: MIT */
/*
 * Finished rows of threads or processes, in a few dozen bytes each. A period can have far more of
 * them than ever live at once.
 */
#ifndef BPFSTAT_MODEL_ROWS_PACKED_ROWS_H
#define BPFSTAT_MODEL_ROWS_PACKED_ROWS_H

#include "model/rows/row.h"

struct packed_rows;

struct packed_rows *packed_rows_new(enum row_kind kind, size_t event_count);
void packed_rows_free(struct packed_rows *rows);

/* Keeps a copy of all but the row's judgement and spreads. */
void packed_rows_add(struct packed_rows *rows, const struct row *row);
/* Not judged, and valid until the next call. */
struct row *packed_rows_get(struct packed_rows *rows, size_t index);
/* Row `order[i]` becomes row i. */
void packed_rows_reorder(struct packed_rows *rows, const uint32_t *order);

#endif
