// SPDX-License-Identifier: MIT
#include "model/readings/gaps.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "model/readings/lock_step.h"

/* How far the time that has pieces may be from a reading's, before they no longer describe it. */
#define LARGEST_UNDESCRIBED 0.1
/* Below this, somebody took or freed counters meanwhile, and the turns are no fair sample. */
#define LEAST_EVENNESS 0.75
/* The part of a row that may lack a margin of its own, before the row has none. */
#define LARGEST_LOOSE 0.25
/* Of what is filled in: each turn loses some microseconds to the change of counters. */
#define HANDOVER_ERROR 0.005
/* Anything shorter is mostly the switch itself. */
#define LEAST_RATED_NS 10000

/* What the samples say of one member's count, or of the pool's. */
struct prediction {
	double estimate;
	double spread;
	double caution;
	double slack;
	struct products with_partner;
	bool is_paired;
};

struct gaps *gaps_new(size_t event_count)
{
	return xcalloc(1, sizeof(struct gaps) + event_count * sizeof(struct gap_sums));
}

void gaps_free(struct gaps *gaps)
{
	if (gaps)
		free(gaps->pool);
	free(gaps);
}

static struct stretch time_of(const struct reading *reading)
{
	return (struct stretch){
		.count = (double)reading->count,
		.base = (double)reading->running_ns,
		.gap = (double)subtract_saturating(reading->enabled_ns, reading->running_ns),
	};
}

static double scaled(const struct stretch *time)
{
	return time->count + time->count * time->gap / time->base;
}

static bool can_predict(const struct samples *samples, size_t event, const struct stretch *time)
{
	const double enabled_ns = time->base + time->gap;
	const struct fit *fit;

	if (!samples || time->base <= 0 || !samples_suffice(samples, event))
		return false;
	fit = samples_fit(samples, event, BASIS_TIME);
	return fit_evenness(fit) >= LEAST_EVENNESS &&
	       fabs(enabled_ns - fit->enabled_ns) + fit->blind_gap <=
		       enabled_ns * LARGEST_UNDESCRIBED;
}

/* Events of one group miss the same time, so their errors largely cancel in a ratio. */
static void predict_ratio(const struct samples *samples, size_t event,
			  struct prediction *prediction)
{
	const struct fit *fit = samples_fit(samples, event, BASIS_TIME);

	prediction->is_paired =
		fit->has_partner && samples_suffice(samples, fit->partner) &&
		samples_best_basis(samples, fit->partner) == samples_best_basis(samples, event);
	if (prediction->is_paired)
		prediction->with_partner =
			fit_pair_spreads(fit, samples_fit(samples, fit->partner, BASIS_TIME));
}

/* `widening` is a factor for the variance. */
static struct prediction predict(const struct samples *samples, size_t event,
				 const struct stretch *time, double widening)
{
	const enum basis basis = samples_best_basis(samples, event);
	const struct fit *by_time = samples_fit(samples, event, BASIS_TIME);
	const struct fit *best = samples_fit(samples, event, basis);
	const double rate = time->count / time->base;
	const double undescribed = rate * fmax(time->gap - by_time->all.gap, 0);
	struct prediction prediction = { .estimate = time->count, .is_paired = true };

	if (time->gap <= 0)
		return prediction;
	prediction.estimate = basis == BASIS_TIME ?
				      scaled(time) :
				      time->count + fit_rate(best) * best->all.gap + undescribed;
	prediction.spread = fit_spread(best) * sqrt(widening);
	prediction.caution = fit_caution(best);
	prediction.slack = undescribed + rate * by_time->blind_gap +
			   (prediction.estimate - time->count) * HANDOVER_ERROR;
	predict_ratio(samples, event, &prediction);
	prediction.with_partner = products_times(&prediction.with_partner, widening);
	return prediction;
}

static void add_prediction(struct gap_sums *sums, const struct stretch *time,
			   const struct prediction *prediction, bool in_step)
{
	const double square = prediction->spread * prediction->spread;

	stretch_add(&sums->time, time);
	sums->estimates += prediction->estimate;
	sums->by_reference += prediction->estimate - scaled(time);
	if (in_step && time->gap > 0) {
		stretch_add(&sums->in_step,
			    &(struct stretch){ prediction->estimate, time->base, time->gap });
		return;
	}
	sums->spreads += prediction->spread;
	sums->squared_spreads += square;
	sums->cautions += square * prediction->caution;
	sums->fourth_powers += square * square;
	sums->slack += prediction->slack;
	products_add(&sums->with_partner, &prediction->with_partner);
	sums->unpaired += !prediction->is_paired;
}

void gaps_add_member(struct gaps **gaps, const struct usage *usage)
{
	struct samples *samples;
	struct lock_step step;

	if (!usage->samples)
		return;
	samples = samples_finished(usage->samples);
	step = lock_step_find(samples, 1);
	if (!*gaps)
		*gaps = gaps_new(samples->event_count);
	for (size_t event = 0; event < samples->event_count; event++) {
		const struct stretch time = time_of(&usage->readings[event]);
		struct gap_sums *sums = &(*gaps)->events[event];

		if (time.base >= LEAST_RATED_NS)
			sums->peak_rate = fmax(sums->peak_rate, time.count / time.base);
		if (can_predict(samples, event, &time)) {
			const struct prediction prediction =
				predict(samples, event, &time, step.dispersion);

			add_prediction(sums, &time, &prediction, lock_step_has(&step, event));
		} else if (samples_fit(samples, event, BASIS_TIME)->enabled_ns > 0) {
			samples_pool(&(*gaps)->pool, samples, event);
		}
	}
	free(samples);
}

static void add_sums(struct gap_sums *sum, const struct gap_sums *part)
{
	stretch_add(&sum->time, &part->time);
	sum->estimates += part->estimates;
	sum->by_reference += part->by_reference;
	sum->spreads += part->spreads;
	sum->squared_spreads += part->squared_spreads;
	sum->cautions += part->cautions;
	sum->fourth_powers += part->fourth_powers;
	sum->slack += part->slack;
	products_add(&sum->with_partner, &part->with_partner);
	sum->unpaired += part->unpaired;
	stretch_add(&sum->in_step, &part->in_step);
	sum->peak_rate = fmax(sum->peak_rate, part->peak_rate);
}

void gaps_add(struct gaps **gaps, const struct gaps *other, size_t event_count)
{
	if (other && !*gaps)
		*gaps = gaps_new(event_count);
	for (size_t event = 0; other && event < event_count; event++) {
		add_sums(&(*gaps)->events[event], &other->events[event]);
		if (other->pool)
			samples_pool(&(*gaps)->pool, other->pool, event);
	}
}

/* The fits of a recording can hold anything. */
static uint64_t whole_number(double number)
{
	return number >= 0 && number < (double)UINT64_MAX ? (uint64_t)number : UINT64_MAX;
}

/*
 * Threads that share a turn may err together: at worst, their spreads add up. But they have more
 * turns than each, so n of equal weight need only 1/n of their caution (Welch and Satterthwaite).
 */
static void combine_spreads(struct gap_sums *sums, double clustering)
{
	const double squares = sums->squared_spreads;
	double factor;

	if (squares <= 0)
		return;
	factor = fmin(clustering, sums->spreads * sums->spreads / squares) *
		 (1 - sums->cautions / squares * (1 - sums->fourth_powers / (squares * squares)));
	sums->squared_spreads *= factor;
	sums->with_partner = products_times(&sums->with_partner, factor);
}

/* False if the pool is too small to tell anything. */
static bool add_pool(struct gap_sums *sums, const struct samples *pool, size_t event,
		     const struct stretch *time, double factor)
{
	struct prediction prediction;
	struct lock_step step;

	if (!can_predict(pool, event, time))
		return false;
	step = lock_step_find(pool, fmax(factor, 1));
	prediction = predict(pool, event, time, factor * step.dispersion);
	/* Without a factor, the CPUs themselves had no margin. */
	add_prediction(sums, time, &prediction, isnan(factor) || lock_step_has(&step, event));
	return true;
}

/* Members without a margin may have done nothing in their gaps, or as much as the busiest. */
static uint64_t margin_of(const struct gap_sums *sums, const struct stretch *loose,
			  const struct measurement *measurement)
{
	const struct reading *raw = &measurement->raw;

	if (!raw->count || raw->margin == MARGIN_UNKNOWN ||
	    loose->base + loose->gap > (double)raw->enabled_ns * LARGEST_LOOSE ||
	    loose->count > (double)measurement->estimate * LARGEST_LOOSE)
		return MARGIN_UNKNOWN;
	return whole_number(ceil(sqrt(sums->squared_spreads) + sums->slack +
				 loose->gap * sums->peak_rate +
				 (double)raw->margin / reading_coverage(raw)));
}

static void judge_event(struct gaps *gaps, size_t event, struct measurement *measurement,
			double factor)
{
	struct gap_sums sums = gaps->events[event];
	const struct stretch all = time_of(&measurement->raw);
	const struct stretch rest = { all.count - sums.time.count, all.base - sums.time.base,
				      all.gap - sums.time.gap };
	struct stretch loose = { 0 };
	double estimate;

	combine_spreads(&sums, factor);
	if (rest.gap <= 0) {
		estimate = sums.estimates + rest.count;
	} else if (add_pool(&sums, gaps->pool, event, &rest, factor)) {
		estimate = sums.estimates;
	} else {
		estimate = (double)measurement->estimate + sums.by_reference;
		loose = rest;
	}
	stretch_add(&loose, &sums.in_step);
	measurement->value = measurement->estimate = whole_number(fmax(estimate, all.count));
	measurement->margin = margin_of(&sums, &loose, measurement);
	measurement->is_in_step =
		measurement->margin == MARGIN_UNKNOWN && 2 * sums.in_step.gap > loose.gap;
	gaps->events[event].judged = (struct judged_spreads){
		.alone = sqrt(sums.squared_spreads),
		.with_partner = sums.with_partner,
		.is_paired = sums.unpaired <= 0,
	};
}

void gaps_judge(struct gaps *gaps, struct measurement *row, size_t event_count,
		const double *clustering)
{
	for (size_t event = 0; gaps && event < event_count; event++) {
		gaps->events[event].judged = (struct judged_spreads){ 0 };
		if (row[event].has_value && reading_has_gap(&row[event].raw))
			judge_event(gaps, event, &row[event], clustering ? clustering[event] : 1);
	}
}
