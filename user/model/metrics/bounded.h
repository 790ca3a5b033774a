/* SPDX-License-Identifier: MIT */
/* Arithmetic on numbers that may be missing, or be known only to lie within a range. */
#ifndef BPFSTAT_MODEL_METRICS_BOUNDED_H
#define BPFSTAT_MODEL_METRICS_BOUNDED_H

#include "model/metrics/expression.h"
#include "model/readings/measurement.h"

#define BOUNDED_NO_EVENT (-1)

/* The value of one node. */
struct bounded {
	double value; /* NAN if it has none */
	/* The truth is expected between these. They are infinite where that cannot be told. */
	double low;
	double high;
	enum status status; /* exact, scaled or approximate: the worst that went into it */
	int null_event;     /* for want of which it has no value; or BOUNDED_NO_EVENT */
};

struct bounded bounded_exact(double value);
/* Of something that cannot be negative. `margin` may be infinite. */
struct bounded bounded_within(double value, double margin, enum status status);

/* Of a node that has operands, whose terms are in `terms`. */
struct bounded bounded_of_operation(const struct node *node, const struct bounded *terms);

/* How far its value may be from the truth. NAN if that cannot be told. */
double bounded_margin(const struct bounded *term);

#endif
