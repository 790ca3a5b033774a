/* SPDX-License-Identifier: MIT */
/* The value of a ratio in one row, with its status and its margin. */
#ifndef BPFSTAT_MODEL_METRICS_EVALUATION_H
#define BPFSTAT_MODEL_METRICS_EVALUATION_H

#include "model/metrics/ratio.h"
#include "model/rows/row.h"

/* As in the row's report. */
struct ratio_period {
	uint64_t period_ns;
	uint64_t counted_ns;
	uint64_t runs;
};

enum ratio_state {
	RATIO_MEASURED, /* exact, or over the part of the time in which its group counted */
	RATIO_ESTIMATE,
	RATIO_UNDEFINED, /* a divisor is zero or covers other cores, or time was lost: no value */
	RATIO_LEFT_OUT,  /* an input is null: no value */
};

struct ratio_result {
	enum ratio_state state;
	double value;  /* finite if there is one. The definition's scale is not applied */
	double margin; /* how far that may be from the truth; NAN if that cannot be told */
	/* The worst of its inputs'. If it is left out, that of `null_event`. */
	enum status status;
	int null_event;
};

/* Of a judged row. Over several runs, it is the ratio of the means. */
struct ratio_result ratio_evaluate(const struct ratio *ratio, const struct row *row,
				   const struct ratio_period *period);

static inline bool ratio_has_value(const struct ratio_result *result)
{
	return result->state == RATIO_MEASURED || result->state == RATIO_ESTIMATE;
}

#endif
