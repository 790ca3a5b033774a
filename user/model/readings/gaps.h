/* SPDX-License-Identifier: MIT */
/*
 * What a row's samples say of its gaps: how to fill them, and how wrong that may be. A member that
 * had enough turns speaks for itself. The others are pooled, as if they were one thread.
 */
#ifndef BPFSTAT_MODEL_READINGS_GAPS_H
#define BPFSTAT_MODEL_READINGS_GAPS_H

#include <stddef.h>

#include "model/readings/measurement.h"
#include "model/readings/samples.h"

/* The part of a judged row's margin that is a matter of chance. */
struct judged_spreads {
	double alone;
	struct products with_partner; /* as fit_pair_spreads() gives */
	bool is_paired;
};

/* Of one event, over the members that speak for themselves. */
struct gap_sums {
	struct stretch time; /* their readings */
	double estimates;
	double by_reference; /* what that added to them */
	double spreads;
	double squared_spreads;
	double cautions; /* their part that fit_caution() gives */
	double fourth_powers;
	double slack; /* the part of their margins that is no matter of chance */
	struct products with_partner;
	double unpaired;        /* members that lack that */
	struct stretch in_step; /* estimates and times of those that have no margin all the same */
	double peak_rate;       /* of any member */

	struct judged_spreads judged;
};

struct gaps {
	struct samples *pool; /* NULL if empty */
	struct gap_sums events[];
};

struct gaps *gaps_new(size_t event_count);
void gaps_free(struct gaps *gaps);

/* These two make `*gaps` if it is NULL and there is something to add. */
void gaps_add_member(struct gaps **gaps, const struct usage *usage);
void gaps_add(struct gaps **gaps, const struct gaps *other, size_t event_count);

/*
 * For a row that has been judged: sets the estimates and margins of its events that have gaps.
 * `clustering` is NULL, or has each event's factor from rows/clustering.h.
 */
void gaps_judge(struct gaps *gaps, struct measurement *row, size_t event_count,
		const double *clustering);

#endif
