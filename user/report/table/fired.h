/* SPDX-License-Identifier: MIT */
/* Of more tracepoints than fit as columns: those that fired, row by row, the most frequent first.
 */
#ifndef BPFSTAT_REPORT_TABLE_FIRED_H
#define BPFSTAT_REPORT_TABLE_FIRED_H

#include <stdio.h>

#include "model/rows/report.h"

/* Prints nothing unless the report has so many. */
void fired_print(FILE *out, const struct report *report, size_t width);

#endif
