/* SPDX-License-Identifier: MIT */
/* How a value varied over the runs of -r. A run in which a row did not appear counts as 0. */
#ifndef BPFSTAT_MODEL_READINGS_SPREAD_H
#define BPFSTAT_MODEL_READINGS_SPREAD_H

#include <stdbool.h>
#include <stdint.h>

#include "model/readings/measurement.h"

struct spread {
	uint64_t values;  /* runs that gave a value */
	uint64_t nulls;   /* runs that gave none, which are left out */
	double mean;      /* of the values so far */
	double deviation; /* the sum of their squared distances from it */
};

struct spread_summary {
	double mean;
	double error_percent; /* the standard error of the mean, relative to it: perf's "+-" */
};

void spread_add(struct spread *spread, const struct measurement *run);
/* `sum` is that of the runs, judged. False if none of them gave a value. */
bool spread_summarize(const struct spread *spread, const struct measurement *sum, uint64_t runs,
		      struct spread_summary *summary);

#endif
