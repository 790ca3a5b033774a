/* SPDX-License-Identifier: MIT */
/*
 * perf goes event by event, and a packed row can only be unpacked whole. With hundreds of events,
 * doing that for each line would take their number squared.
 */
#ifndef BPFSTAT_REPORT_PERF_TRANSPOSE_H
#define BPFSTAT_REPORT_PERF_TRANSPOSE_H

#include <stdio.h>

#include "model/rows/report.h"

typedef void cell_writer(const void *context, FILE *out, const struct row *row, size_t event);

/* Each event's text of all rows: the largest value first if `sorts`, else in the report's order. */
void transpose_write(FILE *out, const struct report *report, bool sorts, cell_writer *write,
		     const void *context);

#endif
