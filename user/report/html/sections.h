/* SPDX-License-Identifier: MIT */
/* The parts of a page. Each writes nothing if the run has nothing for it. */
#ifndef BPFSTAT_REPORT_HTML_SECTIONS_H
#define BPFSTAT_REPORT_HTML_SECTIONS_H

#include "report/html/chart.h"
#include "report/table/columns.h"

void section_rows(struct chart *chart, const struct report *summary);
void section_phases(struct chart *chart, const struct report *summary);
/* IPC, and coverage. */
void section_counters(struct chart *chart, const struct report *summary);
void section_table(FILE *out, const struct tracks *tracks, const struct report *summary,
		   const struct column_options *options);

#endif
