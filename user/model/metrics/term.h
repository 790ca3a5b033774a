/* SPDX-License-Identifier: MIT */
/* Arithmetic on numbers that may be missing, or be known only to lie within a range. */
#ifndef BPFSTAT_MODEL_METRICS_TERM_H
#define BPFSTAT_MODEL_METRICS_TERM_H

#include "model/metrics/expression.h"
#include "model/readings/measurement.h"

#define TERM_NO_EVENT (-1)

/* The value of one node. */
struct term {
	double value; /* NAN if it has none */
	/* The truth is expected between these. They are infinite where that cannot be told. */
	double low;
	double high;
	enum status status; /* exact, scaled or approximate: the worst that went into it */
	int null_event;     /* for want of which it has no value; or TERM_NO_EVENT */
};

struct term term_exact(double value);
/* Of something that cannot be negative. `margin` may be infinite. */
struct term term_within(double value, double margin, enum status status);

/* Of a node that has operands, whose terms are in `terms`. */
struct term term_of_operation(const struct node *node, const struct term *terms);

/* How far its value may be from the truth. NAN if that cannot be told. */
double term_margin(const struct term *term);

#endif
