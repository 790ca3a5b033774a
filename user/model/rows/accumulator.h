/* SPDX-License-Identifier: MIT */
/*
 * Adds up any number of snapshots into the report of one period, in one view. Each thread is
 * scaled once, over the whole period. Memory grows with live threads and with the view's rows.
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
void accumulator_free(struct accumulator *accumulator);

/* Keeps nothing that the snapshot points to. */
void accumulator_add(struct accumulator *accumulator, const struct snapshot *snapshot);

/* For -r, after each run's last snapshot. The next report then covers all runs that ended. */
void accumulator_end_run(struct accumulator *accumulator);

/* Ends the period and starts the next. The report is the caller's, for report_free(). */
struct report *accumulator_report(struct accumulator *accumulator);

#endif
