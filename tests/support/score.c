// SPDX-License-Identifier: MIT
#include "support/score.h"

#include <math.h>

void score_add(struct score *score, double value, double margin, double truth)
{
	const double error = fabs(value - truth);

	assert_true(truth > 0);
	score->estimates++;
	score->errors += 100 * error / truth;
	score->worst_error = fmax(score->worst_error, 100 * error / truth);
	if (isnan(margin))
		return;
	score->with_margin++;
	score->hits += error <= margin;
	score->margins += 100 * margin / truth;
	score->widest_margin = fmax(score->widest_margin, 100 * margin / truth);
}

void score_print(const struct score *score, const char *name)
{
	print_message(
		"%s: of %u estimates, %.1f%% inside their margin and %u without one; error %.2f%%, at worst %.2f%%; margin %.2f%%, at most %.2f%%\n",
		name, score->estimates, score_hits(score), score->estimates - score->with_margin,
		score_mean_error(score), score->worst_error, score_mean_margin(score),
		score->widest_margin);
}

double score_hits(const struct score *score)
{
	return 100.0 * score->hits / score->estimates;
}

double score_not_wrong(const struct score *score)
{
	return 100.0 * (score->hits + score->estimates - score->with_margin) / score->estimates;
}

double score_mean_error(const struct score *score)
{
	return score->errors / score->estimates;
}

double score_mean_margin(const struct score *score)
{
	return score->margins / score->with_margin;
}
