/* SPDX-License-Identifier: MIT */
/* Which rows an opened row and a filter keep. */
#ifndef BPFSTAT_COMMANDS_TOP_SELECTION_H
#define BPFSTAT_COMMANDS_TOP_SELECTION_H

#include "model/rows/report.h"

/* Whether a thread or a process is part of `parent`, which is a row of `view`. */
bool row_belongs_to(const struct row *row, const struct row *parent, const struct view *view);
/* A thread or a process passes by any of its labels, shown or not. */
bool row_passes(const struct row *row, const struct view *view, const char *filter);
/* Whether any of its threads ran, or waited to. */
bool row_was_runnable(const struct report *report, const struct row *row);

#endif
