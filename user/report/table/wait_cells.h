/* SPDX-License-Identifier: MIT */
/* What the table and top show of a row's waits, beyond numbers. All is for the caller to free. */
#ifndef BPFSTAT_REPORT_TABLE_WAIT_CELLS_H
#define BPFSTAT_REPORT_TABLE_WAIT_CELLS_H

#include "model/rows/report.h"

char *waits_bar(const struct report *report, const struct row *row);
char *waits_bar_legend(void);

/* These two are untrusted. The second has the holder's share too, after `mark`. */
char *waits_holder_name(const struct report *report, const struct holder *holder);
char *waits_main_holder(const struct report *report, const struct row *row, const char *mark);

#endif
