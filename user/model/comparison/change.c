// SPDX-License-Identifier: MIT
#include "model/comparison/change.h"

#include <sys/param.h>

#define PERCENT 100

/* Student's t for a two-sided interval of 99.9%. A table of many rows would often fail at 95%. */
static const struct quantile {
	double freedom;
	double t;
} quantiles[] = {
	{ 1, 636.62 }, { 2, 31.6 },  { 3, 12.924 }, { 4, 8.611 },        { 6, 5.959 },
	{ 10, 4.587 }, { 20, 3.85 }, { 60, 3.461 }, { INFINITY, 3.291 },
};

const char *scatter_source_name(enum scatter_source source)
{
	static const char *const names[] = {
		[SCATTER_FROM_NONE] = "none",
		[SCATTER_FROM_BEFORE] = "before",
		[SCATTER_FROM_AFTER] = "after",
		[SCATTER_FROM_BOTH] = "both",
	};

	return names[source];
}

struct mean mean_of_row(const struct report *report, const struct row *row, size_t event)
{
	const struct measurement *sum = &row->measurements[event];
	const uint64_t runs = MAX(report->runs, 1);
	struct mean mean = MEAN_UNKNOWN;
	struct spread_summary summary;

	mean.status = sum->status;
	if (!sum->has_value || !row_has_event(row, &report->events.infos[event]))
		return mean;
	mean.value = (long double)sum->value / runs;
	mean.runs = runs;
	if (sum->margin != MARGIN_UNKNOWN)
		mean.margin = (double)sum->margin / (double)runs;
	if (!row->spreads || !spread_summarize(&row->spreads[event], sum, runs, &summary))
		return mean;

	mean.runs -= row->spreads[event].nulls;
	/* Otherwise the two are the same, but for the digits that a double drops. */
	if (sum->status != STATUS_EXACT || mean.runs < runs)
		mean.value = summary.mean;
	if (mean.runs > 1)
		mean.scatter =
			summary.error_percent / PERCENT * summary.mean * sqrt((double)mean.runs);
	return mean;
}

/* Its logarithm is nearly straight in 1 / freedom, and bends so that this errs on the wide side. */
static double t_quantile(double freedom)
{
	const struct quantile *low = quantiles;
	double way;

	while (low[1].freedom < freedom)
		low++;
	way = (1 / low->freedom - 1 / freedom) / (1 / low->freedom - 1 / low[1].freedom);
	return low->t * pow(low[1].t / low->t, way);
}

static double variance_of_mean(const struct mean *mean)
{
	return mean->scatter * mean->scatter / (double)mean->runs;
}

/* Welch's interval, which does not take the two sides to vary alike. */
static double noise_of_two_series(const struct mean *before, const struct mean *after)
{
	const double left = variance_of_mean(before), right = variance_of_mean(after);
	const double variance = left + right;

	if (!(variance > 0))
		return variance;
	return sqrt(variance) * t_quantile(variance * variance /
					   (left * left / (double)(before->runs - 1) +
					    right * right / (double)(after->runs - 1)));
}

/* How far from the mean of a series one more run of it may fall. */
static double noise_of_one_more_run(const struct mean *series)
{
	const double runs = (double)series->runs;

	return t_quantile(runs - 1) * series->scatter * sqrt(1 + 1 / runs);
}

static enum scatter_source find_scatter(const struct change *change)
{
	if (change->before.runs > 1)
		return change->after.runs > 1 ? SCATTER_FROM_BOTH : SCATTER_FROM_BEFORE;
	return change->after.runs > 1 ? SCATTER_FROM_AFTER : SCATTER_FROM_NONE;
}

static double noise_of_runs(const struct change *change)
{
	switch (change->scatter_source) {
	case SCATTER_FROM_BOTH:
		return noise_of_two_series(&change->before, &change->after);
	case SCATTER_FROM_BEFORE:
		return noise_of_one_more_run(&change->before);
	case SCATTER_FROM_AFTER:
		return noise_of_one_more_run(&change->after);
	case SCATTER_FROM_NONE:
		break;
	}
	return 0;
}

void change_judge(struct change *change)
{
	const struct mean *before = &change->before, *after = &change->after;

	change->amount = after->value - before->value;
	change->percent =
		before->value > 0 ? (double)(PERCENT * change->amount / before->value) : NAN;
	change->scatter_source = find_scatter(change);
	/* A count in the wrong row can be so in every run, so margins do not average out. */
	change->noise = noise_of_runs(change) + before->margin + after->margin;
	if (isnan(change->amount) || isnan(change->noise))
		change->verdict = CHANGE_UNKNOWN;
	else if (fabsl(change->amount) > change->noise)
		change->verdict = CHANGE_EXCEEDS_NOISE;
	else
		change->verdict = CHANGE_WITHIN_NOISE;
}
