/* SPDX-License-Identifier: MIT */
/* What the table and top show of waits, beyond numbers: a bar, a holder, and who waits most. */
#ifndef BPFSTAT_REPORT_TABLE_WAITS_H
#define BPFSTAT_REPORT_TABLE_WAITS_H

#include "report/table/notes.h"

/* These three are for the caller to free. The holder is untrusted. */
char *waits_bar(const struct report *report, const struct row *row);
char *waits_bar_legend(void);
char *waits_main_holder(const struct report *report, const struct row *row);

/* The total's times, which a table of shares does not have. */
void notes_on_states(struct notes *notes, const struct report *report, bool has_bars);
/* The row that waits most for a CPU, and why. */
void notes_on_longest_wait(struct notes *notes, const struct report *report);

#endif
