/* SPDX-License-Identifier: MIT */
/* How one event's mean per run moved between two reports, and whether chance could explain it. */
#ifndef BPFSTAT_MODEL_COMPARISON_CHANGE_H
#define BPFSTAT_MODEL_COMPARISON_CHANGE_H

#include <math.h>

#include "model/rows/report.h"

/* One side. Here and below, NAN stands for what is not known. */
struct mean {
	long double value; /* wide enough for every digit of a count */
	double margin;
	double scatter; /* the standard deviation of one run, or an upper bound */
	uint64_t runs;  /* that gave a value */
	enum status status;
};

/* The side of an event that a report lacks. */
#define MEAN_UNKNOWN ((struct mean){ NAN, NAN, NAN, 0, STATUS_NOT_COUNTED })

/* The sides that had several runs, and so tell how runs vary. */
enum scatter_source {
	SCATTER_FROM_NONE,
	SCATTER_FROM_BEFORE,
	SCATTER_FROM_AFTER,
	SCATTER_FROM_BOTH,
};

enum change_verdict {
	CHANGE_UNKNOWN, /* a value or the noise is */
	CHANGE_WITHIN_NOISE,
	CHANGE_EXCEEDS_NOISE,
};

struct change {
	struct mean before;
	struct mean after;

	/* Set by judging. */
	long double amount; /* after less before */
	double percent;     /* of before; not known if that is 0 */
	double noise;       /* the amount that equal work stays within, 999 times in 1,000 */
	enum scatter_source scatter_source;
	enum change_verdict verdict;
};

/* "both", "none": the words of every format. */
const char *scatter_source_name(enum scatter_source source);

struct mean mean_of_row(const struct report *report, const struct row *row, size_t event);
void change_judge(struct change *change);

#endif
