/* SPDX-License-Identifier: MIT */
/*
 * The sum of one view's reports so far, in bounded memory. A row has all that was ever its own, or
 * else all of that is in `other`. Each period is scaled on its own.
 */
#ifndef BPFSTAT_MODEL_ROWS_CUMULATION_H
#define BPFSTAT_MODEL_ROWS_CUMULATION_H

#include "model/rows/row_index.h"

/* Of the rows that have exited, so many of the largest by each event are kept. */
#define CUMULATION_KEPT_EXITS 256
/* Where events are many, and rows large: the largest by each, and so many by their time. */
#define CUMULATION_KEPT_LARGE_EXITS 64
/* The most rows that may still grow, besides two for each live thread. */
#define CUMULATION_OPEN_ROWS 16384

/* A zeroed struct is empty. */
struct cumulation {
	struct row_index index;
	uint64_t periods;
	size_t exited_rows;
	size_t open_row_limit;
	bool is_full; /* for good: a row that was let in later would lack its past */
};

/* The period's rows must not be packed. */
void cumulation_add(struct cumulation *cumulation, const struct report *period);
/* After a period at least: adds counts that the periods so far lacked. */
void cumulation_amend(struct cumulation *cumulation, const struct report *arrears);
/* The same. A judged copy, for report_free(). */
struct report *cumulation_report(const struct cumulation *cumulation);
void cumulation_free(struct cumulation *cumulation);

#endif
