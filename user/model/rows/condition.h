/* SPDX-License-Identifier: MIT */
/* What a thread must be like to get a row. The others are added up in `other`. */
#ifndef BPFSTAT_MODEL_ROWS_CONDITION_H
#define BPFSTAT_MODEL_ROWS_CONDITION_H

#include "model/rows/dimension.h"

struct condition {
	enum dimension_id key; /* one that is text */
	const char *glob;      /* only an empty one matches a label that is absent */
};

/* The worse, the greater. */
enum match {
	MATCH_YES,
	MATCH_UNKNOWN, /* the label could not be learnt */
	MATCH_NO,
};

enum match condition_judge(const struct condition *condition, const struct labels *labels);
bool comm_matches(const char *glob, const char *comm);

#endif
