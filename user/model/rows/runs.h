/* SPDX-License-Identifier: MIT */
/* For -r: adds up the reports of several runs, and keeps how each value varied. */
#ifndef BPFSTAT_MODEL_ROWS_RUNS_H
#define BPFSTAT_MODEL_ROWS_RUNS_H

#include "model/rows/report.h"
#include "model/rows/row_index.h"

/* `run` is judged, has all its rows unpacked, and has the view and the events of `runs`. */
void runs_add(struct row_index *runs, const struct report *run);

#endif
