/* SPDX-License-Identifier: MIT */
/* Rows that a comparison needs and a report lacks. Each is judged, and for the caller to free. */
#ifndef BPFSTAT_MODEL_COMPARISON_DERIVED_ROWS_H
#define BPFSTAT_MODEL_COMPARISON_DERIVED_ROWS_H

#include "model/comparison/change.h"

/* Stands for a row of another report: 0 where it would have been counted, and null elsewhere. */
struct row *absent_row_new(const struct report *report, const struct row *like);

/* Whether the total includes the idle task. */
bool report_counts_idle(const struct report *report);
/* The total less the idle task. It has only values, margins and statuses. */
struct row *busy_row_new(const struct report *report);
/* Use this for such a row, which has no spreads. */
struct mean mean_of_busy_row(const struct report *report, const struct row *busy, size_t event);

#endif
