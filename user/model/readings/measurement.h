/* SPDX-License-Identifier: MIT */
/* From raw readings to a value and a status. Sums saturate; they never wrap. */
#ifndef BPFSTAT_MODEL_READINGS_MEASUREMENT_H
#define BPFSTAT_MODEL_READINGS_MEASUREMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/event_info.h"
#include "model/snapshot.h"

enum status {
	STATUS_EXACT,
	STATUS_SCALED,
	STATUS_APPROXIMATE,
	STATUS_NOT_COUNTED,
	STATUS_NOT_SUPPORTED,
	STATUS_SUSPECT,
};
#define STATUS_COUNT (STATUS_SUSPECT + 1)

/* One event in one row. Start from zero, add the row's members, then judge it. */
struct measurement {
	struct reading raw;
	uint64_t estimates;    /* the sum of the members' estimates */
	uint64_t estimated_ns; /* the enabled time of the members that have one */

	/* Set by judging. */
	uint64_t value;    /* only if has_value; otherwise print null */
	uint64_t estimate; /* the same, unless the bare count is asked for */
	uint64_t margin;   /* how far that may be from the truth, or MARGIN_UNKNOWN */
	bool has_value;
	bool is_in_step; /* that is why the margin is unknown: the load repeats with the rotation */
	enum status status;
	enum reason reason;
};

/* "not-counted", "cpu-offline": the words of every format. REASON_NONE is "". */
const char *status_name(enum status status);
const char *reason_name(enum reason reason);

static inline uint64_t add_saturating(uint64_t left, uint64_t right)
{
	return left > UINT64_MAX - right ? UINT64_MAX : left + right;
}

static inline uint64_t subtract_saturating(uint64_t left, uint64_t right)
{
	return left > right ? left - right : 0;
}

static inline int compare_numbers(uint64_t left, uint64_t right)
{
	return (left > right) - (left < right);
}

void reading_add(struct reading *sum, const struct reading *reading);
/* Stops at zero. The reasons stay, and what is in doubt in the part is so in the rest. */
void reading_subtract(struct reading *rest, const struct reading *part);
static inline bool reading_has_gap(const struct reading *reading)
{
	return reading->running_ns < reading->enabled_ns;
}

/* Running over enabled, from 0 to 1. It is 1 only without a gap, also if nothing ran. */
double reading_coverage(const struct reading *reading);
/* False when the event never counted: there is nothing to extrapolate from. */
bool reading_estimate(const struct reading *reading, uint64_t *estimate);

/* Adds one thread's reading for a whole period. */
void measurement_add_reading(struct measurement *sum, const struct reading *reading);
void measurement_add(struct measurement *sum, const struct measurement *other);

/* Once judged: adds the reasons and the margin of `doubt`, which is not the row's alone. */
void measurement_doubt(struct measurement *measurement, const struct reading *doubt);

/* For a total, before it is judged. */
void measurements_set_duration(struct measurement *row, const struct event_set *events,
			       uint64_t period_ns);

/*
 * Judges a row: `row` has one measurement for each event. `idle` is NULL, or the idle task's part
 * of the row (the idle row is its own part), in which no zero is suspect.
 */
void measurements_judge(struct measurement *row, const struct measurement *idle,
			const struct event_set *events);
/* Then, for a region of a program, which may be only microseconds long. */
void measurements_judge_region(struct measurement *row, const struct event_set *events);

#endif
