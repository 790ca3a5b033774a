/* SPDX-License-Identifier: MIT */
/* What the table says of waits below its rows. */
#ifndef BPFSTAT_REPORT_TABLE_WAIT_NOTES_H
#define BPFSTAT_REPORT_TABLE_WAIT_NOTES_H

#include "report/table/notes.h"

/* The total's times, which a table of shares does not have. */
void notes_on_states(struct notes *notes, const struct report *report, bool has_bars);
/* The row that waits most for a CPU, and why. */
void notes_on_longest_wait(struct notes *notes, const struct report *report);

#endif
