/* SPDX-License-Identifier: MIT */
/* A comparison as a table: a block for each event, with before, after and the change in each row.
 */
#ifndef BPFSTAT_REPORT_TABLE_CHANGES_H
#define BPFSTAT_REPORT_TABLE_CHANGES_H

#include <stdio.h>

#include "model/comparison/comparison.h"

#define MARK_EXCEEDS_NOISE "*"

void changes_print(FILE *out, const struct comparison *comparison, size_t width);

#endif
