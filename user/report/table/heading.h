/* SPDX-License-Identifier: MIT */
/* A column's heading, in as little width as the table needs. */
#ifndef BPFSTAT_REPORT_TABLE_HEADING_H
#define BPFSTAT_REPORT_TABLE_HEADING_H

#include <stddef.h>

#include "model/rows/report.h"
#include "report/table/cell.h"

#define HEADING_MAX_LINES 3

enum heading_style {
	HEADING_ONE_LINE,
	HEADING_STACKED,
	HEADING_ABBREVIATED, /* and stacked */
};
#define HEADING_STYLES (HEADING_ABBREVIATED + 1)

struct heading {
	char *lines[HEADING_MAX_LINES]; /* safe for a terminal */
	size_t line_count;
	size_t width;
};

void heading_init(struct heading *heading, const struct field *field, const struct report *report,
		  enum heading_style style);
void heading_free(struct heading *heading);

/* "IPC", "branch miss%", "IPC#2". For the caller to free. */
char *heading_of_ratio(const struct ratio *ratio);

#endif
