/* SPDX-License-Identifier: MIT */
/* A number with its mark and its margin, as people read it. */
#ifndef BPFSTAT_REPORT_TABLE_FIGURE_H
#define BPFSTAT_REPORT_TABLE_FIGURE_H

#include "model/metrics/evaluation.h"
#include "report/table/quantity.h"

#define MARK_SCALED "~"
#define MARK_APPROXIMATE "?"
#define MARK_NULL "-"

/* Counts below this are shown to the last digit. */
#define EXACT_LIMIT 10000000

/* What comes before a margin: the plus-minus sign, if the locale has it. */
const char *figure_margin_sign(void);

/* A number as it is shown, and how far it may be from the truth, in the same unit. */
struct figure {
	struct quantity shown;
	enum status status;
	double margin; /* NAN if unknown */
	double count;  /* of which an estimate's margin is shown as a part; 0 for a ratio */
	bool is_time;
};

/* With its mark and its margin, for the caller to free. */
char *figure_text(const struct figure *figure, bool compact);
bool figure_is_marked(const struct figure *figure);
/* Whether it is marked as approximate. */
bool figure_shows_doubt(const struct figure *figure);

/* In the ratio's unit. The result has a value. */
struct figure figure_of_ratio(const struct ratio *ratio, const struct ratio_result *result);

#endif
