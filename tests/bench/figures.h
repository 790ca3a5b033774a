/* SPDX-License-Identifier: MIT */
/* Repeated measurements, their medians and spread, and the lines that show them. */
#ifndef BPFSTAT_BENCH_FIGURES_H
#define BPFSTAT_BENCH_FIGURES_H

#include <stddef.h>

#define MAX_SAMPLES 4096

/* A zeroed struct is empty. */
struct samples {
	size_t count;
	double values[MAX_SAMPLES]; /* ascending */
};

void samples_add(struct samples *samples, double value);
double samples_median(const struct samples *samples);
/* Half the width of the median's 95% confidence interval, or of the range of a few samples. */
double samples_uncertainty(const struct samples *samples);

/* The head of a table, and a line of it: median, uncertainty, quartiles, number of samples. */
void print_heading(const char *what);
void print_samples(const char *label, const struct samples *samples);

/* A figure beside its upper limit, and whether it keeps to it. */
void print_target(const char *what, double value, double uncertainty, double limit);
/* The same for `scale` times the ratio of two medians. Nothing if either has no samples. */
void print_ratio_target(const char *what, double scale, const struct samples *numerator,
			const struct samples *denominator, double limit);

#endif
