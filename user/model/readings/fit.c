// SPDX-License-Identifier: MIT
#include "model/readings/fit.h"

#include <math.h>

#include "base/clock.h"

#define NORMAL_PERCENTILE 1.96

/* A block that was counted for less than this part of its gap has no rate of its own. */
#define LOCAL_SHARE (1.0 / 8)
/* Unless it starves, an event waits at most for a stall and a round. */
#define BLIND_ROUNDS 2
/* Other programs may have turns in between, which make a round longer than it is known to be. */
#define LEAST_BLIND_NS (40.0 * NS_PER_MS)
#define BLIND_SHARE 0.01

/* By chance, n blocks can scatter more than their pieces by this over the root of n. */
#define CHANCE_IN_BLOCKS 3
/* A margin as large as its estimate grows by this, and a small one hardly at all. */
#define SKEW_WEIGHT 0.4
/* The turns after a gap are no sign of lock-step if their rate is within this of the rest. */
#define STEP_SIZE 0.05

void products_add(struct products *sum, const struct products *part)
{
	sum->counts += part->counts;
	sum->mixed += part->mixed;
	sum->bases += part->bases;
}

struct products products_times(const struct products *products, double factor)
{
	return (struct products){ products->counts * factor, products->mixed * factor,
				  products->bases * factor };
}

double products_at(const struct products *products, double rate)
{
	return products->counts - rate * products->mixed + rate * rate * products->bases;
}

void stretch_add(struct stretch *sum, const struct stretch *part)
{
	sum->count += part->count;
	sum->base += part->base;
	sum->gap += part->gap;
}

void fit_add(struct fit *sum, const struct fit *part)
{
	sum->enabled_ns += part->enabled_ns;
	sum->round_ns = fmax(sum->round_ns, part->round_ns);
	stretch_add(&sum->all, &part->all);
	products_add(&sum->squares, &part->squares);
	products_add(&sum->neighbours, &part->neighbours);
	stretch_add(&sum->firsts, &part->firsts);
	sum->first_base_squares += part->first_base_squares;
	sum->partner_products += part->partner_products;
	if (part->has_partner) {
		sum->partner = part->partner;
		sum->has_partner = true;
	}
	stretch_add(&sum->block, &part->block);
	sum->blocks += part->blocks;
	products_add(&sum->steps, &part->steps);
	sum->local_fill += part->local_fill;
	sum->local_gap += part->local_gap;
	sum->blind_gap += part->blind_gap;
	sum->block_chance += part->block_chance;
	sum->chance += part->chance;
	sum->chance_squares += part->chance_squares;
}

static void end_last_gap(struct fit *fit)
{
	if (fit->last_gap > fmax(BLIND_ROUNDS * fit->round_ns, LEAST_BLIND_NS))
		fit->blind_gap += fit->last_gap;
	fit->last_gap = 0;
}

static void step_to(struct fit *fit, const struct stretch *block)
{
	const double count = block->count - fit->previous_block.count;
	const double base = block->base - fit->previous_block.base;

	if (fit->blocks > 0)
		products_add(&fit->steps,
			     &(struct products){ count * count, 2 * count * base, base * base });
	fit->previous_block = *block;
}

void fit_end_block(struct fit *fit)
{
	const struct stretch block = fit->block;

	fit->block = (struct stretch){ 0 };
	fit->chance += fit->block_chance;
	if (fit->block_chance > 0)
		fit->chance_squares +=
			fit->block_chance * fit->block_chance / (block.base + block.gap);
	fit->block_chance = 0;
	if (block.base <= block.gap * BLIND_SHARE) {
		fit->last_gap += block.gap;
		return;
	}
	end_last_gap(fit);
	if (block.base > block.gap * LOCAL_SHARE) {
		fit->local_fill += block.gap * block.count / block.base;
		fit->local_gap += block.gap;
	}
	step_to(fit, &block);
	fit->blocks++;
}

/* If the later one has ended blocks, its last stands in for its first, which it has not kept. */
void fit_extend(struct fit *sum, const struct fit *later)
{
	if (later->blocks > 0) {
		end_last_gap(sum);
		step_to(sum, &later->previous_block);
	}
	sum->last_gap += later->last_gap;
	fit_add(sum, later);
}

/* Half the squared steps stand in for the blocks' own squares, and leave out slow trends. */
void fit_finish(struct fit *fit)
{
	fit_end_block(fit);
	end_last_gap(fit);
	if (fit->blocks > 1)
		fit->steps = products_times(&fit->steps, fit->blocks / (fit->blocks - 1) / 2);
}

double fit_rate(const struct fit *fit)
{
	return fit->all.base > 0 ? fit->all.count / fit->all.base : 0;
}

double fit_turns(const struct fit *fit)
{
	return fit->squares.bases > 0 ? fit->all.base * fit->all.base / fit->squares.bases : 0;
}

double fit_evenness(const struct fit *fit)
{
	return fit->chance > 0 ? fit->chance * fit->chance / fit->chance_squares /
					 (fit->all.base + fit->all.gap) :
				 0;
}

double fit_scatter(const struct fit *fit)
{
	const double turns = fit_turns(fit);

	return fmax(products_at(&fit->squares, fit_rate(fit)), 0) * turns / (turns - 1);
}

/* The 97.5th percentile, within 1% from four degrees of freedom on. */
static double students_t(double freedom)
{
	return NORMAL_PERCENTILE + (2.4 + 3 / freedom) / freedom;
}

double fit_caution(const struct fit *fit)
{
	return 1 - pow(NORMAL_PERCENTILE / students_t(fit_turns(fit) - 1), 2);
}

double fit_spread(const struct fit *fit)
{
	const double rate = fit_rate(fit), scatter = fit_scatter(fit);
	const double covered = fit->all.base / (fit->all.base + fit->all.gap);
	/* Turns that are alike tell less. Half the usual allowance: they alternate with gaps. */
	const double likeness = fmax(products_at(&fit->neighbours, rate), 0);
	const double by_pieces = (1 - covered) * (scatter + likeness);
	/* Blocks also differ in truth, by as much as their pieces make them. */
	const double by_blocks =
		products_at(&fit->steps, rate) -
		(covered + CHANCE_IN_BLOCKS / sqrt(fmax(fit->blocks, 1))) * scatter;
	const double spread =
		students_t(fit_turns(fit) - 1) * sqrt(fmax(by_pieces, by_blocks)) / covered;
	/* If the gaps lay where the rate was unusual, that much of the error is known. */
	const double drift = fabs(fit->local_fill - rate * fit->local_gap);
	const double even = fmax(spread, drift + spread / 2);
	const double relative = even / fmax(fit->all.count / covered, even + 1);

	/* Having missed rare bursts, an estimate is both too low and too sure. */
	return even * (1 + SKEW_WEIGHT * relative * relative);
}

/* How much more than its scatter a spread is, with all its allowances. */
static double widening(const struct fit *fit)
{
	const double scatter = products_at(&fit->squares, fit_rate(fit)), spread = fit_spread(fit);

	return scatter > 0 ? spread * spread / scatter : 0;
}

struct products fit_pair_spreads(const struct fit *fit, const struct fit *partner)
{
	const double rate = fit_rate(fit), partner_rate = fit_rate(partner);
	const struct products residuals = {
		.counts = products_at(&fit->squares, rate),
		.mixed = 2 * (fit->partner_products + rate * partner_rate * fit->squares.bases) -
			 partner_rate * fit->squares.mixed - rate * partner->squares.mixed,
		.bases = products_at(&partner->squares, partner_rate),
	};

	return products_times(&residuals, fmax(widening(fit), widening(partner)));
}

/* The first turn after a gap always comes at the same point of a round. A load should not care. */
double fit_step_evidence(const struct fit *fit)
{
	const double expected = fit_rate(fit) * fit->firsts.base;
	const double excess = fit->firsts.count - expected;
	const double variance = fit_scatter(fit) * fit->first_base_squares / fit->squares.bases *
				(1 - fit->firsts.base / fit->all.base);

	return fabs(excess) > STEP_SIZE * expected && variance > 0 ? excess * excess / variance : 0;
}
