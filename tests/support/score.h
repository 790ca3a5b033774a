/* SPDX-License-Identifier: MIT */
/* How many estimates, and their margins, compare with the truth. */
#ifndef BPFSTAT_SUPPORT_SCORE_H
#define BPFSTAT_SUPPORT_SCORE_H

#include "support/test.h"

/* Errors and margins are in percent of the truth. */
struct score {
	unsigned int estimates;
	unsigned int with_margin;
	unsigned int hits;
	double errors;
	double worst_error;
	double margins;
	double widest_margin;
};

/* A margin of NAN is none. */
void score_add(struct score *score, double value, double margin, double truth);
void score_print(const struct score *score, const char *name);

/* In percent of all estimates: those whose margin held the truth; and those that had none too. */
double score_hits(const struct score *score);
double score_not_wrong(const struct score *score);
double score_mean_error(const struct score *score);
/* Of those that had one. */
double score_mean_margin(const struct score *score);

#endif
