/* SPDX-License-Identifier: MIT */
/* What a legend or a tooltip calls a row: "redis-server (412)", "billing, alice". */
#ifndef BPFSTAT_REPORT_HTML_ROW_NAME_H
#define BPFSTAT_REPORT_HTML_ROW_NAME_H

#include "model/rows/report.h"
#include "report/table/gist.h"

/* Zeroed at first. The caller frees `text`. */
struct row_name {
	char *text; /* whole, and untrusted */
	int32_t id; /* of a thread or a process; else 0 */
	bool is_command;
};

void row_name_set(struct row_name *name, const struct report *report, const struct row *row);
/* Cut short, for the caller to free. A command keeps the words that tell it from its peers. */
char *row_name_fit(const struct row_name *name, const struct gist_peers *peers);

#endif
