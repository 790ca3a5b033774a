/* SPDX-License-Identifier: MIT */
/*
 * Adds up any number of snapshots into the report of one period, in one view or several. Each
 * share of a thread is scaled once, over the whole period, and goes by its names at the end.
 * Memory grows with live threads and with the views' rows.
 */
#ifndef BPFSTAT_MODEL_ROWS_ACCUMULATOR_H
#define BPFSTAT_MODEL_ROWS_ACCUMULATOR_H

#include "model/readings/measurement.h"
#include "model/rows/report.h"
#include "model/rows/view.h"
#include "model/snapshot.h"

struct accumulator;

/* Copies both structs. What they point to must outlive the accumulator and its reports. */
struct accumulator *accumulator_new(const struct event_set *events, const struct view *view);
/* Before the first snapshot: the same period in one more view. */
void accumulator_add_view(struct accumulator *accumulator, const struct view *view);
/*
 * Unless a view has sleepers or counts who is alive, a sleep is charged only once it ends. From
 * this call on, each period has its part. The first has all that was put off.
 */
void accumulator_list_sleepers(struct accumulator *accumulator);
void accumulator_free(struct accumulator *accumulator);

/* Keeps nothing that the snapshot points to. It saves work to say if the period ends now. */
void accumulator_add(struct accumulator *accumulator, const struct snapshot *snapshot,
		     bool ends_period);

/* The rows that exited threads have made so far in this period, not yet judged. */
const struct report *accumulator_early_rows(const struct accumulator *accumulator);
/* For a caller that has taken those over. The period's total keeps their counts. */
void accumulator_drop_early_rows(struct accumulator *accumulator);

/*
 * With one view, after each run's last snapshot. The next report covers all runs that ended. One
 * that is not whole would pull the mean down, so it counts only if there is no other.
 */
void accumulator_end_run(struct accumulator *accumulator, bool is_whole);

/* Ends the period and starts the next. Each view's report is the caller's, for report_free(). */
void accumulator_reports(struct accumulator *accumulator, struct report **reports);
/* The same for one view. */
struct report *accumulator_report(struct accumulator *accumulator);

#endif
