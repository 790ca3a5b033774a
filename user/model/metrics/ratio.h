/* SPDX-License-Identifier: MIT */
/* The ratios that a run's events allow, and their values in a row. */
#ifndef BPFSTAT_MODEL_METRICS_RATIO_H
#define BPFSTAT_MODEL_METRICS_RATIO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/metrics/definition.h"
#include "model/readings/measurement.h"
#include "model/rows/row.h"

#define RATIO_KEY_SIZE 32
#define RATIO_NO_EVENT (-1)

enum ratio_kind {
	RATIO_CPUS_USED, /* time on a CPU over the time counted; needs no event */
	RATIO_GHZ,
	RATIO_IPC,
	/* Fractions, not percentages. */
	RATIO_BRANCH_MISS_RATE,
	RATIO_CACHE_MISS_RATE,
	RATIO_L1D_MISS_RATE,
	RATIO_LLC_MISS_RATE,
	RATIO_NAMED, /* one that was asked for */
};

struct ratio {
	enum ratio_kind kind;
	char key[RATIO_KEY_SIZE]; /* "ipc", "branch_miss_rate"; a repeated key ends in #2 */
	int numerator;            /* an event's index, or RATIO_NO_EVENT */
	int denominator;
	const struct metric_definition *definition;
};

enum ratio_state {
	RATIO_MEASURED,
	RATIO_ESTIMATE,
	RATIO_UNDEFINED, /* its denominator is a true zero, or its time was lost: no value */
	RATIO_LEFT_OUT,  /* an input is null: no value */
};

/* RATIO_CPUS_USED first, then one for each event that has a partner. For the caller to free. */
struct ratio *ratios_find(const struct event_set *events, size_t *count);

/* For each event, what a ratio divides it by, if that is in its group; else RATIO_NO_EVENT. */
void ratios_find_partners(const struct event_set *events, int *partners);

/* Sets `value`, which is finite, if the state has one. `counted_ns` is the report's. */
enum ratio_state ratio_compute(const struct ratio *ratio, const struct row *row,
			       const struct event_set *events, uint64_t counted_ns, double *value);

/* Not so one that was measured over a part of the time, though it is no RATIO_ESTIMATE. */
bool ratio_is_exact(const struct ratio *ratio, const struct row *row);
/* How far its value may be from the truth. NAN if that cannot be told. */
double ratio_margin(const struct ratio *ratio, const struct row *row, uint64_t counted_ns);

static inline bool ratio_has_value(enum ratio_state state)
{
	return state == RATIO_MEASURED || state == RATIO_ESTIMATE;
}

#endif
