/* SPDX-License-Identifier: MIT */
/* A ratio as people read it. */
#ifndef BPFSTAT_REPORT_TABLE_RATIO_FIGURE_H
#define BPFSTAT_REPORT_TABLE_RATIO_FIGURE_H

#include "report/table/cell.h"

/* In the ratio's unit. The result has a value. */
struct figure ratio_figure_of(const struct ratio *ratio, const struct ratio_result *result);

#endif
