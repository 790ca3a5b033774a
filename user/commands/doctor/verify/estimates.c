// SPDX-License-Identifier: MIT
#include "commands/doctor/verify/estimates.h"

#include <math.h>

#include "commands/doctor/verify/conclusion.h"
#include "commands/doctor/verify/loads.h"
#include "report/table/quantity.h"

/*
 * If margins hold 95% of the time, more than half of a run's miss in one run of ten at most,
 * however much they depend on each other. So sound ones miss in this many once in 100,000 times.
 */
#define MISSES_TO_FAIL 5
#define MOST_SPOILED 3
#define POOLED_SHARE 0.01

static double error_of(uint64_t value, uint64_t truth)
{
	return fabs((double)value - (double)truth) / (double)truth;
}

static bool score(struct finding *finding, struct attempts *attempts, bool is_hit)
{
	if (is_hit)
		conclude_right(finding);
	else if (++attempts->missed == MISSES_TO_FAIL)
		conclude_wrong(finding);
	else
		conclude_unknown(finding, CURE_QUIETER_MACHINE);
	return finding->status == FINDING_UNKNOWN;
}

static bool spoil(struct finding *finding, struct attempts *attempts, const char *obstacle,
		  enum reason reason)
{
	conclude_hindered(finding, obstacle, reason);
	return reason != REASON_COVERAGE_UNKNOWN && ++attempts->spoiled < MOST_SPOILED;
}

/* Chance excuses neither. A suspect one has no value, and fails as a zero. */
static const struct measurement *find_broken_copy(const struct estimates *run)
{
	for (const struct measurement *copy = run->copies; copy < run->copies + run->count; copy++)
		if ((copy->status == STATUS_EXACT || copy->status == STATUS_SUSPECT) &&
		    error_of(copy->value, run->truth) > KNOWN_SHARE)
			return copy;
	return NULL;
}

/*
 * The same number of copies is counting at every moment. So together they see the whole loop, and
 * their mean, weighted by running time, is right even where its speed was not steady.
 */
bool estimates_judge_values(struct finding *finding, struct attempts *attempts,
			    const struct estimates *run)
{
	const struct measurement *broken = find_broken_copy(run);
	struct reading times = { 0 };
	double weighted = 0, worst = 0;
	uint64_t mean;

	if (broken) {
		finding->comparison = (struct compared_count){ true, broken->value, run->truth };
		finding_describe(finding, "a copy that is called %s counted %s, expected %s",
				 status_name(broken->status), quantity_exact(broken->value).text,
				 quantity_exact(run->truth).text);
		conclude_wrong(finding);
		return false;
	}
	for (const struct measurement *copy = run->copies; copy < run->copies + run->count;
	     copy++) {
		if (copy->status == STATUS_APPROXIMATE)
			return spoil(finding, attempts, "a copy was marked", copy->reason);
		reading_add(&times, &copy->raw);
		if (!copy->has_value)
			continue;
		weighted += (double)copy->value * (double)copy->raw.running_ns;
		worst = fmax(worst, error_of(copy->value, run->truth));
	}
	if (!times.running_ns)
		return spoil(finding, attempts, "no copy got a counter", REASON_NONE);
	if (!reading_has_gap(&times))
		return spoil(finding, attempts, "no copy had to wait for a counter", REASON_NONE);

	mean = (uint64_t)(weighted / (double)times.running_ns);
	finding_describe(
		finding,
		"%zu copies at %s coverage estimated %s, expected %s within %.0f%%; the worst alone is %s%% off",
		run->count, quantity_coverage(reading_coverage(&times)).text,
		quantity_exact(mean).text, quantity_exact(run->truth).text, POOLED_SHARE * 100,
		quantity_percent(worst).text);
	finding->comparison = (struct compared_count){ true, mean, run->truth };
	return score(finding, attempts, error_of(mean, run->truth) <= POOLED_SHARE);
}

bool estimates_judge_margins(struct finding *finding, struct attempts *attempts,
			     const struct estimates *run)
{
	enum reason reason = REASON_NONE;
	double errors = 0, margins = 0;
	size_t known = 0, held = 0;

	for (const struct measurement *copy = run->copies; copy < run->copies + run->count;
	     copy++) {
		const double error = error_of(copy->value, run->truth);
		const double margin = (double)copy->margin / (double)run->truth;

		if (copy->status == STATUS_APPROXIMATE)
			reason = copy->reason;
		if (!copy->has_value || !reading_has_gap(&copy->raw) ||
		    copy->margin == MARGIN_UNKNOWN)
			continue;
		known++;
		held += error <= margin + KNOWN_SHARE;
		errors += error;
		margins += margin;
	}
	if (!known)
		return spoil(finding, attempts, "no estimate had a margin", reason);
	finding_describe(finding,
			 "%zu of %zu held the truth; the mean margin is %s%%, the mean error %s%%",
			 held, known, quantity_percent(margins / (double)known).text,
			 quantity_percent(errors / (double)known).text);
	return score(finding, attempts, 2 * held >= known);
}
