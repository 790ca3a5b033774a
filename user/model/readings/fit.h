/* SPDX-License-Identifier: MIT */
/*
 * How closely an event's count followed a base, turn by turn, and what that says of its gaps.
 * The base is running time, or the reference's count. docs/margins.md has the reasoning.
 */
#ifndef BPFSTAT_MODEL_READINGS_FIT_H
#define BPFSTAT_MODEL_READINGS_FIT_H

#include <stdbool.h>
#include <stdint.h>

/* Sums of products of pairs (count, base), from which the residuals at any rate follow. */
struct products {
	double counts;
	double mixed; /* of one's count and the other's base, both ways */
	double bases;
};

struct stretch {
	double count;
	double base; /* while the event was on */
	double gap;  /* the base while it was off */
};

/* A piece is what a thread did in one turn. A block is the time between two stalls. */
struct fit {
	double enabled_ns; /* that the pieces cover */
	double round_ns;   /* in which each group has a turn */
	struct stretch all;
	struct products squares;    /* of the pieces */
	struct products neighbours; /* of each piece and the one before, where both were counted */
	struct stretch firsts;      /* the pieces of turns that followed a gap */
	double first_base_squares;
	double partner_products; /* of each piece's count and its partner's */
	uint32_t partner;        /* the event of its group that a ratio divides it by */
	uint32_t has_partner;

	struct stretch block; /* the one that is open */
	struct stretch previous_block;
	double blocks;
	struct products steps; /* squares of the differences from block to block */
	double local_fill;     /* the gaps of blocks, each at its own block's rate */
	double local_gap;      /* and their size */
	double blind_gap;      /* long stretches in which the event never had a turn */
	double last_gap;       /* of the latest blocks, if it had none in them */

	/* What the CPUs' coverage of the event would have given: by time, whoever ran. */
	double block_chance;   /* running time in the open block */
	double chance;         /* in the others */
	double chance_squares; /* each block's, times that coverage */
};

void stretch_add(struct stretch *sum, const struct stretch *part);
void products_add(struct products *sum, const struct products *part);
struct products products_times(const struct products *products, double factor);
/* The sum of the products of the residuals, count - rate * base. */
double products_at(const struct products *products, double rate);

void fit_add(struct fit *sum, const struct fit *part);
/* Adds what the same thread did next. */
void fit_extend(struct fit *sum, const struct fit *later);
void fit_end_block(struct fit *fit);
/* At the end of a thread's period. Then it can be judged, or added to the fits of others. */
void fit_finish(struct fit *fit);

double fit_rate(const struct fit *fit);
/* How many pieces of equal size would tell as much. */
double fit_turns(const struct fit *fit);
/* 1 if all of the time had the same chance to be counted; 1/2 if half of it had none. */
double fit_evenness(const struct fit *fit);
/* The squares of the pieces' residuals. */
double fit_scatter(const struct fit *fit);
/* The half-width of a 95% interval for the count in the gaps. It needs more than one turn. */
double fit_spread(const struct fit *fit);
/* The part of its square that allows for the scatter being itself an estimate, from few turns. */
double fit_caution(const struct fit *fit);
/* Of two fits by time. At a ratio, these give the squared spread of count - ratio * partner's. */
struct products fit_pair_spreads(const struct fit *fit, const struct fit *partner);
/* How far the turns after a gap differ from the rest, in squared standard deviations. */
double fit_step_evidence(const struct fit *fit);

#endif
