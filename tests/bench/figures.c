// SPDX-License-Identifier: MIT
#include "bench/figures.h"

#include <math.h>
#include <stdio.h>

#include "support/test.h"

#define LABEL_WIDTH 60

void samples_add(struct samples *samples, double value)
{
	size_t at = samples->count;

	if (at == MAX_SAMPLES)
		test_fail("too many rounds: there is room for %d samples", MAX_SAMPLES);
	for (; at && samples->values[at - 1] > value; at--)
		samples->values[at] = samples->values[at - 1];
	samples->values[at] = value;
	samples->count++;
}

static double quantile(const struct samples *samples, double fraction)
{
	const double position = fmin(fmax(fraction, 0), 1) * (double)(samples->count - 1);
	const double below = samples->values[(size_t)floor(position)];
	const double above = samples->values[(size_t)ceil(position)];

	return below + (above - below) * (position - floor(position));
}

double samples_median(const struct samples *samples)
{
	return quantile(samples, 0.5);
}

/* The number of samples below the true median is binomial, whatever their distribution. */
double samples_uncertainty(const struct samples *samples)
{
	const double reach = 1.96 * 0.5 / sqrt((double)samples->count);

	if (samples->count < 2)
		return INFINITY;
	return (quantile(samples, 0.5 + reach) - quantile(samples, 0.5 - reach)) / 2;
}

void print_heading(const char *what)
{
	printf("\n%-*s %10s %8s %21s %5s\n", LABEL_WIDTH + 2, what, "median", "+-", "quartiles",
	       "runs");
}

void print_samples(const char *label, const struct samples *samples)
{
	const double median = samples_median(samples);
	const int decimals = fabs(median) < 10 ? 3 : fabs(median) < 1000;

	printf("  %-*s %10.*f %8.*f %10.*f %10.*f %5zu\n", LABEL_WIDTH, label, decimals, median,
	       decimals, samples_uncertainty(samples), decimals, quantile(samples, 0.25), decimals,
	       quantile(samples, 0.75), samples->count);
}

void print_target(const char *what, double value, double uncertainty, double limit)
{
	const char *caveat = fabs(value - limit) < uncertainty ? ", within the noise" : "";

	printf("> %-*s %10.3f %8.3f   at most %g: %s%s\n", LABEL_WIDTH, what, value, uncertainty,
	       limit, value <= limit ? "met" : "MISSED",
	       isfinite(uncertainty) ? caveat : ", in one run");
}

void print_ratio_target(const char *what, double scale, const struct samples *numerator,
			const struct samples *denominator, double limit)
{
	double divisor, ratio, uncertainty;

	if (!numerator->count || !denominator->count)
		return;
	divisor = samples_median(denominator);
	ratio = samples_median(numerator) / divisor;
	uncertainty =
		hypot(samples_uncertainty(numerator), ratio * samples_uncertainty(denominator));
	if (divisor > 0)
		print_target(what, scale * ratio, scale * uncertainty / divisor, limit);
	else
		printf("> %-*s too noisy to tell\n", LABEL_WIDTH, what);
}
